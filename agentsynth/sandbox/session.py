"""One episode's view of its sandbox."""

import time
from typing import Any

from pydantic_core import from_json

from agentsynth.records import Change, Json, Record
from agentsynth.sandbox.blueprint import Blueprint
from agentsynth.sandbox.channel import Channel, CodeBroken, EpisodeDied, SandboxLost
from agentsynth.sandbox.services import Services
from agentsynth.sandbox.unseen import UnseenWrites
from agentsynth.sandbox.worker.mcp import START_SECONDS

# A tool is interrupted at its time limit, and its episode is killed this much later.
GRACE_SECONDS = 5
HOOK_SECONDS = 130


class Result(Record):
    text: str
    error: bool = False
    truncated: bool = False
    changes: tuple[Change, ...] = ()


def value_of(reply: bytes) -> Any:
    message = from_json(reply)
    if "died" in message:
        raise EpisodeDied(message["died"])
    if "broken" in message:
        raise CodeBroken(message["broken"])
    if "lost" in message:
        raise SandboxLost(message["lost"])
    return message["value"]


class Session:
    def __init__(
        self,
        channel: Channel,
        number: int,
        seed: str,
        blueprint: Blueprint,
        services: Services | None = None,
    ) -> None:
        self._channel, self._number, self._services = channel, number, services
        self._seed, self._call_seconds = seed, blueprint.call_seconds
        self._grace = GRACE_SECONDS + START_SECONDS * bool(blueprint.servers)
        self._unseen = UnseenWrites(blueprint.tools)
        self._service_writes = 0
        self.started = False

    async def call(self, name: str, arguments: Json) -> Result:
        request: Json = {"do": "call", "name": name, "arguments": arguments}
        if self._service_writes:
            request["service_writes"] = self._service_writes
        try:
            reply, changes = await self._watched(request, self._call_seconds + self._grace)
        except CodeBroken as error:  # the tool left its state unreadable
            raise EpisodeDied(str(error)) from error
        result = Result(**reply)
        if changes:
            self._service_writes += 1
            result.changes += tuple(changes)
        if not result.error:
            result.changes = self._unseen.after(name, arguments, result.changes)
        return result

    async def ask(self, do: str, **request: Any) -> Any:
        """Run the scenario's own code: `do` names a method of the worker's Episode."""
        request["do"], seconds = do, self._call_seconds + HOOK_SECONDS
        if do == "prepare":
            return (await self._watched(request, seconds))[0]
        if do == "check" and self._services:
            request["snapshot"] = self._services.rows()
        return await self._send(request, seconds)

    async def _watched(self, request: Json, seconds: float) -> tuple[Any, list[Change]]:
        """The reply, and what changed in the services."""
        if not (services := self._services):
            return await self._send(request, seconds), []
        settled, services.settled, began = services.settled, False, time.monotonic()
        reply = await self._send(request, seconds)
        in_time = time.monotonic() - began < self._call_seconds
        changes = await services.changes()
        services.settled = settled and in_time
        return reply, changes

    async def _send(self, request: Json, seconds: float) -> Any:
        if not self.started:
            request["seed"], self.started = self._seed, True
        return value_of(await self._channel.exchange(self._number, request, seconds))
