"""One episode's view of its sandbox."""

from typing import Any

from pydantic_core import from_json

from agentsynth.records import Change, Json, Record
from agentsynth.sandbox.channel import Channel, CodeBroken, EpisodeDied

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
    return message["value"]


class Session:
    def __init__(self, channel: Channel, number: int, seed: str, call_seconds: float) -> None:
        self._channel, self._number = channel, number
        self._seed, self._call_seconds = seed, call_seconds
        self.started = False

    async def call(self, name: str, arguments: Json) -> Result:
        request = {"do": "call", "name": name, "arguments": arguments}
        try:
            return Result(**await self._send(request, self._call_seconds + GRACE_SECONDS))
        except CodeBroken as error:  # the tool left its state unreadable
            raise EpisodeDied(str(error)) from error

    async def ask(self, do: str, **request: Any) -> Any:
        """Run the scenario's own code: `do` names a method of the worker's Episode."""
        return await self._send({"do": do, **request}, self._call_seconds + HOOK_SECONDS)

    async def _send(self, request: Json, seconds: float) -> Any:
        if not self.started:
            request["seed"], self.started = self._seed, True
        return value_of(await self._channel.exchange(self._number, request, seconds))
