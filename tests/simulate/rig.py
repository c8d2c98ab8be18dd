"""One small run to throw faults at, with a model whose answers depend on the prompt alone."""

import os
import re
import time
from contextlib import suppress
from pathlib import Path

import docker

from agentsynth.gate import GateSettings
from agentsynth.sandbox.backends.engine import LABEL
from agentsynth.simulate import simulate
from agentsynth.store import Run
from tests import till
from tests.stub_server import call, in_turn, say

TASKS = 21
OPTIONS = {"tasks": TASKS, "rollouts": 2, "pairs": True, "concurrency": 4}
TOKENS_A_REQUEST = 15


def scenario(folder):
    return till.write(folder / "scenarios", till.varied(till.REFUND_TASK))


def clerk(body):
    """Refunds what was asked, except that it takes 6 for 5, so that some tasks get branches."""
    request = next(each["content"] for each in body["messages"] if each["role"] == "user")
    order = re.search(r"410\d", request)[0]
    amount = float(re.search(r"\d+(\.\d+)?", request.replace(order, ""))[0])
    return in_turn(
        call("get_order", order_id=order),
        say(f"Shall I refund ${amount:.2f} on order {order}?"),
        call("refund", order_id=order, amount=5 if amount == 6 else amount),
        say(f"I've refunded ${amount:.2f}."),
    )(body)


def play(path, model, out, **options):
    defaults = OPTIONS | {"sandbox": "local", "gate": GateSettings(skip=["semantic"])}
    return simulate(path, model=model, out=out, **defaults | options)


def result(folder):
    """All that a run gives. Attempts are left out, as only a disturbed run needs a second."""
    with Run.open(Path(folder)) as run:
        played = [each.model_dump(exclude={"attempt"}) for each in run.trajectories()]
    files = {name: (folder / name).read_text() for name in ("samples.jsonl", "rejected.jsonl")}
    return files | {"trajectories": played}


def containers(*pids, client=None):
    found = (client or docker.from_env()).api.containers(all=True, filters={"label": LABEL})
    return [each for each in found if int(each["Labels"][LABEL].split("/")[1]) in pids]


def kill_our_containers():
    for each in containers(os.getpid()):
        with suppress(docker.errors.APIError):  # it is being removed, or has not started
            docker.from_env().api.kill(each["Id"])


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)
