"""The client's end of the connection to one worker."""

import asyncio
import socket
import struct
from functools import cache
from importlib import resources
from typing import Any

from pydantic_core import to_json

from agentsynth.errors import InfrastructureError
from agentsynth.sandbox import worker
from agentsynth.sandbox.worker import frames

# The worker keeps its own deadlines. This much later, we take the worker itself to be stuck.
PATIENCE = 60
DOCKER_HEADER = struct.Struct(">BxxxI")  # stream, length
# Python reads these as it starts, so the worker cannot set them for itself.
WORKER_ENVIRONMENT = {"PYTHONHASHSEED": "0", "PYTHONUTF8": "1", "TZ": "UTC"}

# Reads the worker's source from standard input, so that an image needs nothing but Python.
BOOTSTRAP = """
import json, os, sys, types
def read(size, data=b""):
    while len(data) < size:
        data += os.read(0, size - len(data)) or os._exit(0)
    return data
if sys.version_info < (3, 9):
    sys.exit("the sandbox needs Python 3.9 or later")
sys.modules["_worker"] = types.ModuleType("_worker")
for name, source in json.loads(read(int(read(10)))):
    module = sys.modules["_worker." + name] = types.ModuleType("_worker." + name)
    module.__package__ = "_worker"
    exec(compile(source, name, "exec"), vars(module))
module.main()
"""


class SandboxLost(InfrastructureError):
    """The worker or its container is gone, through no known fault of an episode."""


class EpisodeDied(Exception):
    """One episode's process ended or was killed. The worker lives on."""


class CodeBroken(Exception):
    """The scenario's setup, draw, solution or checker raised an exception."""


@cache
def _worker_source() -> bytes:
    files = resources.files(worker)
    source = to_json([(name, (files / f"{name}.py").read_text("utf-8")) for name in worker.MODULES])
    return b"%10d%s" % (len(source), source)


class Channel(asyncio.Protocol):
    _transport: asyncio.Transport

    def __init__(self, multiplexed: bool) -> None:
        self._multiplexed = multiplexed
        self._raw, self._frames, self._stderr = bytearray(), bytearray(), bytearray()
        self._waiting: dict[int, asyncio.Future[bytes]] = {}
        self._unsent: list[bytes] = []
        self.lost = False

    @classmethod
    async def open(cls, connection: socket.socket, *, multiplexed: bool) -> "Channel":
        """`multiplexed`: the stream wraps stdout and stderr in Docker's frames."""
        loop = asyncio.get_running_loop()
        transport, channel = await loop.create_connection(lambda: cls(multiplexed), sock=connection)
        channel._transport = transport
        transport.write(_worker_source())
        return channel

    async def exchange(self, episode: int, request: Any, seconds: float) -> bytes:
        """Send a request, and return the reply's JSON."""
        payload = to_json(request)
        if len(payload) > frames.MAX_PAYLOAD:
            raise CodeBroken(f"{len(payload)} bytes are over the limit of {frames.MAX_PAYLOAD}")
        if self.lost:
            raise self._loss()
        loop = asyncio.get_running_loop()
        reply: asyncio.Future[bytes] = loop.create_future()
        self._waiting[episode] = reply
        if not self._unsent:
            loop.call_soon(self._flush)
        self._unsent.append(frames.pack(episode, payload, seconds))
        watchdog = loop.call_later(seconds + PATIENCE, self.close)
        try:
            return await reply
        finally:
            watchdog.cancel()
            self._waiting.pop(episode, None)

    def _flush(self) -> None:
        """One write for all the episodes that were ready: each write wakes the engine."""
        if not self.lost:
            self._transport.write(b"".join(self._unsent))
        self._unsent.clear()

    def close(self) -> None:
        self.lost = True
        self._transport.abort()

    def data_received(self, data: bytes) -> None:
        if self._multiplexed:
            self._unwrap(data)
        else:
            self._frames += data
        try:
            while frame := frames.take(self._frames):
                waiter = self._waiting.pop(frame[0], None)
                if waiter and not waiter.done():
                    waiter.set_result(frame[2])
        except ValueError:  # not a frame, but the last words of a worker that could not start
            self._stderr += self._frames
            self.close()

    def _unwrap(self, data: bytes) -> None:
        self._raw += data
        while len(self._raw) >= DOCKER_HEADER.size:
            stream, length = DOCKER_HEADER.unpack_from(self._raw)
            end = DOCKER_HEADER.size + length
            if len(self._raw) < end:
                return
            (self._frames if stream == 1 else self._stderr).extend(
                self._raw[DOCKER_HEADER.size : end]
            )
            del self._raw[:end]

    def connection_lost(self, exc: Exception | None) -> None:
        self.lost = True
        for waiter in self._waiting.values():
            if not waiter.done():
                waiter.set_exception(self._loss())

    def _loss(self) -> SandboxLost:
        last_words = self._stderr[-500:].decode("utf-8", "replace").strip()
        return SandboxLost(f"The sandbox stopped{': ' + last_words if last_words else '.'}")
