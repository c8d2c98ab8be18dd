"""A group of bad cases, together with what it takes to draw more like them."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from agentsynth.mine.conditions import KINDS, Conditions, Traits, named
from agentsynth.mine.symptoms import Symptom
from agentsynth.records import digest
from agentsynth.scenario import Scenario
from agentsynth.store.groups import Cause, Group, Member
from agentsynth.tasks import Cell, case_of


@dataclass(frozen=True)
class Parent:
    """A bad case, as the place in a scenario that its variants are drawn from."""

    trajectory: str
    cell: Cell
    traits: Traits | None = None  # None for a log, which has no task

    @classmethod
    def of(cls, trajectory: str, scenario: Scenario, traits: Traits) -> "Parent":
        return cls(trajectory, Cell.of(scenario, case_of(traits.task)), traits)


@dataclass
class Lead:
    group: Group
    # asyncio.run takes the repr of its result, and a parent holds its whole scenario.
    parents: list[Parent] = field(repr=False)
    conditions: Conditions = frozenset()  # that every variant meets
    reproducer: Traits | None = field(default=None, repr=False)
    by_chance: bool = False  # tasks like these were played again, and did not fail

    @property
    def entities(self) -> set[str]:
        return {name for parent in self.parents if parent.traits for name in parent.traits.entities}


def cause_of(conditions: Conditions, evidence: list[str], *, confirmed: bool = False) -> Cause:
    listed = {str(kind): names for kind in KINDS if (names := named(conditions, kind))}
    return Cause(conditions=listed, confirmed=confirmed, evidence=evidence)


def group_of(title: str, members: Iterable[tuple[str, Symptom]], cause: Cause) -> Group:
    """Its id depends on its content alone, so that mining a run again finds its cases again."""
    listed = [Member(trajectory=name, turn=each.turn, detail=each.detail) for name, each in members]
    name = digest([title, cause.conditions, [member.trajectory for member in listed]])[:8]
    return Group(id=name, title=title, members=listed, cause=cause)
