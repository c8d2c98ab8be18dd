"""Requests with retries, which tell passing faults from permanent ones."""

import asyncio
import json
import random
import re
from collections.abc import Callable
from dataclasses import dataclass
from types import TracebackType
from typing import Any, Self, TypeVar

import aiohttp
from pydantic_core import to_json

from agentsynth.errors import InfrastructureError
from agentsynth.models.endpoint import KEY_VARIABLE, Endpoint
from agentsynth.models.wire import read_turn, wire_message
from agentsynth.progress import SILENT, Progress
from agentsynth.records import Json, Turn, Usage

T = TypeVar("T")

FIRST_BACKOFF = 0.5
LONGEST_WAIT = 120.0
_OVERFLOW = re.compile(
    r"maximum (context|model) length|exceed_context_size_error|context_length_exceeded"
)
_UNPARSEABLE = re.compile(r"does not match the expected|Failed to parse input")
_HOPELESS = re.compile(r"Failed to parse tool call arguments|insufficient_quota")
_FIXES = {
    401: f"Set {KEY_VARIABLE} to the server's key.",
    403: f"Set {KEY_VARIABLE} to a key that may use this model.",
    404: "Check the model's name, and that the URL ends in /v1.",
}


class ModelDown(InfrastructureError):
    """A passing fault that outlasted the retries."""


class ModelRefused(InfrastructureError):
    """A fault that no retry can mend, such as a wrong key or model name."""


class ContextOverflow(Exception):
    """The conversation outgrew the model's context."""


class UnparseableOutput(Exception):
    """The server could not parse what the model wrote, and did not return it."""


@dataclass(frozen=True, slots=True)
class Reply:
    turn: Turn
    finish_reason: str
    usage: Usage


class Client:
    def __init__(self, endpoint: Endpoint, progress: Progress = SILENT) -> None:
        self.endpoint = endpoint
        self._key = endpoint.key()

    async def __aenter__(self) -> Self:
        authorization = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        self._session = aiohttp.ClientSession(
            headers={"Content-Type": "application/json", **authorization},
            timeout=aiohttp.ClientTimeout(total=self.endpoint.timeout, sock_connect=10),
            connector=aiohttp.TCPConnector(limit=0),
        )
        return self

    async def __aexit__(
        self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> None:
        await self._session.close()

    async def chat(
        self, messages: list[Json], tools: list[Json] | None = None, **fields: Any
    ) -> Reply:
        """One completion. `fields` override the endpoint's for this request."""
        endpoint = self.endpoint
        body: Json = {
            "model": endpoint.model,
            "messages": [wire_message(message, endpoint.is_openai) for message in messages],
            "max_completion_tokens" if endpoint.is_openai else "max_tokens": endpoint.max_tokens,
        }
        if tools:
            body["tools"] = tools
        if endpoint.temperature is not None:
            body["temperature"] = endpoint.temperature
        return await self.post("chat/completions", body | endpoint.extra | fields, self._reply)

    async def post(self, path: str, body: Json, read: Callable[[Any], T]) -> T:
        """Send `body` and `read` the JSON answer. One that cannot be read is a passing fault."""
        url = f"{self.endpoint.base_url}/{path}"
        data = to_json(body)
        for attempt in range(self.endpoint.retries + 1):
            wait = FIRST_BACKOFF * 2**attempt * random.uniform(0.75, 1.25)
            try:
                async with self._session.post(url, data=data, allow_redirects=False) as response:
                    text = await response.text("utf-8", "replace")
                if response.status == 200:
                    return read(json.loads(text))
                problem = self._passing_fault(url, response.status, text)
                asked = response.headers.get("Retry-After", "")
                wait = float(asked) if asked.replace(".", "", 1).isdigit() else wait
            except (aiohttp.ClientError, TimeoutError) as error:
                problem = str(error) or f"no answer within {self.endpoint.timeout:g} s"
            except (ValueError, LookupError, TypeError, AttributeError):
                problem = f"an answer that is not a completion: {self._excerpt(text)}"
            if attempt < self.endpoint.retries:
                await asyncio.sleep(min(wait, LONGEST_WAIT))
        raise ModelDown(f"{url} kept failing ({problem}). Check that the server is up.")

    def _passing_fault(self, url: str, status: int, text: str) -> str:
        """Describe a fault that is worth a retry, and raise any other."""
        problem = f"HTTP {status}: {self._excerpt(text)}"
        if _OVERFLOW.search(text):
            raise ContextOverflow(problem)
        if status == 500 and _UNPARSEABLE.search(text):
            raise UnparseableOutput(problem)
        if (status in (408, 409, 425, 429) or status >= 500) and not _HOPELESS.search(text):
            return problem
        raise ModelRefused(f"{url} answered {problem} {_FIXES.get(status, '')}".strip())

    def _excerpt(self, text: str) -> str:
        # Some servers echo the key in their refusal, and this text is stored in the run.
        return " ".join((text.replace(self._key, "[key]") if self._key else text)[:400].split())

    def _reply(self, answer: Any) -> Reply:
        choice = answer["choices"][0]
        if choice.get("finish_reason") in ("abort", "error"):
            raise ValueError("the server gave up on the request")
        usage = answer.get("usage") or {}
        return Reply(
            read_turn(choice["message"], self.endpoint.model),
            choice.get("finish_reason") or "stop",
            Usage(
                prompt_tokens=usage.get("prompt_tokens") or 0,
                completion_tokens=usage.get("completion_tokens") or 0,
            ),
        )
