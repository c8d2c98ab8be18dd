"""Splitting the failures of a simulated run into groups that each have one cause."""

from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass

from agentsynth.mine.chance import likely_cause
from agentsynth.mine.conditions import Conditions, Traits
from agentsynth.mine.experiments import Experiments, Finding
from agentsynth.mine.failures import Failures
from agentsynth.mine.lab import Lab, OutOfEpisodes
from agentsynth.mine.leads import Lead, Parent, cause_of, group_of
from agentsynth.mine.neighbours import Neighbours
from agentsynth.mine.shrinking import shrink, size
from agentsynth.mine.suspects import Observation, split_by, suspects
from agentsynth.mine.symptoms import REJECTED, Symptom
from agentsynth.store.groups import Reproducer
from agentsynth.tasks import case_of

_FALSE_ALARMS = 0.05  # of the minings that have no experiments, over all their symptoms
_HYPOTHESES = 5  # tested for one group
_RECURRING = 2  # failures on fresh tasks, below which a suspicion is given up
_EXEMPLARS = 3  # bad cases that are followed up one by one, where counting suggests nothing


@dataclass(frozen=True, eq=False)
class Episode:
    trajectory: str
    traits: Traits
    symptom: Symptom | None  # None: it passed


async def diagnose(
    episodes: list[Episode], neighbours: Neighbours, lab: Lab | None, seed: int
) -> list[Lead]:
    """Causes first and reproducers last, so that a small budget goes to what matters most."""
    titles = Counter(each.symptom.title for each in episodes if each.symptom)
    diagnoses = [
        _Diagnosis(title, episodes, neighbours, lab, seed) for title, _ in titles.most_common()
    ]
    for diagnosis in diagnoses:
        await diagnosis.explain(diagnosis.by_counting)
    for diagnosis in diagnoses:
        await diagnosis.explain(diagnosis.by_example)
    return [lead for diagnosis in diagnoses for lead in await diagnosis.leads()]


