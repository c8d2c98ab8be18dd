"""What is known of one server: whether it is up, and how many requests it takes at once."""

import asyncio
import math
import time
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

FIRST_REST, LONGEST_REST = 5.0, 300.0
_GROWTH = 0.1  # of the limit per answer, so a tenth per round trip


class Replica:
    def __init__(self, url: str) -> None:
        self.url = url
        self.limit = math.inf
        self.in_flight = 0
        self.stalls = 0  # rounds of 429s since the last answer
        self._places = 0  # in flight, or waiting out a 429
        self._queue: deque[asyncio.Future[None]] = deque()
        self._stalled_at = self._rests_until = -math.inf
        self._rest = FIRST_REST

    @property
    def is_up(self) -> bool:
        return time.monotonic() >= self._rests_until

    @asynccontextmanager
    async def place(self, first: bool) -> AsyncIterator[None]:
        turn = asyncio.get_running_loop().create_future()
        (self._queue.appendleft if first else self._queue.append)(turn)
        self._admit()
        try:
            await turn
            yield
        finally:
            self._places -= not turn.cancelled()
            self._admit()

    def answered(self) -> None:
        self.limit += max(_GROWTH, 1 / self.limit)
        self.stalls, self._rests_until, self._rest = 0, -math.inf, FIRST_REST

    def refused(self, sent_at: float) -> None:
        """A 429 shows that the server takes no more than it now has."""
        self.limit = max(1, min(self.limit, self.in_flight))
        if sent_at >= self._stalled_at:  # requests that were sent together count once
            self.stalls, self._stalled_at = self.stalls + 1, time.monotonic()

    def went_down(self) -> None:
        if self.is_up:
            self._rests_until = time.monotonic() + self._rest
            self._rest = min(2 * self._rest, LONGEST_REST)

    def _admit(self) -> None:
        while self._queue and self._places + 1 <= self.limit:
            if not (turn := self._queue.popleft()).cancelled():
                self._places += 1
                turn.set_result(None)
