"""Whole runs: their files, resuming, replaying and being interrupted."""

import json
import os
import shutil
import signal
import subprocess
import sys
import threading

import docker
import pytest

from agentsynth.errors import BadInput, InfrastructureError
from agentsynth.sandbox.backends import DockerBackend, LocalBackend
from agentsynth.sandbox.backends.engine import LABEL
from agentsynth.simulate import replay, require_sound
from agentsynth.store import Run
from tests import till
from tests.simulate.rig import containers, kill_our_containers, wait_until
from tests.stub_server import call, in_turn, say

SHOP = till.ROOT / "scenarios/shop.yaml"


def test_the_library_runs_in_docker_and_its_counts_add_up(tmp_path, needs_docker):
    done = till.cli("simulate", till.ROOT / "scenarios", "--tasks=60", f"--out={tmp_path}")
    assert done.returncode == 0, done.stderr
    report = json.loads((tmp_path / "report.json").read_text())
    assert report == json.loads(till.cli("report", tmp_path, "--json").stdout)
    assert (report["sandbox"], report["episodes"]["passed"]) == ("docker", 60)
    samples, rejected = (till.rows(tmp_path / f"{name}.jsonl") for name in ("samples", "rejected"))
    assert report["samples"]["kept"] == len(samples) > 150
    assert sum(report["samples"]["dropped"].values()) == len(rejected)
    assert report["samples"]["cut"] == len(samples) + len(rejected)
    assert {sample["meta"]["author"] for sample in samples} == {"reference"}
    assert "60 trajectories replayed" in till.cli("replay", tmp_path).stdout
    assert "language:zh" in till.cli("report", tmp_path, "--coverage").stdout
    assert samples[0]["meta"]["trajectory"] in till.cli("show", tmp_path, samples[0]["id"]).stdout
    assert "No trajectory has the mode typo" in till.cli("show", tmp_path, "--mode=typo").stderr


def test_samples_depend_on_the_seed_alone(run, tmp_path, needs_docker):
    def samples(name, **options):
        run(SHOP, out=tmp_path / name, **{"tasks": 25} | options)
        return (tmp_path / name / "samples.jsonl").read_bytes()

    expected = samples("one", concurrency=1)
    assert samples("many", concurrency=16, sandbox="docker") == expected
    assert samples("grown", tasks=7) != expected
    assert samples("grown") == expected
    assert samples("other", seed=1) != expected


def test_a_small_scenario_stops_at_its_distinct_tasks(run, tmp_path):
    report = run(till.write(tmp_path / "s", till.varied(till.STATUS_TASK)), tasks=50)
    assert report.episodes.total == 3
    assert "The scenarios gave 3 distinct tasks, not 50." in report.notes


def test_resuming_with_a_changed_scenario_or_seed_is_refused(run, tmp_path):
    path = till.write(tmp_path / "s")
    run(path)
    with pytest.raises(BadInput, match=r"the seed \(was 0, is 1\)"):
        run(path, seed=1)
    (path.parent / "till.py").write_text((path.parent / "till.py").read_text() + "# edited\n")
    with pytest.raises(BadInput, match="the Python files of till"):
        run(path)


def test_a_run_that_stored_a_key_resumes_and_forgets_it(run, stub, tmp_path):
    path, model = till.write(tmp_path / "scenarios"), stub.endpoint(extra={"api_key": "hush"})
    run(path, model=model)
    with Run.open(tmp_path / "run", write=True) as stored:
        identity = stored.setting("identity")
        identity["the model"]["extra"]["api_key"] = "hush"
        stored.set_setting("identity", identity)
    assert run(path, model=model).episodes.total == 1
    with Run.open(tmp_path / "run") as stored:
        assert "hush" not in str(stored.setting("identity"))


def test_replay_shows_the_result_that_differs(run, tmp_path):
    path = till.write(tmp_path / "s")
    folder = run(path).run
    assert replay(folder, sandbox="local") == (1, {})
    toolkit = path.parent / "till.py"
    toolkit.write_text(toolkit.read_text().replace("balance - ?", "balance - 2 * ?"))
    done = till.cli("replay", folder, "--sandbox=local")
    assert done.returncode == 1
    assert "-orders 4107: balance 17.0 -> 7.0" in done.stdout
    assert "+orders 4107: balance 17.0 -> -3.0" in done.stdout


@pytest.mark.parametrize(
    ("task", "problem"),
    [
        (
            {"slots": till.REFUND_TASK["slots"] | {"amount": {"choices": [21.1]}}},
            r"till.yaml:\d+: tasks.job.solution\[2\]: refund.*more than the balance",
        ),
        ({"say": "Refund {{ amount }}."}, r"solution\[0\]: unsolvable: .* order_id=4107"),
        ({"solution": [till.LOOK, till.REFUND, {"reply": "{{ amount }}"}]}, "own check confirm"),
        ({"solution": [till.LOOK, {"reply": "Hm."}], "expect": {}}, "any reply would pass"),
        ({"solution": [till.LOOK, {"reply": "{{ found.colour }}"}]}, r"solution\[1\]: .*colour"),
    ],
)
@pytest.mark.parametrize("with_model", [False, True])
def test_a_solution_that_does_not_work_is_named(run, stub, tmp_path, task, problem, with_model):
    model = stub.endpoint() if with_model else None
    report = run(till.write(tmp_path / "s", till.REFUND_TASK | task), model=model)
    with pytest.raises(BadInput, match=problem):
        require_sound(report)
    assert (report.episodes.errored, report.samples.cut, stub.requests) == (1, 0, [])


