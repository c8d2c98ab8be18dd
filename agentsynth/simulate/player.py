"""All the work of a run that needs sandboxes and models. It knows nothing of the run's folder."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Protocol

from agentsynth.agent import (
    BROKEN_SOLUTION,
    Cast,
    ModelPolicy,
    Setup,
    play,
    play_reference,
    solution_problem,
)
from agentsynth.agent.branching import deciding_turn
from agentsynth.agent.hints import HintedPolicy
from agentsynth.agent.overload import TIMED_OUT
from agentsynth.errors import InfrastructureError
from agentsynth.gate.cutting import mistakes
from agentsynth.models import Client, Endpoint
from agentsynth.progress import SILENT, Progress
from agentsynth.records import Task, Trajectory, Usage
from agentsynth.sandbox import Backend, Pool, SandboxLost, pools_for
from agentsynth.scenario import Scenario
from agentsynth.tasks import Cell, draft_task

TRIES = 2  # of a hinted task, or of a model at a deciding turn
RESTART_SECONDS = 60  # that an engine is given to come back


class NoSandboxes(InfrastructureError):
    """They stopped, and none could be started again."""


@dataclass(frozen=True)
class Roles:
    """Plain data, so that it can be sent to another machine."""

    student: Endpoint | None = None
    teacher: Endpoint | None = None
    user: Endpoint | None = None
    generator: Endpoint | None = None
    setup: Setup = field(default_factory=Setup)

    @property
    def reference(self) -> bool:
        return self.student is None and self.setup.agent is None

    @property
    def endpoints(self) -> list[Endpoint | None]:
        return [self.student, self.teacher, self.user, self.generator]


class Player(Protocol):
    @property
    def scenarios(self) -> list[Scenario]: ...

    @property
    def roles(self) -> Roles: ...

    @property
    def nodes(self) -> int: ...

    async def draft(self, cell: Cell, seed: str) -> Task: ...

    async def rollout(self, task: Task, why: str) -> Trajectory: ...

    async def branch(self, task: Task, failed: Trajectory) -> Trajectory | None: ...


class LocalPlayer:
    nodes = 1

    def __init__(
        self, pools: dict[Scenario, Pool], roles: Roles, clients: list[Client | None]
    ) -> None:
        """`clients` are those of `roles.endpoints`."""
        self.pools, self.scenarios, self.roles = pools, list(pools), roles
        student, teacher, user, self._generator = clients
        self._own, self._writer = Cast(roles.setup.policy(student), user), teacher or student
        self._places = {scenario.name: (scenario, pool) for scenario, pool in pools.items()}
        self._one_at_a_time = asyncio.Lock()

    async def draft(self, cell: Cell, seed: str) -> Task:
        _, pool = self._places[cell.scenario.name]
        # A reference run proves each solution by playing it. A model's tokens need that first.
        prove = not self.roles.reference
        draft = partial(draft_task, cell, seed, pool, self._generator, prove=prove)
        try:
            task = await draft()
            if not TIMED_OUT.search(task.broken):
                return task
            async with self._one_at_a_time:  # the machine may have been at fault, not the solution
                return await draft()
        except SandboxLost:
            await _wait_for_sandboxes(pool)
            raise

    async def rollout(self, task: Task, why: str) -> Trajectory:
        scenario, pool = self._places[task.scenario]
        if self.roles.reference:
            trajectory = await play_reference(scenario, task, pool, self._own)
            if problem := solution_problem(scenario, trajectory):
                trajectory.outcome, trajectory.stop_reason = "errored", BROKEN_SOLUTION
                trajectory.error = problem
        else:
            trajectory = await play(scenario, task, pool, self._cast(why))
        if self.roles.teacher and why == "first_batch":
            for turn in trajectory.turns:
                turn.flaw = "written_by_the_student" if turn.role == "assistant" else None
        return await _recovered(trajectory, pool)

    async def branch(self, task: Task, failed: Trajectory) -> Trajectory | None:
        """Play on from the turn that decided a failure: by the model, or else by the solution."""
        scenario, pool = self._places[task.scenario]
        turning = await deciding_turn(scenario, task, failed, pool)
        if turning is None:
            return None
        chosen, spent = turning.rescue, Usage()
        for _ in range(0 if chosen.outcome == "errored" else TRIES):
            again = await play(scenario, task, pool, self._cast("branch"), (failed, turning.turn))
            spent.add(again.usage)
            if again.outcome == "errored" or _improves_on(again, failed, turning.turn):
                chosen = again
                break
        chosen.usage = spent
        return await _recovered(chosen, pool)

    def _cast(self, why: str) -> Cast:
        if self._writer is None or why in ("first_batch", "quota"):
            return self._own
        kind = HintedPolicy if why == "hint" else ModelPolicy
        return Cast(kind(self._writer), self._own.user_model)


@asynccontextmanager
async def open_player(
    scenarios: list[Scenario], roles: Roles, backend: Backend, progress: Progress = SILENT
) -> AsyncIterator[LocalPlayer]:
    if roles.setup.agent and roles.setup.system and roles.student is None:
        progress.note(
            "Without --model, only an agent with a LangChain model is checked for using --system."
        )
    async with AsyncExitStack() as stack:
        clients = [
            await stack.enter_async_context(Client(each, progress)) if each else None
            for each in roles.endpoints
        ]
        progress.start(f"Starting sandboxes ({backend.name})")
        blueprints = [scenario.blueprint for scenario in scenarios]
        cpu_bound = roles.reference and not any(roles.endpoints)
        pools = await stack.enter_async_context(pools_for(backend, blueprints, cpu_bound=cpu_bound))
        yield LocalPlayer(dict(zip(scenarios, pools, strict=True)), roles, clients)


async def _recovered(trajectory: Trajectory, pool: Pool) -> Trajectory:
    if trajectory.stop_reason == "sandbox_lost":
        await _wait_for_sandboxes(pool)
    return trajectory


async def _wait_for_sandboxes(pool: Pool) -> None:
    """Or every episode that is left would be used up on errors while an engine restarts."""
    deadline = time.monotonic() + RESTART_SECONDS
    while True:
        try:
            async with pool.session(""):
                return
        except SandboxLost as error:
            if time.monotonic() > deadline:
                raise NoSandboxes(
                    f"No sandbox has started for {RESTART_SECONDS} s. Check the engine. {error}"
                ) from error
        await asyncio.sleep(0.5)


def actions(trajectory: Trajectory, turns: slice = slice(None)) -> str:
    return repr([(turn.content, turn.calls) for turn in trajectory.turns[turns]])


def _improves_on(branch: Trajectory, failed: Trajectory, turn: int) -> bool:
    there = slice(turn, turn + 1)
    differs = actions(branch, there) != actions(failed, there)
    return branch.outcome == "passed" and differs and turn not in mistakes(branch)
