"""A user's own agent in the policy's place."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from agentsynth.models import Client

Factory = Callable[..., Any]


@dataclass(frozen=True)
class OwnAgent:
    name: str
    factory: Factory
    takes: frozenset[str]
    client: Client | None


def described(error: BaseException) -> str:
    return repr(error)
