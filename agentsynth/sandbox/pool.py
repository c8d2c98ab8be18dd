"""Warm workers for one scenario, lent to episodes."""

import asyncio
import contextlib
import itertools
import math
import os
from collections.abc import AsyncIterator
from dataclasses import dataclass

from agentsynth.concurrency import Background, gather
from agentsynth.errors import BadInput
from agentsynth.sandbox.backends import Backend
from agentsynth.sandbox.blueprint import Blueprint
from agentsynth.sandbox.channel import Channel, CodeBroken, SandboxLost
from agentsynth.sandbox.services import Services
from agentsynth.sandbox.session import HOOK_SECONDS, Session, value_of
from agentsynth.sandbox.snapshots import Tables
from agentsynth.sandbox.worker.frames import ENDING

EPISODES_PER_SHARED_WORKER = 128
STARTED_AHEAD = 2  # single-use containers kept ready
_IMPORT_ADVICE = (
    "\nInstall a package in the sandbox's Dockerfile and run with Docker,"
    " or list a file of your own under `python`."
)


@dataclass(eq=False)
class _Worker:
    channel: Channel
    services: Services | None = None
    episodes: int = 0

    def close(self) -> None:
        self.channel.close()
        if self.services:
            self.services.close()

    def is_usable(self) -> bool:
        """If not, it is closed. An episode finds out for itself that a service has ended."""
        if self.channel.lost or (self.services and self.services.lost and not self.episodes):
            self.close()
        return not self.channel.lost


class Pool:
    def __init__(self, backend: Backend, blueprint: Blueprint, *, cpu_bound: bool = False) -> None:
        """`cpu_bound`: episodes that wait on no model keep the cores busy with few workers."""
        self._backend, self._blueprint = backend, blueprint
        cores = os.cpu_count() or 1
        self._most_workers = 2 * cores if cpu_bound else math.inf
        # Services are slow to start, and by the time some have, the rest may not be needed.
        self._most_starting = cores if blueprint.services else math.inf
        self._sharing = backend.sharing(blueprint)
        self._capacity = EPISODES_PER_SHARED_WORKER if self._sharing == "shared" else 1
        self._workers: list[_Worker] = []
        self._numbers = itertools.count(1)
        self._background = Background()
        self._changed = asyncio.Event()
        self._waiting = self._coming = 0  # episodes without a place, and places on their way
        self._starting = 0
        self._failure: Exception | None = None
        self._start_state: Tables | None = None  # of the services, as the first copy had it
        self.faulty_reset = ""  # why a copy of the services first had to be replaced

    async def warm_up(self) -> None:
        """Start a worker. Called early, it makes a broken scenario or image stop a run at once."""
        worker = await self._start()
        self._workers.append(worker)

    @contextlib.asynccontextmanager
    async def session(self, seed: str, *, alone: bool = False) -> AsyncIterator[Session]:
        """A fresh copy of the state. `alone` gives it a new sandbox with no neighbours."""
        worker = await self._start() if alone else await self._acquire()
        number = next(self._numbers)
        session = Session(worker.channel, number, seed, self._blueprint, worker.services)
        try:
            yield session
        finally:
            if alone or self._sharing == "system":
                worker.close()
                self._changed.set()
            elif session.started:
                self._coming += 1
                self._background.start(self._wipe(worker, number))
            else:
                worker.episodes -= 1
                self._changed.set()

    async def close(self) -> None:
        await self._background.cancel()
        for worker in self._workers:
            worker.close()
        await asyncio.sleep(0)  # sockets close on the loop's next round

    async def _acquire(self) -> _Worker:
        self._waiting += 1
        ahead = STARTED_AHEAD if self._sharing == "system" else 0
        try:
            while True:
                self._workers = [worker for worker in self._workers if worker.is_usable()]
                free = [worker for worker in self._workers if worker.episodes < self._capacity]
                if not free and self._failure:
                    failure, self._failure = self._failure, None
                    raise failure
                while (
                    len(free) * self._capacity + self._coming < self._waiting + ahead
                    and len(self._workers) + self._starting < self._most_workers
                    and self._starting < self._most_starting
                ):
                    self._coming += self._capacity
                    self._starting += 1
                    self._background.start(self._add_worker())
                if free:
                    free[0].episodes += 1
                    return free[0]
                self._changed.clear()
                await self._changed.wait()
        finally:
            self._waiting -= 1

    async def _add_worker(self) -> None:
        try:
            await self.warm_up()
            self._failure = None
        except Exception as error:
            self._failure = error
        finally:
            self._coming -= self._capacity
            self._starting -= 1
            self._changed.set()

    async def _wipe(self, worker: _Worker, number: int) -> None:
        try:
            wiped = value_of(await worker.channel.exchange(ENDING + number, None, 0))
            if wiped and (not worker.services or await self._reset(worker.services)):
                worker.episodes -= 1
            else:
                worker.close()
        except SandboxLost:
            worker.close()
        finally:
            self._coming -= 1
            self._changed.set()

    async def _reset(self, services: Services) -> bool:
        """False if they must be replaced, which is slow, but never grades wrongly."""
        if not services.settled:
            return False
        try:
            await services.reset()
        except CodeBroken as error:
            if not (services.lost or self.faulty_reset):
                self.faulty_reset = str(error)
                self._backend.progress.note(
                    f"Scenario {self._blueprint.name}: {error}\nWhenever that happens, its"
                    " services are replaced with new ones, which is slow."
                )
            return False
        return True

    async def _start(self) -> _Worker:
        channel, facts = await self._backend.start(self._blueprint)
        worker = _Worker(channel)
        spec = self._blueprint.for_worker() | {"sharing": self._sharing} | facts
        try:
            if self._blueprint.services:
                pod = self._backend.pod(self._blueprint, facts)
                worker.services = Services(self._blueprint.services, pod)
                await self._start_services(worker.services)
                spec["snapshot"] = worker.services.rows()
            value_of(await channel.exchange(0, spec, HOOK_SECONDS))
            if worker.services:
                await self._require_start_state(worker.services)
        except BaseException as error:
            worker.close()
            if isinstance(error, CodeBroken):
                advice = _IMPORT_ADVICE if str(error).startswith("ModuleNotFound") else ""
                raise BadInput(
                    f"Scenario {self._blueprint.name}: loading its code and state failed in the"
                    f" {self._backend.name} sandbox: {error}{advice}"
                ) from None
            raise
        return worker

    async def _start_services(self, services: Services) -> None:
        try:
            await services.start()
        except CodeBroken as error:
            # Where they have started before, the scenario is not at fault.
            kind = BadInput if self._start_state is None else SandboxLost
            raise kind(f"Scenario {self._blueprint.name}: {error}") from None

    async def _require_start_state(self, services: Services) -> None:
        if self._blueprint.setup:
            await services.changes()
            advice = "`setup` changes the services, which `reset` would undo. Do that in `reset`"
            services.require(services.start_state, advice)
        self._start_state = self._start_state or services.start_state
        advice = "two new copies of the services differ. Give their start state fixed values"
        services.require(self._start_state, advice)


@contextlib.asynccontextmanager
async def pools_for(
    backend: Backend, blueprints: list[Blueprint], *, cpu_bound: bool = False
) -> AsyncIterator[list[Pool]]:
    """A warm pool for each blueprint. Afterwards nothing that the backend started is left."""
    pools = [Pool(backend, blueprint, cpu_bound=cpu_bound) for blueprint in blueprints]
    try:
        await gather(pool.warm_up() for pool in pools)
        yield pools
    finally:
        try:
            await gather(pool.close() for pool in pools)
        finally:
            await backend.close()
