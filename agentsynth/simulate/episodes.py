"""The long part of a run: drawing its tasks, and playing each as soon as it is drawn."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from itertools import islice

from agentsynth.concurrency import gather
from agentsynth.errors import InfrastructureError
from agentsynth.progress import Progress
from agentsynth.records import Task, Trajectory
from agentsynth.sandbox import Pool
from agentsynth.scenario import Scenario
from agentsynth.simulate.rollouts import Models, Rollouts
from agentsynth.simulate.sampling import Sampling
from agentsynth.store import Run
from agentsynth.tasks import Drawing

# This many errors in a row mean that nothing is going to work.
_PATIENCE = 16
_DRAWN_AHEAD = 256
_DRAWN_BESIDE_A_MODEL = 8  # at once; each may need a container, on top of the episodes'
_OUTAGES = ("sandbox_lost", "model_down", "model_refused")


@dataclass
class Phases:
    run: Run
    pools: dict[Scenario, Pool]
    models: Models
    progress: Progress
    _outcomes: Counter[str] = field(default_factory=Counter)
    _outages: int = 0

    async def play_all(
        self, count: int, sampling: Sampling, concurrency: int, seed: int = 0
    ) -> None:
        scenarios = {scenario.name: (scenario, pool) for scenario, pool in self.pools.items()}
        places = asyncio.Semaphore(concurrency)
        waiting: asyncio.Queue[tuple[Task, int] | None] = asyncio.Queue(_DRAWN_AHEAD)

        async def supply() -> None:
            async for entry in self._tasks(count, seed, concurrency):
                await waiting.put(entry)
            for _ in range(concurrency):
                await waiting.put(None)

        async def work() -> None:
            while entry := await waiting.get():
                where = *scenarios[entry[0].scenario], *entry
                await Rollouts(
                    self.run, *where, self.models, sampling, places, self._count
                ).play_all()
                self.progress.advance(1, ", ".join(f"{n} {k}" for k, n in self._outcomes.items()))
                await asyncio.sleep(0)  # a task that needed no waiting must not starve the drawing

        self.progress.start("Playing tasks", count)
        await gather([supply(), *(work() for _ in range(concurrency))])

    async def _tasks(
        self, count: int, seed: int, concurrency: int
    ) -> AsyncIterator[tuple[Task, int]]:
        """A resumed run draws from the start again, and gets the same tasks before the new ones."""
        stored = self.run.task_positions()
        for name, position in islice(stored.items(), count):
            if known := self.run.task(name):
                yield known, position
        if len(stored) >= count:
            return
        # A reference run proves each solution by playing it. A model's tokens need that first.
        prove = self.models.student is not None
        at_once = min(concurrency, _DRAWN_BESIDE_A_MODEL) if prove else concurrency
        drawing = Drawing(self.pools, seed, self.models.generator, prove=prove, at_once=at_once)
        held_out, warned = set(self.run.setting("held_out")), set()
        async for task in drawing.tasks(count):
            if task.family in held_out:
                task.split = "held_out"
            if task.broken and (task.scenario, task.template) not in warned:
                warned.add((task.scenario, task.template))
                self.progress.note(f"Left out: {task.broken}")
            if task.id not in stored and len(stored) < count:
                stored[task.id] = len(stored)
                self.run.add_task(stored[task.id], task)
                self.run.commit()
                yield task, stored[task.id]
        notes = drawing.notes()
        if len(stored) < count:
            notes.append(f"The scenarios gave {len(stored)} distinct tasks, not {count}.")
        self.run.set_setting("notes", notes)

    def _count(self, trajectory: Trajectory) -> None:
        self._outcomes[trajectory.outcome] += 1
        self._outages = self._outages + 1 if trajectory.stop_reason in _OUTAGES else 0
        # A lost container takes all its episodes with it at once, and is then replaced.
        patience = _PATIENCE * (10 if trajectory.stop_reason == "sandbox_lost" else 1)
        if self._outages >= patience:
            raise InfrastructureError(
                f"Stopped after {self._outages} episodes in a row met an error: {trajectory.error}"
            )
