"""Counting the tokens of every request that is made within a block, by whichever client."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from agentsynth.records import Usage


class Meter:
    def __init__(self) -> None:
        self.used: dict[str, Usage] = {}  # by the model's name

    def add(self, model: str, usage: Usage) -> None:
        self.used.setdefault(model, Usage()).add(usage)

    def is_spent(self) -> bool:
        return False

    @contextmanager
    def running(self) -> Iterator[None]:
        """Tasks that are started in the block count too."""
        token = _METER.set(self)
        try:
            yield
        finally:
            _METER.reset(token)


_METER: ContextVar[Meter | None] = ContextVar("meter", default=None)


def count_tokens(model: str, usage: Usage) -> None:
    if meter := _METER.get():
        meter.add(model, usage)


def budget_is_spent() -> bool:
    meter = _METER.get()
    return meter is not None and meter.is_spent()
