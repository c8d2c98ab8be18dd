"""The two long phases of a run: drawing its tasks, and playing their episodes."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from agentsynth.agent import BROKEN_SOLUTION, Cast, ScriptedPolicy, play, solution_problem
from agentsynth.concurrency import for_each
from agentsynth.errors import InfrastructureError
from agentsynth.models import Client
from agentsynth.progress import Progress
from agentsynth.records import Task, Trajectory
from agentsynth.sandbox import Pool
from agentsynth.scenario import Scenario
from agentsynth.store import Run
from agentsynth.tasks import Drawing

# This many errors in a row mean that nothing is going to work.
_PATIENCE = 16
_OUTAGES = ("sandbox_lost", "model_down", "model_refused")


@dataclass
class Phases:
    run: Run
    pools: dict[Scenario, Pool]
    cast: Cast
    progress: Progress
    _outcomes: Counter[str] = field(default_factory=Counter)
    _outages: int = 0

    @property
    def _is_reference(self) -> bool:
        return isinstance(self.cast.policy, ScriptedPolicy)

    async def draw(self, count: int, seed: int, generator: Client | None) -> None:
        """A resumed run draws from the start again, and gets the same tasks before the new ones."""
        stored = self.run.task_positions()
        if len(stored) >= count:
            return
        self.progress.start("Drawing tasks", count)
        # A reference run proves each solution by playing it. A model's tokens need that first.
        drawing = Drawing(self.pools, seed, generator, prove=not self._is_reference)
        warned = set()
        async for task in drawing.tasks(count):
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

    async def play_all(self, count: int, rollouts: int, concurrency: int) -> None:
        tasks = list(self.run.task_positions().items())[:count]
        total = sum(len(self.run.attempts(task_id, rollouts)) for task_id, _ in tasks)
        self.progress.start("Running episodes", total)
        await for_each(self._pending(tasks, rollouts), self._play, concurrency)

    def _pending(
        self, tasks: list[tuple[str, int]], rollouts: int
    ) -> Iterator[tuple[Task, int, int, int]]:
        """A task's rollouts are adjacent, so that a server's prefix cache serves them all."""
        for task_id, position in tasks:
            attempts = self.run.attempts(task_id, rollouts)
            if attempts and (task := self.run.task(task_id)):
                yield from ((task, position, *each) for each in attempts.items())

    async def _play(self, work: tuple[Task, int, int, int]) -> None:
        task, position, rollout, attempt = work
        scenario = next(each for each in self.pools if each.name == task.scenario)
        trajectory = await play(scenario, task, self.pools[scenario], self.cast, rollout)
        trajectory.attempt = attempt
        if self._is_reference and (problem := solution_problem(scenario, trajectory)):
            trajectory.outcome, trajectory.stop_reason = "errored", BROKEN_SOLUTION
            trajectory.error = problem
        self.run.add_trajectory(position, trajectory)
        self.run.commit()
        self._count(trajectory)

    def _count(self, trajectory: Trajectory) -> None:
        self._outcomes[trajectory.outcome] += 1
        self.progress.advance(1, ", ".join(f"{n} {name}" for name, n in self._outcomes.items()))
        self._outages = self._outages + 1 if trajectory.stop_reason in _OUTAGES else 0
        # A lost container takes all its episodes with it at once, and is then replaced.
        patience = _PATIENCE * (10 if trajectory.stop_reason == "sandbox_lost" else 1)
        if self._outages >= patience:
            raise InfrastructureError(
                f"Stopped after {self._outages} episodes in a row met an error: {trajectory.error}"
            )
