"""Failure modes: operators that change a task, and its solution and obligations to match.

A mode is a subclass of `Mode` with a `name`, in a file of this package or of the user's.
"""

import importlib
import pkgutil
from functools import cache

from agentsynth.modes.base import DoesNotApply, Mode, Outline, Stage
from agentsynth.modes.draft import Draft, Wish

__all__ = ["DoesNotApply", "Draft", "Mode", "Outline", "Stage", "Wish", "built_in", "modes_in"]


def modes_in(namespace: dict[str, object]) -> dict[str, type[Mode]]:
    classes = [value for value in namespace.values() if isinstance(value, type)]
    return {each.name: each for each in classes if issubclass(each, Mode) and each.name}


@cache
def built_in() -> dict[str, type[Mode]]:
    found: dict[str, type[Mode]] = {}
    for module in pkgutil.iter_modules(__path__):
        found |= modes_in(vars(importlib.import_module(f"{__name__}.{module.name}")))
    return found
