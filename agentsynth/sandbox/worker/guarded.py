"""Dicts and lists that give notice before they are written to, and the code that may have them."""

from __future__ import annotations

import ast
from collections.abc import Mapping
from typing import Any, Callable

# Modules that neither write to a dict or list from C, as heapq does, nor ask for its exact type.
_HARMLESS_IMPORTS = frozenset(
    """__future__ base64 calendar collections copy dataclasses datetime decimal difflib enum fnmatch
    fractions functools hashlib itertools json math os pathlib random re statistics string textwrap
    time typing unicodedata uuid zoneinfo""".split()
)
_REFLECTION = frozenset("eval exec getattr globals setattr super type vars __import__".split())
_HARMLESS_DUNDERS = ("__name__", "__file__", "__all__")


def respects_guards(sources: Mapping[str, str]) -> bool:
    """Whether these modules can only write through methods, and so never behind a guard's back."""
    for source in sources.values():
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, (ast.Import, ast.ImportFrom)):
                names = [getattr(node, "module", None) or each.name for each in node.names]
                if {name.partition(".")[0] for name in names} - _HARMLESS_IMPORTS - set(sources):
                    return False
            elif isinstance(node, (ast.Name, ast.Attribute)):
                name = node.id if isinstance(node, ast.Name) else node.attr
                if name.startswith("__") and name not in _HARMLESS_DUNDERS:
                    return False
                if isinstance(node, ast.Name) and name in _REFLECTION:
                    return False
            if isinstance(node, (ast.Attribute, ast.Assign, ast.NamedExpr)):
                # `dict.update(row, ...)`, or another name for `dict`
                is_builtin = getattr(node.value, "id", "") in ("dict", "list")
                if is_builtin and getattr(node, "attr", "") != "fromkeys":
                    return False
    return True


def _guarded_kind(kind: Any, writers: str) -> Any:
    def with_notice(write: Callable[..., Any]) -> Callable[..., Any]:
        def method(self: Any, /, *given: Any, **named: Any) -> Any:
            if hasattr(self, "_notify"):  # one that `fromkeys` made has not
                self._notify()
            return write(self, *given, **named)

        return method

    def as_plain(self: Any, protocol: int) -> Any:
        """Copies and pickles are ordinary."""
        return (
            (dict, (), None, None, iter(self.items()))
            if kind is dict
            else (list, (), None, iter(self))
        )

    names = f"__setitem__ __delitem__ clear pop {writers}".split()
    members = {name: with_notice(getattr(kind, name)) for name in names}
    # Under the same name, so that error messages are the same.
    return type(
        kind.__name__, (kind,), {**members, "__slots__": ("_notify",), "__reduce_ex__": as_plain}
    )


_Dict = _guarded_kind(dict, "__ior__ popitem setdefault update")
_List = _guarded_kind(list, "__iadd__ __imul__ append extend insert remove reverse sort")


def guarded(value: Any, notify: Callable[[], None]) -> Any:
    """A copy of JSON data that calls `notify` before any part of it changes."""
    if isinstance(value, dict):
        copy = _Dict({key: guarded(inner, notify) for key, inner in value.items()})
    elif isinstance(value, list):
        copy = _List([guarded(inner, notify) for inner in value])
    else:
        return value
    copy._notify = notify
    return copy
