"""The long part of a run: drawing its tasks, and playing each as soon as it is drawn."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator

from agentsynth.concurrency import gather
from agentsynth.errors import InfrastructureError
from agentsynth.gate.suites import HeldOut
from agentsynth.progress import Progress
from agentsynth.records import Task, Trajectory
from agentsynth.simulate.budget import Budget
from agentsynth.simulate.drafts import PaidDrafts
from agentsynth.simulate.player import Player
from agentsynth.simulate.rollouts import Rollouts
from agentsynth.simulate.sampling import Sampling
from agentsynth.store import Run
from agentsynth.tasks import TaskSource

# This many errors in a row mean that nothing is going to work.
_PATIENCE = 16
_DRAWN_AHEAD = 256
_DRAWN_BESIDE_A_MODEL = 8  # at once on a node; each may need a container, on top of the episodes'
_OUTAGES = ("sandbox_lost", "model_down", "model_refused", "agent_crashed")


class Episodes:
    def __init__(
        self, run: Run, player: Player, progress: Progress, budget: Budget | None = None
    ) -> None:
        self._run, self._player, self._progress = run, player, progress
        self._budget = budget or Budget(run)
        self._outcomes: Counter[str] = Counter()
        self._outages = self._in_flight = 0

    async def play_all(
        self, count: int, sampling: Sampling, concurrency: int, seed: int = 0
    ) -> None:
        places, self._in_flight = asyncio.Semaphore(concurrency), concurrency
        waiting: asyncio.Queue[tuple[Task, int] | None] = asyncio.Queue(_DRAWN_AHEAD)

        async def supply() -> None:
            async for entry in self._tasks(count, seed, concurrency):
                await waiting.put(entry)
            for _ in range(concurrency):
                await waiting.put(None)

        async def work() -> None:
            while entry := await waiting.get():
                await Rollouts(
                    self._run, self._player, self._budget, *entry, sampling, places, self._count
                ).play_all()
                self._progress.advance(1, ", ".join(f"{n} {k}" for k, n in self._outcomes.items()))
                await asyncio.sleep(0)  # a task that needed no waiting must not starve the drawing

        self._progress.start("Playing tasks", count)
        await gather([supply(), *(work() for _ in range(concurrency))])

    async def _tasks(
        self, count: int, seed: int, concurrency: int
    ) -> AsyncIterator[tuple[Task, int]]:
        """A resumed run draws from the start again, and gets the same tasks before the new ones."""
        run, player, stored = self._run, self._player, 0
        while stored < count and (known := run.task_at(stored)):
            yield known, stored
            stored += 1
        if stored == count:
            return
        most = concurrency if player.roles.reference else _DRAWN_BESIDE_A_MODEL * player.nodes
        generator = player.roles.generator
        drawing = TaskSource(
            player.scenarios,
            seed,
            PaidDrafts(run, player, self._budget).draft if generator else player.draft,
            has_model=generator is not None,
            at_once=min(concurrency, most),
        )
        held_out, warned = HeldOut(run.setting("held_out")), set()
        async for task in drawing.tasks(count):
            if held_out.among(task.families):
                task.split = "held_out"
            if task.broken and (task.scenario, task.template) not in warned:
                warned.add((task.scenario, task.template))
                self._progress.note(f"Left out: {task.broken}")
            if stored < count and run.task(task.id) is None:
                if stored + 1 == count:  # a run that has all its tasks never draws again
                    run.set_setting("notes", drawing.notes())
                with run.transaction():
                    run.add_task(stored, task)
                yield task, stored
                stored += 1
        if stored < count:
            fewer = f"The scenarios gave {stored} distinct tasks, not {count}."
            run.set_setting("notes", [*drawing.notes(), fewer])

    def _count(self, trajectory: Trajectory) -> None:
        self._outcomes[trajectory.outcome] += 1
        self._outages = self._outages + 1 if trajectory.stop_reason in _OUTAGES else 0
        # An engine that restarts takes all episodes with it at once, and may do so again.
        patience = _PATIENCE + 2 * self._in_flight * (trajectory.stop_reason == "sandbox_lost")
        if self._outages >= patience:  # more, if several end before the first is heard
            raise InfrastructureError(
                f"Stopped after {patience} episodes in a row met an error: {trajectory.error}"
            )
