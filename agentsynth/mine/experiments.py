"""Testing suspected conditions: play fresh tasks that meet them, then remove one at a time."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

from agentsynth.concurrency import gather
from agentsynth.mine.conditions import Condition, Conditions, Traits, in_order
from agentsynth.mine.failures import Failures
from agentsynth.mine.lab import Lab
from agentsynth.mine.neighbours import cells_meeting, may_meet
from agentsynth.records import digest
from agentsynth.scenario import Scenario

# A test looks up to three times, so each look must be stricter than the 5% of the whole.
_SIZES = (8, 16, 32)
_SIGNIFICANT = 0.02
_TELLING = 3  # failures without a condition, from which on it can be cleared

Sampler = Callable[[int], Awaitable[list[Traits]]]  # the first so many tasks of a series


@dataclass
class Finding:
    conditions: Conditions = frozenset()
    confirmed: bool = False
    evidence: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Contrast:
    """Failures with a condition and without it."""

    present: Failures
    absent: Failures

    @property
    def halves(self) -> bool:
        return 2 * self.absent.rate <= self.present.rate

    @property
    def convicts(self) -> bool:
        return self.halves and self.present.chance_of_exceeding(self.absent) < _SIGNIFICANT

    @property
    def clears(self) -> bool:
        """Also where nothing lacks it: then the other conditions imply it."""
        return not self.absent.played or (not self.halves and self.absent.failed >= _TELLING)


class Experiments:
    """For one way of failing. Tasks are new, so the failures that raised a suspicion prove none."""

    def __init__(self, lab: Lab, symptom: str, scenarios: Sequence[Scenario], seed: int) -> None:
        self._lab, self._symptom, self._scenarios, self._seed = lab, symptom, scenarios, seed
        self._drawn: dict[tuple[Conditions, Condition | None], list[Traits | None]] = {}

    async def recurs(self, conditions: Conditions) -> Failures:
        """Failures on fresh tasks that meet the conditions."""
        return await self._play(await self._tasks(conditions, None, _SIZES[0]))

    async def remove_each(self, conditions: Conditions) -> Finding:
        """The conditions that could not be cleared. They are confirmed only if all of them stay."""
        finding = Finding(conditions, confirmed=True)
        for condition in in_order(conditions):
            contrast = await self._contrast(
                partial(self._tasks, conditions, None), partial(self._tasks, conditions, condition)
            )
            finding.confirmed &= contrast.convicts
            if contrast.clears:
                finding.conditions -= {condition}
                finding.conditions |= self._behind(condition, conditions) - conditions
            if contrast.absent.played:
                finding.evidence.append(
                    f"{contrast.present} fresh tasks fail this way;"
                    f" without {condition}, {contrast.absent}."
                )
        return finding

    def _behind(self, cleared: Condition, conditions: Conditions) -> Conditions:
        """A wording may only have stood in for its task and its language."""
        task = next(filter(None, self._drawn[conditions, None]), None)
        if cleared.kind != "wording" or task is None:
            return frozenset()
        return frozenset(each for each in task.coordinates if each.kind in ("task", "language"))

    async def redraw_each_slot(self, traits: Traits) -> Finding:
        """For a task that keeps failing where others of its kind pass."""
        for condition in traits.slot_values():
            if twin := await self._lab.neighbours.twin(traits, condition, traits.coordinates):
                contrast = await self._contrast(_repeated(traits), _repeated(twin), _SIZES[:1])
                if contrast.convicts:
                    evidence = (
                        f"{contrast.present} rollouts of the reproducer fail this way;"
                        f" with {condition.name} redrawn, {contrast.absent}."
                    )
                    return Finding(frozenset({condition}), True, [evidence])
        return Finding()

    async def _contrast(
        self, present: Sampler, absent: Sampler, sizes: Sequence[int] = _SIZES
    ) -> Contrast:
        for size in sizes:
            sides = [await self._play(await tasks(size)) for tasks in (present, absent)]
            contrast = Contrast(*sides)
            if contrast.convicts or contrast.clears:
                break
        return contrast

    async def _play(self, tasks: list[Traits]) -> Failures:
        return await self._lab.failures(self._symptom, tasks)

    async def _tasks(
        self, conditions: Conditions, without: Condition | None, count: int
    ) -> list[Traits]:
        drawn = self._drawn.setdefault((conditions, without), [])
        drawn += await gather(
            self._lacking(conditions, without, n) if without else self._meeting(conditions, n)
            for n in range(len(drawn), count)
        )
        return [each for each in drawn[:count] if each]

    async def _meeting(self, conditions: Conditions, number: int) -> Traits | None:
        cells = cells_meeting(self._scenarios, conditions)
        return await self._lab.neighbours.draw(cells, self._dice(conditions, number), conditions)

    async def _lacking(
        self, conditions: Conditions, condition: Condition, number: int
    ) -> Traits | None:
        """The twin of the task of that number, or else any task that meets only the rest."""
        neighbours, rest = self._lab.neighbours, conditions - {condition}
        if condition.kind == "mode":  # its fault goes with it
            rest -= {each for each in rest if each.kind == "fault on"}
        original = self._drawn[conditions, None][number]
        if original and (twin := await neighbours.twin(original, condition, rest)):
            return twin
        cells = cells_meeting(self._scenarios, rest)
        if condition.kind in ("slot", "fault on", "wording"):  # drawn within a cell
            cells = [cell for cell in cells if may_meet(cell, condition)]
        else:
            cells = [cell for cell in cells if not may_meet(cell, condition)]
        return await neighbours.draw(
            cells, self._dice(rest, number), rest, lambda each: not each.has(condition)
        )

    def _dice(self, conditions: Conditions, number: int) -> str:
        """The same for every symptom, so that two with one suspect share their episodes."""
        return f"{self._seed}/{digest(list(map(str, in_order(conditions))))[:6]}/{number}"


def _repeated(traits: Traits) -> Sampler:
    async def tasks(count: int) -> list[Traits]:
        return [traits] * count

    return tasks
