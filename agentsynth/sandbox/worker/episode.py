"""One episode's process: it answers requests against its own copy of the state."""

from __future__ import annotations

import contextlib
import json
import os
import random
import signal
import types
from collections.abc import Generator
from typing import Any

from . import clock, commands, files, frames, hooks, mcp, web
from .world import World, as_variables, explain

SHOWN_WORKSPACE = "/sandbox/workspace"
# Tools raise these on purpose, so their text needs no class name before it.
_DELIBERATE = (Exception, ValueError, LookupError, RuntimeError, PermissionError)


class _TimeUp(BaseException):
    """Not an Exception, so that a tool's `except Exception` does not swallow it."""


class Episode:
    def __init__(self, world: World, workspace: str) -> None:
        self._world, self._workspace = world, workspace
        self._seconds: float = world.spec["call_seconds"]
        self._limit: int = world.spec["output_bytes"]
        self._seed, self._writes = "", 0
        self._pid, self._time_is_up = os.getpid(), False
        self._solution: Generator[Any, Any, None] | None = None
        self._servers: dict[int, mcp.Server] = {}
        os.mkdir(workspace)
        os.chdir(workspace)
        files.restore(world.image, workspace, world.now)
        world.files.adopt(workspace)
        signal.signal(signal.SIGALRM, self._interrupt)

    def serve(self, channel: int) -> None:
        buffer = bytearray()
        while True:
            ticket, _, payload = frames.receive(channel, buffer)
            request = json.loads(payload)
            self._seed = request.pop("seed", self._seed)
            try:
                reply = frames.encode({"value": getattr(self, request.pop("do"))(**request)})
            except mcp.ServerDied as error:
                reply = frames.encode({"died": str(error)})
            except mcp.NeverStarted as error:
                reply = frames.encode({"lost": str(error)})
            except Exception as error:
                reply = frames.encode({"broken": explain(error)})
            if os.getpid() != self._pid:  # a tool forked, and its child came back here
                return
            frames.send(channel, frames.pack(ticket, reply))

    def call(self, name: str, arguments: dict[str, Any], service_writes: int = 0) -> dict[str, Any]:
        # Seeding by writes so far keeps an extra read from changing the ids that get generated.
        clock.reseed(f"{self._seed}/{self._writes + service_writes}")
        tool = self._world.spec["tools"][name]
        if "command" in tool:
            script, variables = tool["command"], as_variables({**tool["defaults"], **arguments})
            if script is None:  # the shell itself, whose one argument is the script
                script = variables.pop("command")
            output, problem = commands.run(script, variables, self._seconds, self._limit + 1)
            failed = bool(problem)
        else:
            caller = self._call_function if "function" in tool else self._call_server
            output, failed = caller(tool, arguments)
            problem = ""
        text = output[: self._limit].decode("utf-8", "replace")
        if self._workspace != SHOWN_WORKSPACE:
            text = text.replace(self._workspace, SHOWN_WORKSPACE)
        truncated = len(output) > self._limit
        if truncated:
            text += f"\n[output cut at {self._limit} bytes]"
        if problem:
            text = f"{text.rstrip()}\n[{problem}]".lstrip("\n")
        changes = self._changes()
        self._writes += bool(changes)
        return {"text": text, "error": failed, "truncated": truncated, "changes": changes}

    def list_tools(self, server: int) -> list[Any]:
        """A failure here is the scenario's, and so not reported as a lost sandbox."""
        try:
            return self._server(server).tools()
        except mcp.NeverStarted as error:
            raise mcp.ServerDied(str(error)) from None

    def draw(self, plan: dict[str, Any], dice: str, language: str) -> dict[str, Any]:
        slots = hooks.draw(self._world, plan, hooks.Dice(dice, None), language)
        if self._changes():
            raise RuntimeError("a draw must not change the state; do that in `prepare`")
        return slots

    def siblings(self, **request: Any) -> list[dict[str, Any]]:
        return hooks.siblings(self._world, seed=request.pop("dice"), **request)

    def prepare(self, hook: dict[str, Any], slots: dict[str, Any], language: str) -> None:
        clock.reseed(self._seed)
        self._world.run_hook(hook, slots=slots, language=language, rng=random.Random(self._seed))
        self._world.state.finish(True)
        self._changes()

    def solve(self, hook: dict[str, Any], slots: dict[str, Any], language: str) -> Any:
        rng = random.Random(self._seed)
        self._solution = self._world.run_hook(hook, slots=slots, language=language, rng=rng)
        if not isinstance(self._solution, types.GeneratorType):
            raise TypeError("a solution must yield its steps")
        return self.resume(None)

    def resume(self, result: Any) -> Any:
        assert self._solution is not None
        try:
            return self._solution.send(result)
        except StopIteration:
            return None

    def check(self, checker: dict[str, Any], **offered: Any) -> str | None:
        return hooks.check(self._world, checker, self._seconds, **offered)

    def _changes(self) -> list[dict[str, Any]]:
        return self._world.state.changes() + self._world.files.changes(self._workspace)

    def _server(self, number: int) -> mcp.Server:
        """Started by its first call, so that it finds the state as `prepare` left it."""
        if number not in self._servers:
            self._servers[number] = mcp.Server(self._world.spec["servers"][number])
            self._changes()  # what it writes as it starts is not the agent's doing
        return self._servers[number]

    def _call_server(self, tool: dict[str, Any], arguments: dict[str, Any]) -> tuple[bytes, bool]:
        if "server" in tool:
            text, failed = self._server(tool["server"]).call(tool["name"], arguments, self._seconds)
        else:
            text, failed = web.call(tool, arguments, self._seconds, self._limit + 1024)
        with contextlib.suppress(ValueError, RecursionError):
            failed = failed or _reports_error(json.loads(text))
        return _as_bytes(text), failed

    def _interrupt(self, *_: Any) -> None:
        self._time_is_up = True
        raise _TimeUp

    def _call_function(self, tool: dict[str, Any], arguments: dict[str, Any]) -> tuple[bytes, bool]:
        state = self._world.state
        self._time_is_up = False
        try:
            signal.setitimer(signal.ITIMER_REAL, self._seconds)
            try:
                injected = [state.db] if tool["takes_db"] else []
                value = self._world.function(tool)(*injected, **arguments)
                if isinstance(value, types.CoroutineType):
                    import asyncio

                    value = asyncio.run(value)
                output = _as_bytes(value)
                state.finish(True)
            finally:
                signal.setitimer(signal.ITIMER_REAL, 0)
        except BaseException as error:
            state.finish(False)
            if self._time_is_up:
                return f"Error: timed out after {self._seconds:g} s".encode(), True
            kind = "" if type(error) in _DELIBERATE else f"{type(error).__name__}: "
            return _as_bytes(f"Error: {kind}{error}".rstrip(": ")), True
        return output, _reports_error(value) or output.startswith(b"Error:")


def _reports_error(value: Any) -> bool:
    return isinstance(value, dict) and (
        bool(value.get("error")) or any(value.get(key) is False for key in ("success", "ok"))
    )


def _as_bytes(value: Any) -> bytes:
    if isinstance(value, str):
        return value.encode("utf-8", "replace")
    return value if isinstance(value, bytes) else frames.encode(value)
