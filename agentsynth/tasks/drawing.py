"""Drawing a run's tasks. They depend on the seed alone, never on timing or concurrency."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable

from agentsynth import agent
from agentsynth.concurrency import gather
from agentsynth.models import Client
from agentsynth.modes import DoesNotApply
from agentsynth.records import Task
from agentsynth.sandbox import CodeBroken, EpisodeDied, Pool, SandboxLost
from agentsynth.scenario import Scenario
from agentsynth.scenario.spec import Case
from agentsynth.scratch import Sightings
from agentsynth.tasks.drafting import Drafter, broken_task
from agentsynth.tasks.matrix import Cell, Matrix

_ROUND = 96  # cells planned at once; the matrix learns between rounds
_ATTEMPTS = 3  # draws for a cell before it is given up
_FRUITLESS = 2 * _ROUND  # cells in a row with no new task, after which there are no more


async def draft_task(
    cell: Cell, seed: str, pool: Pool, generator: Client | None = None, *, prove: bool = False
) -> Task:
    """`prove`: play the solution as an episode too, and mark the task broken if it fails."""
    task = await Drafter(cell, seed, pool, generator).make()
    if prove and not task.broken:
        task.broken = await agent.prove(cell.scenario, task, pool)
    return task


class TaskSource:
    """Decides what to draw. `draft` makes the task of a cell and seed, here or on another node."""

    def __init__(
        self,
        scenarios: list[Scenario],
        seed: int,
        draft: Callable[[Cell, str], Awaitable[Task]],
        *,
        has_model: bool,
        at_once: int,
    ) -> None:
        self._scenarios, self._seed = scenarios, seed
        self._draft, self._has_model = draft, has_model
        self._matrix = Matrix(scenarios, seed, has_model=has_model)
        self._turn = asyncio.Semaphore(at_once)
        self._refusals: dict[tuple[str, str], str] = {}  # (scenario, mode): why it did not apply
        self._applied: set[tuple[str, str]] = set()

    async def tasks(self, count: int) -> AsyncIterator[Task]:
        """The first `count` distinct tasks, or as many as there are. Pinned cases come first."""
        seen = Sightings()
        # In turn from each scenario, so that a small count does not take one scenario's alone.
        cases = sorted(
            (
                (n, scenario, case)
                for scenario in self._scenarios
                for n, case in enumerate(scenario.spec.cases)
            ),
            key=lambda entry: entry[0],
        )
        for start in range(0, len(cases), _ROUND):
            pinned = (self.pinned(*entry[1:]) for entry in cases[start : start + _ROUND])
            for each in await gather(pinned):
                if seen.distinct == count:
                    return
                if seen.add(each.id) == 1:
                    yield each
        number = fruitless = 0
        while (
            seen.distinct < count
            and fruitless < _FRUITLESS
            and (cells := self._matrix.plan(_ROUND))
        ):
            while cells and (wanted := count - seen.distinct):
                batch, cells = cells[:wanted], cells[wanted:]
                drafts = [
                    self.draft(cell, f"{self._seed}/{number + n}") for n, cell in enumerate(batch)
                ]
                number += len(batch)
                for cell, task in zip(batch, await gather(drafts), strict=True):
                    self._matrix.record(cell, task is not None)
                    fruitless += 1
                    if task and seen.add(task.id) == 1:
                        fruitless = 0
                        yield task

    async def pinned(self, scenario: Scenario, case: Case) -> Task:
        """A case's task. One that can no longer be made comes back marked `broken`."""
        cell = Cell.of(scenario, case)
        async with self._turn:
            try:
                return await self._draft_despite_losses(cell, case.seed)
            except (DoesNotApply, CodeBroken, EpisodeDied) as why:
                problem = f"{scenario.path}: the case of {case.task} with seed {case.seed}: {why}"
                return broken_task(cell, case.seed, problem, {})

    async def draft(self, cell: Cell, seed: str, attempts: int = _ATTEMPTS) -> Task | None:
        async with self._turn:
            for attempt in range(attempts):
                try:
                    task = await self._draft_despite_losses(cell, f"{seed}/{attempt}")
                except (DoesNotApply, CodeBroken, EpisodeDied) as why:
                    if len(cell.modes) == 1:
                        self._refusals[cell.scenario.name, cell.modes[0]] = str(why)
                else:
                    self._applied.update((cell.scenario.name, mode) for mode in cell.modes)
                    return task
        return None

    def never_applied(self) -> dict[tuple[str, str], str]:
        """Why, for each (scenario, mode) that was tried and never took."""
        return {key: why for key, why in sorted(self._refusals.items()) if key not in self._applied}

    def lacking_a_model(self) -> list[str]:
        return [
            f"{name} of {scenario.name} was left out: a model rewrites it (--generator-model)."
            for scenario in self._scenarios
            for name, setups in scenario.modes.items()
            if setups[0].needs_model and not self._has_model
        ]

    def notes(self) -> list[str]:
        """Modes that the tasks lack. One that merely missed its few draws is not worth a note."""
        return self.lacking_a_model() + [
            f"{mode} of {scenario} applied to no draw: {why}."
            for (scenario, mode), why in self.never_applied().items()
            if self._matrix.gave_up_on(scenario, mode)
        ]

    async def _draft_despite_losses(self, cell: Cell, seed: str) -> Task:
        try:
            return await self._draft(cell, seed)
        except SandboxLost:
            return await self._draft(cell, seed)


class Drawing(TaskSource):
    """Drawing in this process's own sandboxes."""

    def __init__(
        self,
        pools: dict[Scenario, Pool],
        seed: int,
        generator: Client | None = None,
        *,
        prove: bool = False,
        at_once: int = 8,
    ) -> None:
        def draft(cell: Cell, seed: str) -> Awaitable[Task]:
            return draft_task(cell, seed, pools[cell.scenario], generator, prove=prove)

        super().__init__(list(pools), seed, draft, has_model=generator is not None, at_once=at_once)
