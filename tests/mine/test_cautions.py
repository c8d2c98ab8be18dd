"""Mining keeps evaluation out of its training cases, and says what it cannot vouch for."""

import re
from pathlib import Path

import pytest

from agentsynth.gate import GateSettings, gate_logs
from agentsynth.mine import mine
from agentsynth.scenario import load_scenarios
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


def trained_on(folder, run):
    played = till.trajectories(run(folder, tasks=None, out=folder.with_suffix(".run")).run)
    return [each for each in played if each.split == "train"]


def test_held_out_cases_that_the_run_did_not_play(failed, run, tmp_path):
    ten = {"sql": "SELECT id AS \"order\" FROM orders WHERE id LIKE '500_'"}
    cases = [CASES[bool(n)] | {"slots": {"order": f"500{n}"}} for n in range(9)]
    tasks = {"status": desk.TASKS["status"] | {"draw": ten}}
    path = desk.write(tmp_path / "s", cases=cases, tasks=tasks, failure_modes={})
    notes(failed(path, tasks=1), tmp_path / "out")
    said = " ".join(each.turns[0].content for each in trained_on(tmp_path / "out", run))
    assert set(re.findall(r"500\d", said)) == {"5000", "5009"}


def test_a_task_with_only_held_out_cases_gets_no_training_variant(run, weak_model, tmp_path):
    tasks = dict.fromkeys(("status", "exam"), desk.TASKS["status"])
    cases = [{"task": "exam", "seed": 0, "split": "held_out"}] + [
        {"task": "status", "seed": n, "language": "zh", "modes": ["transient_error"] * (n % 2)}
        for n in range(16)
    ]
    modes = {"transient_error": None}
    path = desk.write(tmp_path / "s", cases=cases, tasks=tasks, failure_modes=modes)
    folder = run(path, tasks=None, model=weak_model.endpoint()).run
    mine(folder, out=tmp_path / "out", variants=24, sandbox="local")
    mined = {(case.task, case.split) for case in desk.cases(tmp_path / "out")}
    assert mined == {("status", "train"), ("status", "held_out"), ("exam", "held_out")}


def test_variants_of_a_models_tasks_still_need_a_sandbox(failed, tmp_path):
    path = desk.write(tmp_path / "s", cases=[CASES[0] | {"lineage": {"generator": "m"}}], **STATUS)
    assert "A model wrote the tasks of till" in notes(failed(path), tmp_path / "out")
    (mined,) = load_scenarios(tmp_path / "out")
    assert not mined.authored


def test_variants_with_a_request_of_a_suite_under_another_name(failed, run, tmp_path):
    path = desk.write(tmp_path / "s", **STATUS)
    folder = failed(path)
    notes(folder, tmp_path / "free")
    families = {each.family for each in trained_on(tmp_path / "free", run)}
    family = min(families - {till.trajectories(folder)[0].family})
    failed(path, held_out=[family.replace("till/", "former/")])
    notes(folder, tmp_path / "out")
    assert family not in {each.family for each in trained_on(tmp_path / "out", run)}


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
