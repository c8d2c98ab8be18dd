"""A client for an MCP server on standard input and output. Each episode starts its own."""

from __future__ import annotations

import json
import os
import select
import subprocess
import time
from typing import Any

from . import frames

START_SECONDS = 120
LONGEST_MESSAGE = 16 << 20
_HELLO = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "agentsynth", "version": "1"},
}


class ServerDied(Exception):
    """A server ended or hung during a call, which may or may not be the call's doing."""


class NeverStarted(Exception):
    """A server failed before any call reached it."""


class _Refused(Exception):
    """An error in JSON-RPC's own terms."""


class Server:
    def __init__(self, launch: dict[str, Any]) -> None:
        self._name = f"the MCP server `{' '.join(launch['command'])}`"
        self._requests, self._unsent = 0, b""
        self._heard, self._last_words = bytearray(), b""
        self._open: list[int] = []
        try:
            self._launch(launch)
            self._ask("initialize", _HELLO, START_SECONDS)
        except (OSError, _Refused) as error:
            raise NeverStarted(f"{self._name} cannot start: {error}") from None
        except ServerDied as error:
            raise NeverStarted(f"at its start, {error}") from None
        self._queue({"method": "notifications/initialized"})

    def tools(self) -> list[Any]:
        found: list[Any] = []
        wanted: dict[str, Any] = {}
        deadline = time.monotonic() + START_SECONDS
        while True:
            page = self._ask("tools/list", wanted, deadline - time.monotonic())
            found += page["tools"]
            if not page.get("nextCursor"):
                return found
            wanted = {"cursor": page["nextCursor"]}

    def call(self, name: str, arguments: dict[str, Any], seconds: float) -> tuple[str, bool]:
        """The result as a model reads it, and whether it is an error."""
        try:
            result = self._ask("tools/call", {"name": name, "arguments": arguments}, seconds)
        except _Refused as error:
            return f"Error: {error}", True
        text = "\n".join(map(_as_text, result.get("content") or ()))
        if not text and result.get("structuredContent") is not None:
            text = frames.encode(result["structuredContent"]).decode()
        return text, bool(result.get("isError"))

    def _launch(self, launch: dict[str, Any]) -> None:
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(
            launch["command"], stdin=pipe, stdout=pipe, stderr=pipe, env=os.environ | launch["env"]
        )
        streams = (self._process.stdin, self._process.stdout, self._process.stderr)
        self._stdin, self._stdout, self._stderr = (each.fileno() for each in streams if each)
        self._open = [self._stderr, self._stdout]
        os.set_blocking(self._stdin, False)

    def _queue(self, message: dict[str, Any]) -> None:
        self._unsent += frames.encode({"jsonrpc": "2.0", **message}) + b"\n"

    def _ask(self, method: str, params: dict[str, Any], seconds: float) -> Any:
        self._requests += 1
        self._queue({"id": self._requests, "method": method, "params": params})
        deadline = time.monotonic() + seconds
        while True:
            try:
                message = json.loads(self._line(deadline))
            except ValueError:  # a banner or a log line
                continue
            if not isinstance(message, dict) or "id" not in message:
                continue
            if message.get("method") == "ping":
                self._queue({"id": message["id"], "result": {}})
            elif "method" in message:  # sampling, elicitation or roots, none of which we offered
                unknown = {"code": -32601, "message": "Method not found"}
                self._queue({"id": message["id"], "error": unknown})
            elif message["id"] == self._requests:
                if message.get("error"):
                    raise _Refused(message["error"].get("message"))
                return message["result"]

    def _line(self, deadline: float) -> bytes:
        searched = 0
        while (end := self._heard.find(b"\n", searched)) < 0:
            searched = len(self._heard)
            if searched > LONGEST_MESSAGE:
                raise self._death(f"sent a message of over {LONGEST_MESSAGE >> 20} MB")
            if self._stdout not in self._open:
                raise self._death("ended")
            if time.monotonic() > deadline:
                raise self._death("did not answer in time")
            self._pump()
        line = bytes(self._heard[:end])
        del self._heard[: end + 1]
        return line

    def _pump(self) -> None:
        """All three pipes at once, since a server that cannot log stops reading."""
        readable, writable, _ = select.select(self._open, [self._stdin] * bool(self._unsent), [], 1)
        for pipe in readable:
            chunk = os.read(pipe, 1 << 16)
            if not chunk:
                self._open.remove(pipe)
            elif pipe == self._stdout:
                self._heard += chunk
            else:
                self._last_words = (self._last_words + chunk)[-500:]
        if writable:
            try:
                self._unsent = self._unsent[os.write(self._stdin, self._unsent) :]
            except BrokenPipeError:
                self._unsent = b""

    def _death(self, how: str) -> ServerDied:
        words = self._last_words.decode("utf-8", "replace").strip()
        return ServerDied(f"{self._name} {how}{': ' + words if words else ''}")


def _as_text(part: dict[str, Any]) -> str:
    part = part.get("resource", part)
    if "text" in part:
        return str(part["text"])
    return f"[{part.get('uri') or part.get('mimeType') or part.get('type')}]"
