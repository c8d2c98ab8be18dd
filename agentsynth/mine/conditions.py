"""The properties of a task that can be to blame for a failure."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, get_args

from agentsynth.records import Task, digest
from agentsynth.scenario import Template
from agentsynth.text.values import parts
from agentsynth.text.words import words

# Of two conditions that explain the same failures, the earlier kind is the one reported.
Kind = Literal["mode", "tool", "task", "language", "persona", "fault on", "slot", "wording"]
KINDS: tuple[Kind, ...] = get_args(Kind)

_MARKUP = re.compile(r"\{\{.*?\}\}|\{%.*?%\}")
_NAMES_AN_ENTITY = ("id", "email")


@dataclass(frozen=True)
class Condition:
    kind: Kind
    name: str
    relation: Literal["", "=", ">=", "<="] = ""  # of a slot to `value`; a list counts its items
    value: float | str = ""

    @property
    def detail(self) -> str:
        return f"{self.name} {self.relation} {''.join(parts(self.value))}".strip()

    @property
    def order(self) -> tuple[int, str]:
        return KINDS.index(self.kind), self.detail

    def __str__(self) -> str:
        return f"{self.kind} {self.detail}"


Conditions = frozenset[Condition]  # all of which hold


def in_order(conditions: Iterable[Condition]) -> list[Condition]:
    return sorted(conditions, key=lambda condition: condition.order)


def named(conditions: Iterable[Condition], kind: Kind) -> list[str]:
    return sorted(condition.detail for condition in conditions if condition.kind == kind)


def overlap(wording: str, request: str) -> tuple[float, int]:
    """The share and the number of a wording's own words that the request holds."""
    own = set(words(_MARKUP.sub(" ", wording)))
    shared = len(own.intersection(words(request)))
    return shared / max(len(own), 1), shared


def named_entities(task: Task, template: Template) -> set[str]:
    """The ids and addresses in any of its requests."""
    kinds = {name: slot.type for name, slot in template.outline.slots.items()}
    return {
        value
        for request in task.requests
        for name, slot in request.slots.items()
        if kinds.get(name) in _NAMES_AN_ENTITY
        for value in parts(slot)
    }


@dataclass(frozen=True, eq=False)
class Traits:
    """A task, read as the conditions that it meets."""

    task: Task
    template: Template
    idle_modes: tuple[str, ...] = ()  # an episode never reached them, so they caused nothing

    @property
    def wordings(self) -> list[str]:
        return self.template.spec.say.get(self.task.language, [""])

    @cached_property
    def wording(self) -> str:
        """The entry under `say` that the first request was made from."""
        return max(self.wordings, key=lambda each: overlap(each, self.task.requests[0].text))

    @cached_property
    def entities(self) -> frozenset[str]:
        """What the task is about: its ids and addresses, or else its slots taken together."""
        found = named_entities(self.task, self.template)
        found = found or {digest(request.slots) for request in self.task.requests}
        return frozenset({self.task.family, *(f"{self.task.scenario}/{each}" for each in found)})

    @cached_property
    def amounts(self) -> dict[str, float]:
        return {
            name: len(value) if isinstance(value, list) else value
            for name, value in self.task.requests[0].slots.items()
            if (slot := self.template.outline.slots.get(name))
            and slot.type != "id"
            and type(value) in (int, float, list)
        }

    @cached_property
    def coordinates(self) -> Conditions:
        """What was chosen for it before anything was drawn."""
        task = self.task
        return frozenset(
            {
                Condition("task", f"{task.scenario}/{task.template}"),
                Condition("language", task.language),
                Condition("persona", task.persona),
                *(Condition("mode", mode) for mode in task.modes if mode not in self.idle_modes),
            }
        )

    @cached_property
    def facts(self) -> Conditions:
        """Every condition that it meets, but for thresholds."""
        task = self.task
        faulty = (fault.tool for fault in task.faults if fault.mode not in self.idle_modes)
        return self.coordinates | {
            Condition("wording", self.wording),
            *(Condition("tool", step.tool) for step in task.solution if step.tool),
            *(Condition("fault on", tool) for tool in faulty),
            *self.slot_values(),
        }

    def slot_values(self) -> Iterator[Condition]:
        for name, value in self.task.requests[0].slots.items():
            if name in self.template.outline.slots:
                yield Condition("slot", name, "=", ", ".join(parts(value)))

    def thresholds(self) -> Iterator[Condition]:
        for name, amount in self.amounts.items():
            yield from (
                Condition("slot", name, ">=", amount),
                Condition("slot", name, "<=", amount),
            )

    def has(self, condition: Condition) -> bool:
        if isinstance(condition.value, str):
            return condition in self.facts
        if (amount := self.amounts.get(condition.name)) is None:
            return False
        at_least = condition.relation == ">="
        return amount >= condition.value if at_least else amount <= condition.value

    def meets(self, conditions: Conditions) -> bool:
        return all(map(self.has, conditions))
