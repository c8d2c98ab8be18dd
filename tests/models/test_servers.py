"""Rate limits, replicas and prefix caches."""

import asyncio
import json
import os
import pickle
import threading
import time
from collections import defaultdict

import pytest

from agentsynth.cli import options
from agentsynth.gate import GateSettings
from agentsynth.models import Client, Endpoint, ModelDown
from agentsynth.simulate import simulate
from tests import till
from tests.stub_server import StubServer, call, in_turn, say

pytestmark = pytest.mark.anyio
LOOKS = in_turn(call("get_order", order_id="4107"), say("It is shipped."))


def asking(text):
    return [{"role": "user", "content": str(text)}]


async def ask_all(client, count):
    replies = await asyncio.gather(*(client.chat(asking(number)) for number in range(count)))
    return [reply.turn.content for reply in replies]


@pytest.fixture
def other():
    with StubServer() as server:
        yield server
        server.shutdown()


class Narrow:
    """Answers 429 beyond its capacity."""

    def __init__(self, capacity):
        self.capacity, self.busy, self.peak, self.refusals = capacity, 0, 0, 0
        self.lock = threading.Lock()

    def __call__(self, body):
        with self.lock:
            if self.busy >= self.capacity:
                self.refusals += 1
                return 429, "slow down"
            self.busy += 1
            self.peak = max(self.peak, self.busy)
        time.sleep(0.02)
        with self.lock:
            self.busy -= 1
        return say(body["messages"][0]["content"])


async def test_429s_lower_concurrency_and_lose_nothing_and_it_recovers(stub):
    stub.answer = server = Narrow(2)
    async with Client(stub.endpoint(retries=5)) as client:
        assert await ask_all(client, 64) == [str(number) for number in range(64)]
        assert 0 < server.refusals < 3 * 64
        server.capacity = 1000
        await ask_all(client, 200)
    assert server.peak > 4


async def test_one_unlucky_request_outlasts_its_retries_while_others_are_answered(stub):
    refusals = iter(range(20))

    def answer(body):
        if body["messages"][0]["content"] == "unlucky" and next(refusals, None) is not None:
            return 429, "slow down", {"Retry-After": "0.01"}
        return say("hi")

    stub.answer = answer
    async with Client(stub.endpoint(retries=2)) as client:
        unlucky = asyncio.create_task(client.chat(asking("unlucky")))
        while not unlucky.done():
            await client.chat(asking("lucky"))
    assert unlucky.result().turn.content == "hi"


async def test_a_server_that_only_refuses_is_given_up(stub):
    stub.answer = Narrow(0)
    async with Client(stub.endpoint(retries=1)) as client:
        asked = (client.chat(asking(number)) for number in range(30))
        errors = await asyncio.gather(*asked, return_exceptions=True)
    assert all(isinstance(each, ModelDown) and "rate limit" in str(each) for each in errors)
    assert len(stub.requests) < 30 * 4


async def test_conversations_leave_a_replica_that_is_down_and_return(stub, other, monkeypatch):
    monkeypatch.setattr("agentsynth.models.replica.FIRST_REST", 1000)
    stub.answer, other.answer = in_turn(say("one")), in_turn(say("other"))
    endpoint = options.endpoint("--model", "m", f"{stub.url}, {other.url}/", retries=0)
    async with Client(pickle.loads(pickle.dumps(endpoint))) as client:
        homes = await ask_all(client, 40)
        assert set(homes) == {"one", "other"}
        other.answer = lambda _: (503, "restarting")
        assert set(await ask_all(client, 40)) == {"one"}
        other.requests.clear()
        assert set(await ask_all(client, 40)) == {"one"} and not other.requests
        other.answer = in_turn(say("other"))
        client._servers._replicas[1]._rests_until = 0
        assert await ask_all(client, 40) == homes
        stub.answer = other.answer = lambda _: (503, "gone")
        with pytest.raises(ModelDown, match="as did its replicas"):
            await client.chat(asking(0))


def test_rollouts_go_together_to_one_replica_with_stable_prompts(stub, other, tmp_path, run):
    together = defaultdict(lambda: threading.Barrier(4, timeout=60))
    lock = threading.Lock()

    def answer(server, body):
        if len(body["messages"]) == 2:
            with lock:
                barrier = together[server, body["messages"][1]["content"]]
            barrier.wait()  # broken, and so an error, unless all four are in flight here
        return LOOKS(body)

    stub.answer, other.answer = (lambda body: answer(0, body)), (lambda body: answer(1, body))
    path = till.write(tmp_path / "scenarios", till.varied(till.STATUS_TASK), system="Be brief.")
    model = stub.endpoint(base_url=f"{stub.url},{other.url}")
    report = run(path, model=model, tasks=3, rollouts=4, fixed=True, concurrency=4)
    assert (report.episodes.total, report.episodes.errored) == (12, 0)
    for server in (stub, other):
        by_task = defaultdict(set)
        for body in server.requests:
            by_task[body["messages"][1]["content"]].add(json.dumps(body["messages"]))
        for prompts in by_task.values():
            first, second = sorted(prompts, key=len)
            assert second.startswith(first.removesuffix("]"))
    assert len({json.dumps(body["tools"]) for body in stub.requests + other.requests}) == 1


def test_keys_reach_no_run_folder(stub, tmp_path, monkeypatch, needs_local):
    key = f"sk-{os.urandom(16).hex()}"
    monkeypatch.setenv("AGENTSYNTH_API_KEY", f"{key}\n")
    odd = iter([(500, f"bad {key}"), (200, f"not JSON {key}"), (401, key), say(f"You sent {key}")])
    stub.answer = lambda body: next(odd, None) or LOOKS(body)
    fields = stub.endpoint(extra={"api_key": key}).model_dump()
    judge = fields | {"model": "judge", "votes": 1}
    path = till.write(tmp_path / "scenarios", till.STATUS_TASK)
    gate = GateSettings(skip=["semantic"], judge=judge)
    model, out = Endpoint(**fields), tmp_path / "run"
    simulate(
        path, model=model, tasks=1, rollouts=6, fixed=True, gate=gate, sandbox="local", out=out
    )
    stored = b"".join(file.read_bytes() for file in out.rglob("*") if file.is_file())
    assert b"You sent [key]" in stored and key.encode() not in stored
    assert stub.headers[0]["Authorization"] == f"Bearer {key}"
    assert stub.requests[0]["api_key"] == key
