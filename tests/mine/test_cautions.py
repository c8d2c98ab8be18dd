"""What mining says where its training cases may not be fit to train on."""

from pathlib import Path

import pytest

from agentsynth.gate import GateSettings, gate_logs
from agentsynth.mine import mine
from tests import till
from tests.mine import desk
from tests.stub_server import say

STATUS = {"tasks": {"status": desk.TASKS["status"]}, "failure_modes": {}}
CASES = [{"task": "status", "seed": n, "split": "held_out" if n else "train"} for n in range(3)]


@pytest.fixture
def failed(run, stub):
    stub.answer = lambda _: say("No.")
    return lambda scenarios, **options: run(scenarios, model=stub.endpoint(), **options).run


def notes(folder, out):
    return " ".join(mine(folder, out=out, variants=4, sandbox="local").notes)


def test_held_out_cases_that_the_run_did_not_play(failed, tmp_path):
    path = desk.write(tmp_path / "s", cases=CASES, **STATUS)
    assert "The run lacks 2 held-out cases" in notes(failed(path, tasks=1), tmp_path / "few")
    assert "lacks" not in notes(failed(path, tasks=3), tmp_path / "all")


def test_tasks_that_a_model_wrote(failed, tmp_path):
    path = desk.write(tmp_path / "s", cases=[CASES[0] | {"lineage": {"generator": "m"}}], **STATUS)
    assert "A model wrote the tasks of till" in notes(failed(path), tmp_path / "out")


def test_variants_with_a_request_of_a_suite_under_another_name(failed, run, tmp_path):
    path = desk.write(tmp_path / "s", **STATUS)
    folder = failed(path)
    assert "held-out suite" not in notes(folder, tmp_path / "free")
    played = till.trajectories(run(tmp_path / "free", tasks=None, out=tmp_path / "played").run)
    family = next(
        each.family
        for each in played
        if each.split == "train" and each.family != till.trajectories(folder)[0].family
    )
    failed(path, held_out=[family.replace("till/", "former/")])
    assert "1 training cases have a request of the held-out suite" in notes(
        folder, tmp_path / "out"
    )


def test_the_suggested_command_keeps_the_runs_evaluation_sets_out(failed, tmp_path):
    (questions := tmp_path / "eval.jsonl").write_text('{"question": "What is two and two?"}')
    gate = GateSettings(against=[questions], skip=["semantic"], decontaminate={"embeddings": False})
    folder = failed(desk.write(tmp_path / "s", **STATUS))
    gate_logs([Path(folder)], gate)
    done = till.cli("mine", folder, "--out", tmp_path / "out", "--sandbox=local")
    assert done.stdout.endswith(f"simulate {tmp_path / 'out'} --against {questions}\n"), done.stderr


def test_a_language_that_the_scenario_has_lost_since_the_run(failed, tmp_path):
    folder = failed(desk.write(tmp_path / "s", mix={"language": {"en": 0}}, **STATUS))
    english = desk.TASKS["status"] | {"say": "Where is order {{ order }}?"}
    desk.write(tmp_path / "s", **STATUS | {"tasks": {"status": english}})
    assert "Changed since the run" in notes(folder, tmp_path / "out")
