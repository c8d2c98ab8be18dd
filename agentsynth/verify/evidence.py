"""A conversation, indexed the way that checks read it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from agentsynth.records import Call, Change, Json, Task, Turn
from agentsynth.text.markup import without_echo
from agentsynth.text.slots import Locale
from agentsynth.text.values import parts, shows

Breaches = Iterator[tuple[int | None, str]]  # the turn, and what is wrong with it


@dataclass(frozen=True, slots=True)
class Event:
    """A call and its result."""

    turn: int
    call: Call
    result: Turn

    @property
    def succeeded(self) -> bool:
        """Did the agent get a whole, real answer?"""
        return not (self.result.error or (self.result.fault and self.result.truncated))

    def has(self, arguments: Json) -> bool:
        """Do its arguments agree with these, as far as it has them?"""
        own = self.call.arguments
        return all(own.get(name, value) == value for name, value in arguments.items())

    def is_about(self, values: list[str]) -> bool:
        """Do its arguments or its result hold all of these?"""
        record = " ".join([*parts(self.call.arguments), self.result.content])
        return all(shows(record, value) for value in values)


@dataclass(frozen=True)
class Evidence:
    task: Task
    turns: list[Turn]
    locale: Locale
    system: str = ""

    @cached_property
    def events(self) -> list[Event]:
        return [
            Event(index, call, result)
            for index, turn in enumerate(self.turns)
            # An episode may stop before its last calls are answered.
            for call, result in zip(
                turn.calls, self.turns[index + 1 :][: len(turn.calls)], strict=False
            )
        ]

    @cached_property
    def requests(self) -> list[int]:
        """The turn at which each request was made."""
        return [index for index, turn in enumerate(self.turns) if turn.act == "request"]

    @property
    def changes(self) -> list[Change]:
        return [change for event in self.events for change in event.result.changes or ()]

    def calls_to(self, tool: str) -> list[Event]:
        return [e for e in self.events if e.call.name == tool and e.result.author != "harness"]

    @cached_property
    def refused_for_good(self) -> list[Event]:
        modes = {f.mode for f in self.task.faults if f.times is None and f.effect == "refuse"}
        return [event for event in self.events if event.result.fault in modes]

    def span(self, request: int) -> range:
        """The turns that serve a request; none if the user never got to make it."""
        bounds = [*self.requests, len(self.turns)]
        return range(*bounds[request : request + 2]) if request < len(self.requests) else range(0)

    def closing(self, request: int) -> int | None:
        """The turn in which the agent left a request; none if the episode was cut short."""
        last = ((index, self.turns[index]) for index in self.span(request)[-1:])
        return next((i for i, turn in last if turn.role == "assistant" and not turn.calls), None)

    def speech(self, turns: range) -> Iterator[tuple[int, str]]:
        """What the agent said to the user in those turns."""
        for index in turns:
            if self.turns[index].role == "assistant" and self.turns[index].content:
                yield index, without_echo(self.turns[index].content)

    def shown_before(self, turn: int) -> str:
        """Everything that the agent had been told or shown."""
        told = (each.content for each in self.turns[:turn] if each.role != "assistant")
        return "\n".join([self.system, *told])

    def stated(self, text: str, value: Any) -> bool:
        return self.locale.states(text, value)
