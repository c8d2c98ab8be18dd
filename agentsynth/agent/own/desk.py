"""Where other threads leave their requests for one episode."""

import asyncio
import threading
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from agentsynth.records import Call


@dataclass(eq=False)
class Request:
    answer: Future[Any] = field(default_factory=Future, kw_only=True)

    def settle(self, value: object) -> None:
        with suppress(InvalidStateError):  # the asker has stopped waiting
            self.answer.set_result(value)


@dataclass(eq=False)
class ToolRequest(Request):
    call: Call
    results_seen: int  # calls that were made with the same knowledge are one turn


@dataclass(eq=False)
class ModelRequest(Request):
    path: str
    body: bytes


@dataclass(eq=False)
class Ending(Request):
    """The agent has dealt with a user's message."""

    text: str = ""
    error: BaseException | None = None
    model_error: BaseException | None = None  # of its last model call, even if it caught that


class Desk:
    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._queue: asyncio.Queue[Request] = asyncio.Queue()
        self._lock = threading.Lock()
        self._answers: list[Future[Any]] | None = []

    def leave(self, request: Request) -> Future[Any]:
        """From any thread. The answer is cancelled once the episode is over."""
        with self._lock:
            if self._answers is None:
                request.answer.cancel()
            else:
                self._answers.append(request.answer)
                self._loop.call_soon_threadsafe(self._queue.put_nowait, request)
        return request.answer

    async def take(self) -> Request:
        return await self._queue.get()

    def close(self) -> None:
        with self._lock:
            answers, self._answers = self._answers, None
        for answer in answers or ():
            answer.cancel()
