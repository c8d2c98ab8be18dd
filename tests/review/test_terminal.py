"""The real command in a real terminal, beside a simulation that is still going."""

import os
import pty
import re
import select
import subprocess
import sys
import termios
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from agentsynth.store.ledger import Ledger
from tests import till
from tests.stub_server import call, in_turn, say

STYLE = re.compile(r"\x1b\[[0-9;?<>$]*[a-zA-Z]")


@contextmanager
def reviewing(folder):
    screen, child = pty.openpty()
    termios.tcsetwinsize(child, (24, 80))
    command = [sys.executable, "-m", "agentsynth", "review", folder]
    process = subprocess.Popen(command, stdin=child, stdout=child, stderr=child)
    os.close(child)

    def press(keys, expected):
        os.write(screen, keys.encode())
        shown = b""
        while not re.search(expected, STYLE.sub("", shown.decode(errors="ignore"))):
            assert select.select([screen], [], [], 60)[0], f"{expected} never appeared"
            shown += os.read(screen, 65536)

    try:
        yield press
    finally:
        process.kill()
        process.wait()
        os.close(screen)


def test_it_follows_a_simulation_and_tells_escape_from_an_arrow(run, stub, tmp_path):
    answers = in_turn(call("get_order", order_id="4107"), say("It is shipped."))
    halfway, go_on = threading.Event(), threading.Event()

    def answer(body):
        if len(stub.requests) > 4:
            halfway.set()
            go_on.wait(120)
        return answers(body)

    stub.answer = answer
    path = till.write(tmp_path / "scenarios", till.STATUS_TASK)
    with ThreadPoolExecutor(1) as thread:
        simulation = thread.submit(run, path, model=stub.endpoint(), rollouts=3, concurrency=1)
        try:
            assert halfway.wait(60)
            with reviewing(tmp_path / "run") as press:
                press("", "Episodes")
                press("\r", "1 of 2")
                press("\x1b[B", "2 of 2")
                press("r", "Rejected")
                go_on.set()
                press("", "of 3")
                press("\x1b", "Episodes")
        finally:
            go_on.set()
    assert simulation.result().episodes.passed == 3
    assert [marks.rejects() for marks in Ledger(tmp_path / "run").by_trajectory.values()] == [True]
