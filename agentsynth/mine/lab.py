"""Playing the model on the miner's own tasks. These episodes are experiments, never data."""

import asyncio
from dataclasses import dataclass
from math import ceil
from time import monotonic

from agentsynth.agent import Cast, Policy, play
from agentsynth.agent.own import OwnAgent
from agentsynth.concurrency import gather
from agentsynth.errors import InfrastructureError
from agentsynth.mine.conditions import Traits
from agentsynth.mine.failures import Failures
from agentsynth.mine.neighbours import Neighbours
from agentsynth.mine.symptoms import REPLAYS_AT_ONCE, symptom_of
from agentsynth.progress import Progress
from agentsynth.records import digest
from agentsynth.tasks import case_of

_SECONDS_BETWEEN_NOTES = 120


class OutOfEpisodes(Exception):
    """The budget is spent."""


@dataclass(frozen=True)
class Trial:
    traits: Traits
    symptom: str | None  # None: it passed


class Lab:
    def __init__(
        self, neighbours: Neighbours, policy: Policy | OwnAgent, budget: int, progress: Progress
    ) -> None:
        self.neighbours = neighbours
        self.played = 0
        self.errored = 0
        self.ran_out = False
        self._cast, self._budget, self._progress = Cast(policy), budget, progress
        self._trials: dict[tuple[str, int], Trial] = {}
        self._last_error = ""
        self._replaying = asyncio.Semaphore(REPLAYS_AT_ONCE)
        self._opened = self._noted = monotonic()

    def open(self) -> None:
        self._progress.start(f"Experiments (at most {self._budget:,} episodes)", self._budget)
        self._opened = self._noted = monotonic()

    @property
    def trials(self) -> list[Trial]:
        """The first rollout of each task, since further ones are no independent evidence."""
        return [trial for (_, rollout), trial in sorted(self._trials.items()) if not rollout]

    async def failures(self, symptom: str, tasks: list[Traits]) -> Failures:
        """Of the episodes with a verdict, those that fail this way. Name a task twice for two."""
        names = [digest([t.task.scenario, case_of(t.task).model_dump()]) for t in tasks]
        keys = [(name, names[:index].count(name)) for index, name in enumerate(names)]
        new = {key: each for key, each in zip(keys, tasks, strict=True) if key not in self._trials}
        if self.played + len(new) > self._budget:
            self.ran_out = True
            raise OutOfEpisodes
        self.played += len(new)
        await gather(self._play(*entry) for entry in new.items())
        self._note_the_pace()
        if len(new) > 1 and self._trials.keys().isdisjoint(new):
            raise InfrastructureError(f"Every episode of an experiment errored: {self._last_error}")
        judged = (self._trials[key] for key in keys if key in self._trials)
        return Failures.of([trial.symptom == symptom for trial in judged])

    def _note_the_pace(self) -> None:
        """A log has no bar, and episodes end in batches, which a bar's own estimate misreads."""
        if self.played and (now := monotonic()) - self._noted >= _SECONDS_BETWEEN_NOTES:
            self._noted = now
            seconds = (now - self._opened) / self.played * (self._budget - self.played)
            self._progress.note(
                f"Played {self.played:,} of at most {self._budget:,} episodes (--episodes)."
                f" At this pace the rest take up to {ceil(seconds / 60):,} min."
            )

    async def _play(self, key: tuple[str, int], traits: Traits) -> None:
        task = traits.task
        scenario = self.neighbours.scenarios[task.scenario]
        pool = self.neighbours.pools[scenario]
        played = await play(scenario, task, pool, self._cast)
        self._progress.advance()
        if played.outcome == "errored":
            self.errored += 1
            self._last_error = played.error
        elif played.outcome == "passed":
            self._trials[key] = Trial(traits, None)
        else:
            async with self._replaying:
                symptom = await symptom_of(scenario, task, played, pool)
            self._trials[key] = Trial(
                self.neighbours.traits(task, played.idle_modes), symptom.title
            )
