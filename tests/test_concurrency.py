import asyncio
import signal
import threading
from contextlib import closing

import pytest

from agentsynth.concurrency import run_blocking


def test_a_notebooks_stop_button_cancels_the_work():
    steps = []

    async def work():
        try:
            await asyncio.sleep(0.2)
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            await asyncio.sleep(10)
            steps.append("went on")
        finally:
            steps.append("cleaned up")

    async def cell():
        with pytest.raises(KeyboardInterrupt):
            run_blocking(work())

    # A background job starts with the signal ignored, and asyncio.run would take it for itself.
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with closing(asyncio.new_event_loop()) as loop:
            loop.run_until_complete(cell())
    finally:
        signal.signal(signal.SIGINT, handler)
    assert steps == ["cleaned up"]
