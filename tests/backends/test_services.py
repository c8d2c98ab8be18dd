import re
import shutil
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path

import docker
import pytest
from docker.errors import APIError

from agentsynth.agent import ScriptedPolicy
from agentsynth.check import check
from agentsynth.errors import BadInput
from agentsynth.sandbox import Blueprint, SandboxLost, pools_for
from agentsynth.sandbox.backends import DockerBackend
from agentsynth.sandbox.backends.engine import LABEL
from agentsynth.sandbox.snapshots import changes_between, read_tables

pytestmark = pytest.mark.anyio

DOCUMENT = """
openapi: 3.0.3
paths:
  /add/{amount}:
    post: {operationId: add, parameters: [{name: amount, in: path, schema: {type: integer}}]}
"""
ADD = ("add", {"amount": 3})


@pytest.fixture
def counter(tmp_path):
    shutil.copytree(Path(__file__).with_name("counter"), tmp_path / "counter")
    (tmp_path / "api.yaml").write_text(DOCUMENT)

    def counter(settings=None, **changes):
        service = {
            "build": "counter",
            "ready": 80,
            "reset": "echo 0 > /count",
            "snapshot": """printf '{"count": %s}' "$(cat /count)" """,
        }
        solution = [{"call": "add", "args": ADD[1]}, {"reply": "I've added 3 to the count."}]
        return {
            "services": {"api": {k: v for k, v in (service | changes).items() if v is not None}},
            "tools": [{"openapi": "api.yaml", "url": "http://api"}],
            "tasks": {"add": {"say": "Add 3 to the count.", "solution": solution}},
        } | (settings or {})

    return counter


def containers_of(owner):
    with closing(docker.from_env()) as client:
        found = client.api.containers(all=True, filters={"label": LABEL})
    return [each for each in found if owner in each["Labels"][LABEL]]


async def test_who_is_blamed_when_a_service_dies(needs_docker, load, counter, attempt):
    scenario, backend = load(counter()), DockerBackend()

    class Unlucky(ScriptedPolicy):
        victim = ""

        async def respond(self, task, so_far):
            with closing(docker.from_env()) as client:
                for each in containers_of(backend._owner):
                    if self.victim in each["Command"]:
                        with suppress(APIError):  # it is ending already
                            client.api.kill(each["Id"])
            return await super().respond(task, so_far)

    async with pools_for(backend, [scenario.blueprint]) as (pool,):
        played = await attempt(scenario, pool, ("add", {"amount": 13}))
        assert (played.outcome, played.stop_reason) == ("failed", "crashed")
        for Unlucky.victim, reason in (("server.py", "crashed"), ("_worker", "sandbox_lost")):
            played = await attempt(scenario, pool, ADD, policy=Unlucky)
            assert (played.outcome, played.stop_reason) == ("errored", reason)
        assert (await attempt(scenario, pool, ADD)).outcome == "passed"
    assert not containers_of(backend._owner)


async def test_a_faulty_reset_never_reaches_the_next_episode(needs_docker, load, counter):
    scenario = load(counter(reset="test -f /count || echo 0 > /count"))
    async with pools_for(DockerBackend(), [scenario.blueprint]) as (pool,):
        for _ in range(2):
            async with pool.session("seed") as session:
                assert (await session.call(*ADD)).text == '{"count": 3}'
    assert "does not restore the start state" in pool.faulty_reset


def test_check_fails_on_a_faulty_reset(needs_docker, load, counter, tmp_path):
    data = counter(reset="test -f /count || echo 0 > /count")
    data["tasks"]["add"]["expect"] = {"judged": True}  # no mutants, each of which costs a restart
    load(data)
    assert [each.what for each in check(tmp_path).problems] == ["a reset fails"]


async def test_hooks_see_the_services_and_nothing_else_is_in_reach(
    needs_docker, load, counter, attempt, tmp_path
):
    (tmp_path / "hooks.py").write_text(
        "import socket, urllib.request\n"
        "def head_start():\n"
        "    urllib.request.urlopen('http://api/add/10', b'')\n"
        "def totals(snapshot):\n"
        "    assert snapshot == {'count': [{'value': 13}]}, snapshot\n"
        "    assert 'eth' not in str(socket.if_nameindex())\n"
    )
    data = counter({"python": "hooks.py"})
    data["tasks"]["add"] |= {"prepare": "head_start", "expect": {"checks": "totals"}}
    scenario = load(data)
    async with pools_for(DockerBackend(), [scenario.blueprint]) as (pool,):
        played = await attempt(scenario, pool, ADD)
    assert played.outcome == "passed", played.checks
    (change,) = played.turns[-2].changes
    assert (change.before, change.after) == ({"value": 10}, {"value": 13})


