"""The text of a turn, and remembering work on the context that trajectories share."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Generic, TypeVar

from pydantic_core import from_json

from agentsynth.records import Json, Trajectory, Turn

T = TypeVar("T")

MAX_CONTEXTS = 1024


def full_text(turn: Turn) -> str:
    """All that a turn holds, with JSON's escapes undone."""
    if turn.role == "tool" and "\\" in turn.content:
        with contextlib.suppress(ValueError):
            return "\n".join(_leaves(from_json(turn.content)))
    if not turn.calls and not turn.reasoning:
        return turn.content
    arguments = [call.arguments for call in turn.calls]
    return "\n".join([turn.reasoning, turn.content, *_leaves(arguments)])


def _leaves(value: object) -> Iterator[str]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield key
            yield from _leaves(inner)
    elif isinstance(value, list):
        for inner in value:
            yield from _leaves(inner)
    else:
        yield str(value)


class ContextCache(Generic[T]):
    """Computes something once for each pair of system text and tool list."""

    def __init__(self, compute: Callable[[Trajectory], T]) -> None:
        self._compute = compute
        # Holding each list keeps its id from being reused.
        self._known: dict[tuple[str, int], tuple[list[Json], T]] = {}

    def get(self, trajectory: Trajectory) -> T:
        key = trajectory.system, id(trajectory.tools)
        if key not in self._known:
            if len(self._known) >= MAX_CONTEXTS:
                self._known.clear()
            self._known[key] = trajectory.tools, self._compute(trajectory)
        return self._known[key][1]
