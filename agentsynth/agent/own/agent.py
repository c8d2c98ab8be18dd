"""What the rest of the program knows of a user's agent. It loads no LangChain until one plays."""

import os
import re
import sysconfig
import traceback
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from agentsynth.agent.policies import Policy
from agentsynth.models import Client
from agentsynth.records import Task, Trajectory

Factory = Callable[..., Any]

_SECRET_VARIABLE = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD)$", re.IGNORECASE)
_SHORTEST_SECRET = 8


class AgentCrashed(Exception):
    """The user's code failed, or does not fit. That says nothing about how well it acts."""


@dataclass(frozen=True)
class OwnAgent:
    name: str
    factory: Factory
    takes: frozenset[str]  # the factory's keywords
    client: Client | None
    system: str | None = None  # the text of --system, which must reach the model

    def playing(self, task: Task, trajectory: Trajectory) -> AbstractContextManager[Policy]:
        """The policy of one episode. Afterwards the trajectory says which turns are unfaithful."""
        from agentsynth.agent.own.policy import playing

        return playing(self, task, trajectory)


def described(error: BaseException) -> str:
    """The error, and the last line of the user's own that it passed through."""
    libraries = map(sysconfig.get_path, ("purelib", "stdlib"))
    others = (*libraries, f"{Path(__file__).parents[2]}/", "<")
    frames = traceback.extract_tb(error.__traceback__)
    places = [f" ({f.filename}:{f.lineno})" for f in frames if not f.filename.startswith(others)]
    return f"{type(error).__name__}: {_without_keys(str(error))[:400]}{''.join(places[-1:])}"


def _without_keys(text: str) -> str:
    """An HTTP client's error may quote a URL or a header, and this text is stored in the run."""
    for name, value in os.environ.items():
        if _SECRET_VARIABLE.search(name) and len(value) >= _SHORTEST_SECRET:
            text = text.replace(value, "[key]")
    return text
