"""Requests to a model's servers, with retries that tell passing faults from permanent ones."""

import asyncio
import json
import random
import re
import time
from collections.abc import Callable
from hashlib import blake2b
from itertools import count
from typing import Any, TypeVar

import aiohttp
from pydantic_core import to_json

from agentsynth.models.endpoint import KEY_VARIABLE, Endpoint
from agentsynth.models.replica import Replica
from agentsynth.models.replies import ContextOverflow, ModelDown, ModelRefused, UnparseableOutput
from agentsynth.records import Json

T = TypeVar("T")

FIRST_BACKOFF = 0.5
LONGEST_BACKOFF = 30.0
LONGEST_WAIT = 120.0
_SHORTEST_REAL_KEY = 16  # shorter ones are placeholders such as "EMPTY", which a model may write
_OVERFLOW = re.compile(
    r"maximum (context|model) length|exceed_context_size_error|context_length_exceeded"
)
_UNPARSEABLE = re.compile(r"does not match the expected|Failed to parse input")
_HOPELESS = re.compile(r"Failed to parse tool call arguments|insufficient_quota|Request too large")
_FIXES = {
    401: f"Set {KEY_VARIABLE} to the server's key.",
    403: f"Set {KEY_VARIABLE} to a key that may use this model.",
    404: "Check the model's name, and that the URL ends in /v1.",
}


class _PassingFault(Exception):
    def __init__(self, problem: str, status: int | None = None, retry_after: str = "") -> None:
        super().__init__(problem)
        self.status = status  # None: no answer at all
        self._asked = float(retry_after) if re.fullmatch(r"\d+(\.\d+)?", retry_after) else None

    async def wait(self, attempt: int) -> None:
        backoff = min(FIRST_BACKOFF * 2**attempt, LONGEST_BACKOFF) * random.uniform(0.75, 1.25)
        await asyncio.sleep(backoff if self._asked is None else min(self._asked, LONGEST_WAIT))


class Servers:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint, self._key = endpoint, endpoint.key()
        self._replicas = [Replica(url) for url in endpoint.urls]
        authorization = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        self._session = aiohttp.ClientSession(
            headers={"Content-Type": "application/json", **authorization},
            timeout=aiohttp.ClientTimeout(total=endpoint.timeout, sock_connect=10),
            connector=aiohttp.TCPConnector(limit=0),
        )

    async def close(self) -> None:
        await self._session.close()

    async def post(self, path: str, body: Json, read: Callable[[Any], T]) -> T:
        data = to_json(body)
        ranked = self._ranked(body)
        for attempt in count():
            for replica in [each for each in ranked if each.is_up] or ranked:
                try:
                    return await self._when_admitted(replica, path, data, read)
                except _PassingFault as error:
                    fault = error
                    if fault.status in (None, 429, 502, 503, 504):
                        replica.went_down()
            if attempt >= self._endpoint.retries:
                break
            await fault.wait(attempt)
        others = ", as did its replicas" if len(ranked) > 1 else ""
        fix = "Check your rate limit." if fault.status == 429 else "Check that the server is up."
        raise ModelDown(f"{replica.url}/{path} kept failing ({fault}){others}. {fix}")

    def _ranked(self, body: Json) -> list[Replica]:
        """By a hash of the conversation's opening, so that every process agrees, and one
        replica's loss moves no other's conversations."""
        if len(self._replicas) == 1:
            return self._replicas
        messages = body.get("messages") or []
        users = (n for n, message in enumerate(messages) if message["role"] == "user")
        opening = to_json(messages[: next(users, 0) + 1] or body)
        return sorted(self._replicas, key=lambda x: blake2b(x.url.encode() + opening).digest())

    async def _when_admitted(
        self, replica: Replica, path: str, data: bytes, read: Callable[[Any], T]
    ) -> T:
        """429s use up no retries while the server answers anyone."""
        again = False
        while True:
            async with replica.place(first=again):
                sent_at = time.monotonic()
                try:
                    return await self._once(replica, f"{replica.url}/{path}", data, read)
                except _PassingFault as fault:
                    if fault.status != 429:
                        raise
                    replica.refused(sent_at)
                    # Twice the retries outlast a limit that is counted by the minute.
                    if replica.stalls > 2 * self._endpoint.retries:
                        raise
                    # It keeps its place meanwhile, or the next in line would be sent at once.
                    await fault.wait(max(replica.stalls - 1, 0))
            again = True

    async def _once(self, replica: Replica, url: str, data: bytes, read: Callable[[Any], T]) -> T:
        replica.in_flight += 1
        try:
            async with self._session.post(url, data=data, allow_redirects=False) as response:
                text = await response.text("utf-8", "replace")
        except (aiohttp.ClientError, TimeoutError) as error:
            silence = f"no answer within {self._endpoint.timeout:g} s"
            raise _PassingFault(self._excerpt(str(error)) or silence) from None
        finally:
            replica.in_flight -= 1
        if response.status != 200:
            problem = self._passing_fault(url, response.status, text)
            raise _PassingFault(problem, response.status, response.headers.get("Retry-After", ""))
        if self._key and len(self._key) >= _SHORTEST_REAL_KEY:
            text = text.replace(self._key, "[key]")
        try:
            answer = read(json.loads(text))
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            problem = f"an answer that is not a completion: {self._excerpt(text)}"
            raise _PassingFault(problem, 200) from None
        replica.answered()
        return answer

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