def test_services_end_with_a_killed_client(needs_docker, load, counter, tmp_path):
    load(counter())
    program = """
import asyncio, sys
from agentsynth.sandbox import choose_backend, pools_for
from agentsynth.scenario import load_scenarios
async def main():
    plans = [load_scenarios(sys.argv[1])[0].blueprint]
    async with pools_for(choose_backend("docker", trusted=True), plans):
        print("up", flush=True)
        await asyncio.sleep(600)
asyncio.run(main())
"""
    with subprocess.Popen([sys.executable, "-c", program, tmp_path], stdout=subprocess.PIPE) as run:
        assert run.stdout.readline() == b"up\n"
        running = containers_of(f"/{run.pid}/")
        run.kill()
    assert len(running) == 3
    deadline = time.monotonic() + 60
    while containers_of(f"/{run.pid}/") and time.monotonic() < deadline:
        time.sleep(0.1)
    assert not containers_of(f"/{run.pid}/")


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"command": "sh -c 'echo no licence; exit 1'"}, "the service api ended. no licence"),
        ({"reset": "false\ntrue"}, "`reset` of the service api failed: exit status 1"),
        ({"snapshot": "cat /count"}, "should print a JSON object"),
    ],
)
async def test_a_service_that_cannot_start_is_named(needs_docker, load, counter, changes, words):
    with pytest.raises(BadInput, match=re.escape(words)):
        async with pools_for(DockerBackend(), [load(counter(**changes)).blueprint]):
            pass


async def test_setup_may_not_write_what_a_reset_would_undo(needs_docker, load, counter):
    write = "import urllib.request as r; r.urlopen('http://api/add/1', b'')"
    scenario = load(counter({"state": {"setup": {"command": f'python3 -c "{write}"'}}}))
    with pytest.raises(BadInput, match="`setup` changes the services"):
        async with pools_for(DockerBackend(), [scenario.blueprint]):
            pass


async def test_copies_that_start_differently_are_refused(needs_docker, load, counter):
    scenario = load(counter(reset="date +%N | tr -d 0 > /count"))
    async with pools_for(DockerBackend(), [scenario.blueprint]) as (pool,):
        with pytest.raises(BadInput, match="two new copies of the services differ"):
            await pool.warm_up()


@pytest.mark.parametrize(
    ("settings", "changes", "words"),
    [
        ({}, {"reset": None}, "has no `reset`, so episodes would share"),
        ({}, {"snapshot": None}, "needs a `snapshot`"),
        ({}, {"reset": None, "snapshot": None, "stateless": True}, "every service is `stateless`"),
        ({"services": {}}, {}, "`api` is not under `services`"),
        ({"sandbox": {"network": True}}, {}, "services have no way out"),
        ({"sandbox": {"isolation": "process"}}, {}, "cannot share a container"),
        ({}, {"build": "nowhere"}, "nowhere/Dockerfile"),
        ({}, {"redy": 80}, "Did you mean `ready`?"),
    ],
)
def test_shared_state_and_mistakes_are_refused(load, counter, settings, changes, words):
    with pytest.raises(BadInput, match=re.escape(words)):
        load(counter(settings, **changes))


def test_a_changed_service_changes_the_scenarios_identity(load, counter, tmp_path):
    before = load(counter()).fingerprint
    (tmp_path / "counter/.dockerignore").write_text("*.log\n")
    changed = load(counter()).fingerprint
    (tmp_path / "counter/debug.log").touch()
    assert before != changed == load(counter()).fingerprint


def test_the_order_of_rows_is_no_change():
    before = read_tables(b'{"tags": [{"a": 1}, {"a": 2}, {"a": 2}], "empty": null}')
    assert not changes_between(before, read_tables(b'{"tags": [{"a": 2}, {"a": 1}, {"a": 2}]}'))
    (change,) = changes_between(before, read_tables(b'{"tags": [{"a": 2}, {"a": 1}]}'))
    assert (change.before, change.after) == ({"a": 2}, None)


async def test_the_runtime_is_asked_of_the_engine(needs_docker, monkeypatch):
    monkeypatch.setenv("AGENTSYNTH_RUNTIME", "not-installed")
    with pytest.raises(SandboxLost, match=r"not-installed.*AGENTSYNTH_RUNTIME"):
        async with pools_for(DockerBackend(), [Blueprint("plain")]):
            pass
