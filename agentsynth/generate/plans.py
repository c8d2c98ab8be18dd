"""A task before it has a file: calls with placeholders for arguments, and what they returned."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from agentsynth.generate.placeholders import Values, field_of
from agentsynth.records import Change, Json, Obligation, Record
from agentsynth.scenario import Scenario, Template
from agentsynth.scenario.spec import SlotSpec

MOST_CALLS = 12


class Planned(Record):
    tool: str
    args: Json


class Plan(Record):
    request: str
    calls: list[Planned]
    tell: list[str]  # placeholders for the results that the request asks to be told


@dataclass(frozen=True)
class Source:
    """Where a new task gets its values and its rules: from a seed task, or from the state."""

    name: str
    language: str
    slots: dict[str, SlotSpec]  # that a user can tell
    entry: Json  # what the new task's entry inherits
    draw: Json  # in the worker's terms, as is `prepare`
    prepare: Json | None
    obligations: list[Obligation]
    barred: frozenset[str]  # tools that its tasks may not call

    def with_choices(self, slots: dict[str, SlotSpec]) -> "Source":
        """Slots that have `choices` need no draw, so any task can borrow them."""
        taken = self.slots.keys() | self.entry.get("slots", {}).keys()
        new = {name: slot for name, slot in slots.items() if slot.choices and name not in taken}
        choices = self.draw["choices"] | {name: slot.choices for name, slot in new.items()}
        return replace(self, slots=self.slots | new, draw=self.draw | {"choices": choices})

    def rules(self, kind: str, tool: str) -> list[Obligation]:
        return [rule for rule in self.obligations if (rule.kind, rule.tool) == (kind, tool)]


@dataclass(frozen=True)
class Ran:
    call: Planned
    name: str  # of its result
    changes: tuple[Change, ...]
    values: Values


@dataclass
class Trace:
    """One execution. It has the calls that rules require first, whether planned or not."""

    slots: Values
    ran: list[Ran] = field(default_factory=list)

    @property
    def calls(self) -> list[Planned]:
        return [each.call for each in self.ran]

    @property
    def first_write(self) -> int | None:
        return next((at for at, each in enumerate(self.ran) if each.changes), None)

    def values(self, before: int | None = None) -> Values:
        return self.slots | {k: v for each in self.ran[:before] for k, v in each.values.items()}

    def fit_to_tell(self, before: int | None = None) -> Values:
        """Results that are short enough to say, and that no later call has outdated."""
        ran = self.ran[:before]
        return {
            name: value
            for at, each in enumerate(ran)
            for name, value in each.values.items()
            if value.can_be_told and not _outdated(field_of(name), value.value, ran[at + 1 :])
        }


def _outdated(column: str, value: Any, later: list[Ran]) -> bool:
    return any(
        (change.before or {}).get(column) == value != (change.after or {}).get(column, value)
        for each in later
        for change in each.changes
    )


def barred_tools(scenario: Scenario, own: Template) -> frozenset[str]:
    """A tool that some task must never call depends on the policy. Only its own draws are safe."""
    rules = (rule for each in scenario.templates.values() for rule in each.obligations)
    return frozenset(rule.tool for rule in rules if rule.kind == "never") - own.outline.calls


def result_name(tool: str, earlier: Iterable[str]) -> str:
    count = Counter(earlier)[tool]
    name = re.sub(r"\W|^(?=[^A-Za-z])", "x", tool.replace("-", "_"), flags=re.ASCII)
    return f"{name}_{count + 1}" if count else name