def test_without_isolation_only_the_reference_agent_runs(run, stub, tmp_path, monkeypatch):
    for backend in (DockerBackend, LocalBackend):
        monkeypatch.setattr(backend, "problem", lambda _: "Not here.")
    path = till.write(tmp_path / "s")
    with pytest.raises(InfrastructureError, match="never run unisolated"):
        run(path, sandbox=None, model=stub.endpoint())
    report = run(path, sandbox=None)
    assert (report.sandbox, report.episodes.passed) == ("none", 1)


def test_with_no_engine_the_local_sandbox_is_used(run, tmp_path, monkeypatch):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/absent.sock")
    assert run(till.write(tmp_path / "s"), sandbox=None).sandbox == "local"


def test_a_stopped_container_errors_the_episode_unseen(run, stub, tmp_path, needs_docker):
    healthy = in_turn(call("list_orders"), call("get_order", order_id="4107"), say("Shipped."))

    def answer(body):
        if len(stub.requests) == 2:
            kill_our_containers()
        return healthy(body)

    stub.answer, path = answer, till.write(tmp_path / "s", till.STATUS_TASK)
    report = run(path, model=stub.endpoint(), sandbox="docker", rollouts=2, concurrency=1)
    lost, next_one = till.trajectories(report.run)
    assert (lost.outcome, lost.stop_reason, lost.turns[-1].role) == (
        "errored",
        "sandbox_lost",
        "assistant",
    )
    assert next_one.outcome == "passed"
    assert containers(os.getpid()) == []


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupt_keeps_what_finished_and_no_container(
    tmp_path, stub, needs_docker, signal_number
):
    healthy, released = (
        in_turn(call("get_order", order_id="4107"), say("Shipped.")),
        threading.Event(),
    )
    stub.answer = lambda body: (
        (len(stub.requests) > 6 and released.wait(90) and None) or healthy(body)
    )
    path = till.write(tmp_path / "s", till.STATUS_TASK)
    arguments = [
        "simulate",
        path,
        "--model=stub",
        f"--base-url={stub.url}",
        "--rollouts=5",
        "--fixed",
    ]
    arguments += ["--concurrency=1", f"--out={tmp_path}/run"]
    process = subprocess.Popen(
        [sys.executable, "-m", "agentsynth", *arguments],
        stderr=subprocess.PIPE,
        # A shell starts its background jobs with SIGINT ignored, and children inherit that.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    wait_until(lambda: len(stub.requests) > 6)
    assert containers(process.pid)
    process.send_signal(signal_number)
    message = process.communicate(timeout=60)[1].decode()
    if signal_number == signal.SIGINT:
        assert process.returncode == 130 and containers(process.pid) == []
        assert "same command to resume" in message and "Traceback" not in message
    wait_until(lambda: not containers(process.pid))
    assert len(till.trajectories(tmp_path / "run")) == 3
    released.set()
    assert till.cli(*arguments).returncode == 0
    assert [each.outcome for each in till.trajectories(tmp_path / "run")] == ["passed"] * 5
    assert len(stub.requests) == 11


def test_a_container_that_was_never_started_is_swept(run, tmp_path, needs_docker):
    path = till.write(tmp_path / "s")
    run(path, sandbox="docker")
    dead = subprocess.Popen(["true"])
    dead.wait()
    client = docker.from_env()
    labels = {LABEL: f"{os.uname().nodename}/{dead.pid}/0"}
    image = client.images.list("agentsynth-python")[0]
    client.api.create_container(image.id, ["true"], labels=labels)
    run(path, sandbox="docker")
    assert containers(dead.pid) == []


def test_an_evaluation_item_removes_its_trajectory(tmp_path, needs_local):
    request = "Could you tell me whether order {{ order }} has left your warehouse yet or not?"
    path = till.write(tmp_path / "s", till.varied(till.STATUS_TASK) | {"say": request})
    (tmp_path / "eval.txt").write_text(request.replace("{{ order }}", "4108") + "\n")
    arguments = ["simulate", path, "--sandbox=local", f"--out={tmp_path}/run"]
    for extra in (["--against", tmp_path / "eval.txt"], []):  # a resumed run remembers it
        assert till.cli(*arguments, *extra).returncode == 0
        assert "4108" not in (tmp_path / "run/samples.jsonl").read_text()
        assert "decontaminate" in (tmp_path / "run/rejected.jsonl").read_text()


def test_terminal_escapes_from_a_model_are_shown_as_text(episode, tmp_path):
    episode(say("\x1b[2J[bold]hi[/nope]"), task=till.STATUS_TASK)
    assert r"\x1b[2J[bold]hi[/nope]" in till.cli("show", tmp_path / "run").stdout


@pytest.mark.skipif(not shutil.which("git"), reason="the shell sandbox needs git")
def test_doctor_tries_the_sandboxes_and_the_model(stub, needs_docker, needs_local):
    stub.answer = in_turn(say("<tool_call>{}</tool_call>"))
    done = till.cli("doctor", "--model=stub", f"--base-url={stub.url}")
    assert done.returncode == 3 and "--tool-call-parser" in done.stdout
    assert "ok  docker sandbox: Python" in done.stdout and "ok  local sandbox" in done.stdout


def test_a_scenario_whose_program_the_host_lacks_is_left_out(run, tmp_path):
    till.write(tmp_path / "s/a", name="kept")
    till.write(tmp_path / "s/b", name="left_out", sandbox={"programs": "no-such-program"})
    assert list(run(tmp_path / "s", tasks=5).scenarios) == ["kept"]


@pytest.mark.anyio
async def test_simulate_works_inside_a_running_event_loop(run, tmp_path):
    assert run(till.write(tmp_path / "s")).episodes.passed == 1
