"""Running coroutines together, in the background, or from code that is not async."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from contextvars import copy_context
from typing import Any, TypeVar

T = TypeVar("T")


async def gather(work: Iterable[Coroutine[Any, Any, T]]) -> list[T]:
    """The first error cancels the rest, and is raised as itself."""
    tasks = [asyncio.create_task(each) for each in work]
    try:
        return await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


async def for_each(items: Iterable[T], do: Callable[[T], Awaitable[None]], at_once: int) -> None:
    """Takes items lazily, so that memory does not grow with their number."""
    remaining = iter(items)

    async def work() -> None:
        for item in remaining:
            await do(item)

    await gather(work() for _ in range(at_once))


class Background:
    """Tasks that nobody awaits, which the loop alone would not keep alive."""

    def __init__(self) -> None:
        self._tasks: set[asyncio.Task[None]] = set()

    def start(self, work: Coroutine[Any, Any, None]) -> None:
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(self._tasks.discard)

    async def cancel(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)


def run_blocking(work: Coroutine[Any, Any, T]) -> T:
    """asyncio.run, which also works where a loop is already running, as in a notebook."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        return _in_a_thread(work)
    return asyncio.run(work)


def _in_a_thread(work: Coroutine[Any, Any, T]) -> T:
    """An interrupt reaches only the thread that waits, which must pass it on."""
    running: Future[asyncio.Task[T]] = Future()

    async def main() -> T:
        running.set_result(task := asyncio.create_task(work))
        return await task

    with ThreadPoolExecutor(1) as thread:
        try:
            return thread.submit(copy_context().run, asyncio.run, main()).result()
        except KeyboardInterrupt:
            task = running.result()
            with suppress(RuntimeError):  # its loop has just closed
                task.get_loop().call_soon_threadsafe(task.cancel)
            raise
