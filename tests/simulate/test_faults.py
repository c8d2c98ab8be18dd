"""After a fault of the sandboxes or the model's server, a resumed run is as if unbroken."""

import itertools
import os
import threading
import time

import docker
import pytest

from agentsynth.errors import BadInput, InfrastructureError
from agentsynth.scenario import load_scenarios
from agentsynth.simulate import player
from agentsynth.simulate.kit import Kit
from tests import till
from tests.simulate import rig
from tests.simulate.engine import PrivateEngine
from tests.stub_server import say


def at_requests(numbers, fault):
    """The clerk, with `fault` called first at those requests. What it returns is the answer."""
    counter = itertools.count(1)
    return lambda body: (next(counter) in numbers and fault()) or rig.clerk(body)


def assert_blameless(out, unbroken, reason):
    """Episodes that were hit are errored, and all others are what they would have been."""
    expected = {each["id"]: each for each in unbroken["trajectories"]}
    played = till.trajectories(out)
    assert {each.stop_reason for each in played if each.outcome == "errored"} == {reason}
    for each in played:
        assert (
            each.outcome == "errored" or each.model_dump(exclude={"attempt"}) == expected[each.id]
        )


def test_killed_containers(path, clerk, unbroken, tmp_path, needs_docker):
    clerk.answer = at_requests({10, 90}, rig.kill_our_containers)
    report = rig.play(path, clerk.endpoint(), tmp_path, sandbox="docker")
    assert report.episodes.errored <= 2 * rig.OPTIONS["concurrency"]
    assert_blameless(tmp_path, unbroken, "sandbox_lost")
    rig.play(path, clerk.endpoint(), tmp_path, sandbox="docker")
    assert rig.result(tmp_path) == unbroken
    assert rig.containers(os.getpid()) == []


def test_an_engine_that_restarts_and_one_that_stays_down(
    path, clerk, unbroken, tmp_path, monkeypatch, needs_docker, needs_root
):
    with PrivateEngine() as engine:
        monkeypatch.setenv("DOCKER_HOST", engine.address)
        restart = threading.Timer(1, engine.start)
        clerk.answer = at_requests({10}, lambda: engine.kill() or restart.start())
        report = rig.play(path, clerk.endpoint(), tmp_path / "run", sandbox="docker")
        restart.join()
        assert report.episodes.errored <= rig.OPTIONS["concurrency"] < report.episodes.passed
        assert_blameless(tmp_path / "run", unbroken, "sandbox_lost")

        monkeypatch.setattr(player, "RESTART_SECONDS", 0)
        clerk.answer = at_requests({1}, engine.kill)
        with pytest.raises(InfrastructureError, match="Check the engine"):
            rig.play(path, clerk.endpoint(), tmp_path / "run", sandbox="docker")
        engine.start()
        rig.play(path, clerk.endpoint(), tmp_path / "run", sandbox="docker")
        assert rig.result(tmp_path / "run") == unbroken
        assert docker.from_env().api.containers(all=True) == []


def hang_up():
    raise ConnectionResetError


NONSENSE = [
    "",
    "<html>Bad gateway</html>",
    '{"choices": [{"message": {"content": "Shall I ref',
    "null",
    "[" * 100_000,
    {},
    {"choices": []},
    {"choices": [None]},
    {"choices": [{"message": "hello"}]},
    {"choices": [{"message": {}}]},
    {"choices": [{"message": {"content": 7}}]},
    {"choices": [{"message": {"role": "assistant", "tool_calls": [{"function": 1}]}}]},
    {"error": {"message": "The engine is dead."}},
    say("Shall I", "abort")[1],
    say("Done.")[1] | {"usage": {"prompt_tokens": "many"}},
]
_nonsense = itertools.cycle(NONSENSE)
SERVER_FAULTS = {
    "down": hang_up,
    "failing": lambda: (503, "Overloaded"),
    "slow": lambda: time.sleep(3),
    "nonsense": lambda: (200, next(_nonsense)),
}


@pytest.mark.parametrize("fault", SERVER_FAULTS)
def test_a_faulty_model_server(path, clerk, unbroken, tmp_path, fault):
    clerk.answer = at_requests(range(30, 10_000), SERVER_FAULTS[fault])
    model = clerk.endpoint(timeout=0.3 if fault == "slow" else 60)
    with pytest.raises(InfrastructureError, match="16 episodes in a row met an error"):
        rig.play(path, model, tmp_path)
    assert_blameless(tmp_path, unbroken, "model_down")
    clerk.answer = rig.clerk
    rig.play(path, clerk.endpoint(), tmp_path)
    assert rig.result(tmp_path) == unbroken


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"model": "other"}, r"the model \(was stub, is other\)"),
        ({"temperature": 0.5}, r"the model \(temperature was None, is 0.5\)"),
        (None, r"the model \(was stub, is None\)"),
    ],
)
def test_resuming_with_another_model_is_refused(path, clerk, tmp_path, change, named):
    rig.play(path, clerk.endpoint(), tmp_path, tasks=1, pairs=None)
    with pytest.raises(BadInput, match=f"this has changed: {named}. Choose"):
        rig.play(path, change and clerk.endpoint(**change), tmp_path, pairs=None)


def test_resuming_with_another_sandbox_or_system_text_is_refused(run, tmp_path):
    dockerfile = tmp_path / "sandboxes/python/Dockerfile"
    dockerfile.parent.mkdir(parents=True)
    dockerfile.write_text("FROM one\n")
    path = till.write(tmp_path / "s")
    (tmp_path / "system.md").write_text("Be brief.")
    run(path, system=tmp_path / "system.md")
    with pytest.raises(BadInput, match="the --system text"):
        run(path)
    dockerfile.write_text("FROM another\n")
    with pytest.raises(BadInput, match=r"changed: the sandbox folders of till\."):
        run(path, system=tmp_path / "system.md")


def test_files_that_no_build_sees_neither_stop_a_resume_nor_travel(run, tmp_path):
    (folder := tmp_path / "sandboxes/python").mkdir(parents=True)
    (folder / "Dockerfile").write_text("FROM one\n")
    (folder / ".dockerignore").write_text(".env\n")
    run(path := till.write(tmp_path / "s"))
    for name in (".env", "__pycache__/app.pyc"):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text("new")
    assert run(path).episodes.passed == 1
    (files,) = Kit.of(load_scenarios(path), player.Roles(), "local").folders.values()
    assert sorted(map(str, files)) == [".dockerignore", "Dockerfile"]
