"""The two long phases of a run: drawing its tasks, and playing their episodes."""

import asyncio
from collections import Counter
from dataclasses import dataclass, field

from agentsynth.concurrency import for_each
from agentsynth.errors import InfrastructureError
from agentsynth.progress import Progress
from agentsynth.records import Trajectory
from agentsynth.sandbox import Pool
from agentsynth.scenario import Scenario
from agentsynth.simulate.rollouts import Models, Rollouts
from agentsynth.simulate.sampling import Sampling
from agentsynth.store import Run
from agentsynth.tasks import Drawing

# This many errors in a row mean that nothing is going to work.
_PATIENCE = 16
_OUTAGES = ("sandbox_lost", "model_down", "model_refused")


@dataclass
class Phases:
    run: Run
    pools: dict[Scenario, Pool]
    models: Models
    progress: Progress
    _outcomes: Counter[str] = field(default_factory=Counter)
    _outages: int = 0

    async def draw(self, count: int, seed: int, concurrency: int) -> None:
        """A resumed run draws from the start again, and gets the same tasks before the new ones."""
        stored = self.run.task_positions()
        if len(stored) >= count:
            return
        self.progress.start("Drawing tasks", count)
        # A reference run proves each solution by playing it. A model's tokens need that first.
        prove = self.models.student is not None
        drawing = Drawing(self.pools, seed, self.models.generator, prove=prove, at_once=concurrency)
        held_out, warned = set(self.run.setting("held_out")), set()
        async for task in drawing.tasks(count):
            if task.family in held_out:
                task.split = "held_out"
            if task.id not in stored and len(stored) < count:
                stored[task.id] = len(stored)
                self.run.add_task(stored[task.id], task)
            if task.broken and (task.scenario, task.template) not in warned:
                warned.add((task.scenario, task.template))
                self.progress.note(f"Left out: {task.broken}")
            self.progress.advance()
        notes = drawing.notes()
        if len(stored) < count:
            notes.append(f"The scenarios gave {len(stored)} distinct tasks, not {count}.")
        self.run.set_setting("notes", notes)

    async def play_all(self, count: int, sampling: Sampling, concurrency: int) -> None:
        tasks = list(self.run.task_positions().items())[:count]
        scenarios = {scenario.name: (scenario, pool) for scenario, pool in self.pools.items()}
        places = asyncio.Semaphore(concurrency)

        async def one(entry: tuple[str, int]) -> None:
            task = self.run.task(entry[0])
            assert task is not None
            where = *scenarios[task.scenario], task, entry[1]
            await Rollouts(self.run, *where, self.models, sampling, places, self._count).play_all()
            self.progress.advance(1, ", ".join(f"{n} {name}" for name, n in self._outcomes.items()))

        self.progress.start("Playing tasks", len(tasks))
        await for_each(tasks, one, concurrency)

    def _count(self, trajectory: Trajectory) -> None:
        self._outcomes[trajectory.outcome] += 1
        self._outages = self._outages + 1 if trajectory.stop_reason in _OUTAGES else 0
        # A lost container takes all its episodes with it at once, and is then replaced.
        patience = _PATIENCE * (10 if trajectory.stop_reason == "sandbox_lost" else 1)
        if self._outages >= patience:
            raise InfrastructureError(
                f"Stopped after {self._outages} episodes in a row met an error: {trajectory.error}"
            )