class _Diagnosis:
    """Of one symptom. Each cause found takes its tasks away, and the rest are examined again."""

    def __init__(
        self,
        title: str,
        episodes: list[Episode],
        neighbours: Neighbours,
        lab: Lab | None,
        seed: int,
    ) -> None:
        self._title, self._episodes, self._neighbours = title, episodes, neighbours
        self._unexplained = [e for e in episodes if e.symptom and e.symptom.title == title]
        failures = sum(each.symptom is not None for each in episodes)
        self._false_alarms = _FALSE_ALARMS * len(self._unexplained) / failures
        self._explained: list[tuple[Finding, list[Episode]]] = []
        self._dead_ends: list[str] = []
        self._recurs_unexplained = False
        self._followed: set[Conditions] = set()
        # No verifier sees what a person saw, so playing again cannot test a rejection.
        self._lab = None if title == REJECTED else lab
        names = sorted({each.traits.task.scenario for each in self._unexplained})
        scenarios = [neighbours.scenarios[name] for name in names]
        self._experiments = Experiments(self._lab, title, scenarios, seed) if self._lab else None

    async def explain(self, find: Callable[[], Awaitable[Finding | None]]) -> None:
        while self._unexplained and (finding := await find()):
            members = [e for e in self._unexplained if e.traits.meets(finding.conditions)]
            inside, outside = split_by(finding.conditions, self._observations(in_lab=False))
            finding.evidence.insert(
                0, f"In the run, {inside} such tasks failed this way, and {outside} others."
            )
            self._explained.append((finding, members))
            self._unexplained = [
                e for e in self._unexplained if not e.traits.meets(finding.conditions)
            ]

    async def by_counting(self) -> Finding | None:
        if self._lab:
            with suppress(OutOfEpisodes):
                conditions = self._suspect()
                return await self._test(conditions) if conditions else None
        observations = self._observations(in_lab=False)
        seen = {each.traits.task.id for each in observations}
        rest = {e.traits.task.id: e.traits for e in self._episodes if e.traits.task.id not in seen}
        otherwise = [each for each in rest.values() if not self._is_explained(each)]
        conditions = likely_cause(observations, otherwise, self._false_alarms)
        return Finding(conditions) if conditions else None

    async def by_example(self) -> Finding | None:
        """Suspect all that one bad case has, and let the experiments clear what they can."""
        for episode in sorted(self._unexplained, key=lambda each: size(each.traits)):
            conditions = episode.traits.coordinates
            if self._lab and conditions not in self._followed and len(self._followed) < _EXEMPLARS:
                self._followed.add(conditions)
                with suppress(OutOfEpisodes):
                    if (finding := await self._test(conditions)) and finding.confirmed:
                        return finding
                    self._recurs_unexplained |= finding is not None
        return None

    async def leads(self) -> list[Lead]:
        leftover = [(Finding(evidence=self._dead_ends[:1]), self._unexplained)]
        return [await self._lead(*each) for each in self._explained + leftover if each[1]]

    async def _test(self, conditions: Conditions) -> Finding | None:
        """What is left of a suspicion after the experiments, which may also sharpen it."""
        assert self._experiments is not None
        tried = set()
        for _ in range(_HYPOTHESES):
            tried.add(conditions)
            again = await self._experiments.recurs(conditions)
            if not again.played:
                return Finding(conditions, evidence=["No other such task could be drawn."])
            if (sharper := self._suspect()) and sharper not in tried:
                conditions = sharper
                continue
            if again.failed < _RECURRING:
                self._dead_ends.append(f"{again} fresh tasks like these fail this way.")
                return None
            finding = await self._experiments.remove_each(conditions)
            if not finding.conditions:
                self._recurs_unexplained = True
                self._dead_ends.insert(0, f"It goes on whatever is removed: {again} fresh tasks.")
                return None
            if finding.conditions != conditions:
                conditions = finding.conditions
            elif (sharper := self._suspect()) and sharper not in tried:
                conditions = sharper
            else:
                return finding
        return Finding(conditions)

    def _suspect(self) -> Conditions:
        bad_cases = [each.traits for each in self._unexplained]
        return next(iter(suspects(self._observations(in_lab=True), bad_cases)), frozenset())

    def _observations(self, *, in_lab: bool) -> list[Observation]:
        """One for each task. One that failed in another way says nothing about this one."""
        seen = {
            e.traits.task.id: Observation(e.traits, False) for e in self._episodes if not e.symptom
        }
        seen |= {e.traits.task.id: Observation(e.traits, True) for e in self._unexplained}
        trials = self._lab.trials if self._lab and in_lab else []
        played = [
            Observation(t.traits, bool(t.symptom))
            for t in trials
            if t.symptom in (None, self._title)
        ]
        return [each for each in (*seen.values(), *played) if not self._is_explained(each.traits)]

    def _is_explained(self, traits: Traits) -> bool:
        return any(traits.meets(finding.conditions) for finding, _ in self._explained)

    async def _lead(self, finding: Finding, members: list[Episode]) -> Lead:
        smallest = min((each.traits for each in members), key=size)
        rollouts = [each for each in self._episodes if each.traits.task.id == smallest.task.id]
        failures = Failures.of([each in members for each in rollouts])
        if self._lab and self._experiments:
            with suppress(OutOfEpisodes):
                smallest, failures = await shrink(
                    self._lab, self._title, smallest, finding.conditions
                )
                if not finding.conditions and failures.rate > 0.5:
                    slot = await self._experiments.redraw_each_slot(smallest)
                    if slot.confirmed and all(e.traits.meets(slot.conditions) for e in members):
                        finding = slot
        # Only what was put to the test, and failed to show itself, is taken for chance.
        by_chance = not (finding.conditions or self._recurs_unexplained or failures.failed > 1)
        by_chance &= bool(self._dead_ends)
        if by_chance:
            finding.evidence.append("It is taken for chance, and gets no variants.")
        group = group_of(
            self._title,
            ((each.trajectory, each.symptom) for each in members if each.symptom),
            cause_of(finding.conditions, finding.evidence, confirmed=finding.confirmed),
        )
        group.reproducer = Reproducer(
            scenario=smallest.task.scenario,
            case=case_of(smallest.task).model_dump(exclude_defaults=True, exclude={"lineage"}),
            requests=[request.text for request in smallest.task.requests],
            failed=failures.failed,
            played=failures.played,
        )
        parents = [
            Parent.of(
                each.trajectory, self._neighbours.scenarios[each.traits.task.scenario], each.traits
            )
            for each in members
        ]
        return Lead(group, parents, finding.conditions, smallest, by_chance)
