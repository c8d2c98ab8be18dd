"""One sandbox's own copy of a scenario's services: readiness, snapshots and resets."""

import asyncio
import shlex
import time
from typing import Protocol

from agentsynth.records import Change, Json
from agentsynth.sandbox.blueprint import Service
from agentsynth.sandbox.channel import CodeBroken
from agentsynth.sandbox.console import MARKER, Console
from agentsynth.sandbox.snapshots import Tables, changes_between, read_tables

READY_SECONDS = 120
COMMAND_SECONDS = 60
_POLL = 0.1


class Pod(Protocol):
    """Containers that share a sandbox's loopback interface, and end together."""

    async def start(self, service: Service) -> Console: ...

    async def shell_in(self, service: Service) -> Console: ...

    async def is_listening(self, port: int) -> bool: ...

    def close(self) -> None: ...


class Services:
    """Every method raises CodeBroken, naming the service and the command that failed."""

    def __init__(self, services: tuple[Service, ...], pod: Pod) -> None:
        self._services, self._pod = services, pod
        self._processes: dict[str, Console] = {}
        self._shells: dict[str, Console] = {}
        self._printed: list[bytes] = []
        self.start_state: Tables = {}
        self.state: Tables = {}
        self.settled = True  # False while a request may still be on its way through them

    @property
    def lost(self) -> bool:
        return any(each.ended for each in (*self._processes.values(), *self._shells.values()))

    def rows(self) -> dict[str, list[Json]]:
        """The state as hooks get it."""
        return {name: list(table.values()) for name, table in self.state.items()}

    def close(self) -> None:
        self._pod.close()

    async def start(self) -> None:
        """In order, each ready and reset before the next, which may depend on it."""
        for service in self._services:
            self._processes[service.name] = await self._pod.start(service)
            deadline = time.monotonic() + READY_SECONDS
            while problem := await self._unready(service):
                if time.monotonic() > deadline:
                    words = self._processes[service.name].last_words
                    raise CodeBroken(
                        f"the service {service.name} was not ready in {READY_SECONDS} s"
                        f" ({problem}). {words}".strip()
                    )
                await asyncio.sleep(_POLL)
            if service.reset:
                await self._output_of(service, "reset", service.reset)
        await self.changes()
        self.start_state = self.state

    async def changes(self) -> list[Change]:
        """What has changed since this was last asked."""
        self._require_running()
        watched = [each for each in self._services if each.snapshot]
        printed = [await self._output_of(each, "snapshot", each.snapshot) for each in watched]
        if printed == self._printed:
            return []
        before = self.state
        self.state, self._printed = {}, printed
        for service, output in zip(watched, printed, strict=True):
            try:
                tables = read_tables(output)
                if shared := tables.keys() & self.state.keys():
                    raise CodeBroken(f"another service has a table {min(shared)}. Rename one")
            except CodeBroken as error:
                raise _failure(service, "snapshot", error) from None
            self.state |= tables
        return changes_between(before, self.state)

    async def reset(self) -> None:
        for service in self._services:
            if service.reset:
                await self._output_of(service, "reset", service.reset)
        await self.changes()
        self.require(self.start_state, "`reset` does not restore the start state")

    def require(self, state: Tables, otherwise: str) -> None:
        if state != self.state and (changes := changes_between(state, self.state)):
            first = changes[0]
            difference = f"{first.table} {first.key} is {first.after}, not {first.before}"
            raise CodeBroken(f"{otherwise}: {difference[:400]}")

    def _require_running(self) -> None:
        for name, process in self._processes.items():
            if process.ended:
                raise CodeBroken(f"the service {name} ended. {process.last_words}".strip())

    async def _unready(self, service: Service) -> str:
        self._require_running()
        if isinstance(service.ready, str):
            return (await self._run(service, "ready", service.ready))[1]
        listening = await self._pod.is_listening(service.ready)
        return "" if listening else f"nothing listens on port {service.ready}"

    async def _output_of(self, service: Service, role: str, script: str) -> bytes:
        output, problem = await self._run(service, role, script)
        if problem:
            raise _failure(service, role, problem)
        return output

    async def _run(self, service: Service, role: str, script: str) -> tuple[bytes, str]:
        line = (
            f"(set -e; eval {shlex.quote(script)}) </dev/null; echo {MARKER}$?; echo {MARKER}0 >&2"
        )
        try:
            if service.name not in self._shells:
                self._shells[service.name] = await self._pod.shell_in(service)
            return await self._shells[service.name].run(line, COMMAND_SECONDS)
        except CodeBroken as error:
            await asyncio.sleep(3 * _POLL)  # if the service has ended, its own words say more
            self._require_running()
            raise _failure(service, role, error) from None


def _failure(service: Service, role: str, cause: object) -> CodeBroken:
    return CodeBroken(f"`{role}` of the service {service.name} failed: {cause}")
