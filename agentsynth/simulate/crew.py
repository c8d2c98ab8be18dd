"""Playing on a Ray cluster: a LocalPlayer in each worker, and the same methods over all of them."""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

import ray
from ray.exceptions import RayError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from agentsynth.cluster import Cluster, Parcel
from agentsynth.concurrency import Background
from agentsynth.errors import InfrastructureError
from agentsynth.models.metering import count_tokens
from agentsynth.progress import Progress
from agentsynth.records import Task, Trajectory
from agentsynth.scenario import Scenario
from agentsynth.simulate.kit import Kit
from agentsynth.simulate.node import Worker, by_name
from agentsynth.simulate.player import NoSandboxes, Roles
from agentsynth.tasks import Cell

CPUS_PER_WORKER = 2  # one for its Python, and one for its sandboxes
_DEATHS = 3  # of a worker, after which it is not started again
_LOOK_SECONDS = 2  # between looks for new nodes
_UNSTAFFED_SECONDS = 600  # long enough to build an image
_CLOSING_SECONDS = 60

Seat = tuple[str, int]  # a node's id, and a number for each worker that it has room for


@dataclass(eq=False)
class _Member:
    seat: Seat
    actor: Any
    load: int = 0


@dataclass
class Crew:
    """A call whose worker dies is made again on another. Only answers that arrive are stored."""

    scenarios: list[Scenario]
    roles: Roles
    _cluster: Cluster
    _kit: Parcel
    _progress: Progress
    _seated: dict[Seat, _Member] = field(default_factory=dict)
    _ready: list[_Member] = field(default_factory=list)
    _deaths: Counter[Seat] = field(default_factory=Counter)
    _background: Background = field(default_factory=Background)
    _problem: str = "none has free CPUs."
    _fatal: Exception | None = None

    @property
    def nodes(self) -> int:
        return len({node for node, _ in self._seated})

    async def draft(self, cell: Cell, seed: str) -> Task:
        task: Task = await self._call("draft", by_name(cell), seed)
        return task

    async def rollout(self, task: Task, why: str) -> Trajectory:
        trajectory: Trajectory = await self._call("rollout", task, why)
        return trajectory

    async def branch(self, task: Task, failed: Trajectory) -> Trajectory | None:
        branch: Trajectory | None = await self._call("branch", task, failed)
        return branch

    async def _call(self, method: str, *arguments: object) -> Any:
        while True:
            member = await self._least_loaded()
            member.load += 1
            try:
                answer, used = await member.actor.call.remote(method, *arguments)
            except RayError as error:
                self._dismiss(member, _last_line(error))
                continue
            finally:
                member.load -= 1
            for model, usage in used.items():
                count_tokens(model, usage)
            if isinstance(answer, NoSandboxes):
                self._dismiss(member, str(answer), for_good=True)
            elif isinstance(answer, Exception):
                raise answer
            else:
                return answer

    async def _least_loaded(self) -> _Member:
        deadline = time.monotonic() + _UNSTAFFED_SECONDS
        while not self._ready and not self._fatal:
            hopeless = not self._seated and not self._recruit()
            if hopeless or time.monotonic() > deadline:
                raise InfrastructureError(f"No node of the Ray cluster can work: {self._problem}")
            await asyncio.sleep(0.1)
        if self._fatal:
            raise self._fatal
        return min(self._ready, key=lambda member: member.load)

    def _recruit(self) -> bool:
        """Fill the empty seats: those of new nodes, and of workers that died."""
        for node, cpus in self._cluster.cpus().items():
            for number in range(max(cpus // CPUS_PER_WORKER, 1)):
                seat = node, number
                if seat not in self._seated and self._deaths[seat] < _DEATHS:
                    actor = _Actor.options(
                        num_cpus=min(cpus, CPUS_PER_WORKER),
                        scheduling_strategy=NodeAffinitySchedulingStrategy(node, soft=False),
                    ).remote()
                    self._seated[seat] = _Member(seat, actor)
                    self._background.start(self._open(self._seated[seat]))
        return bool(self._seated)

    async def _keep_recruiting(self) -> None:
        while True:
            self._recruit()
            await asyncio.sleep(_LOOK_SECONDS)

    async def _open(self, member: _Member) -> None:
        try:
            problem = await member.actor.open.remote(self._kit)
        except RayError as error:
            self._dismiss(member, _last_line(error))
            return
        if isinstance(problem, InfrastructureError):
            self._dismiss(member, str(problem), for_good=True)
        elif problem:
            self._fatal = problem
        else:
            self._ready.append(member)

    def _dismiss(self, member: _Member, problem: str, *, for_good: bool = False) -> None:
        if self._seated.get(member.seat) is not member:
            return
        del self._seated[member.seat]
        self._ready = [each for each in self._ready if each is not member]
        self._deaths[member.seat] += _DEATHS if for_good else 1
        self._problem = problem
        self._progress.note(f"Going on without a worker of node {member.seat[0][:8]}: {problem}")
        ray.kill(member.actor)  # its containers go when it does

    @asynccontextmanager
    async def working(self) -> AsyncIterator["Crew"]:
        self._background.start(self._keep_recruiting())
        try:
            await self._least_loaded()
            yield self
        finally:
            try:
                await self._background.cancel()
                with suppress(TimeoutError):
                    closing = (member.actor.close.remote() for member in self._ready)
                    closed = asyncio.gather(*closing, return_exceptions=True)
                    await asyncio.wait_for(closed, _CLOSING_SECONDS)
            finally:
                for member in self._seated.values():
                    ray.kill(member.actor)


def open_crew(
    scenarios: list[Scenario], roles: Roles, sandbox: str, cluster: Cluster, progress: Progress
) -> AbstractAsyncContextManager[Crew]:
    progress.start(f"Starting sandboxes ({sandbox}) on the cluster")
    kit = Parcel.of(Kit.of(scenarios, roles, sandbox))
    return Crew(scenarios, roles, cluster, kit, progress).working()


def _last_line(error: RayError) -> str:
    return str(error).strip().splitlines()[-1]


_Actor: Any = ray.remote(max_concurrency=10_000)(Worker)
