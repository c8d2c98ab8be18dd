"""Interruptions, evaluation items, bad input and the command."""

import json
from pathlib import Path

import pytest

from agentsynth.errors import BadInput, InfrastructureError
from agentsynth.sandbox.backends import DockerBackend, LocalBackend
from agentsynth.scenario import load_scenarios
from agentsynth.store import Run
from tests import till
from tests.generate.desk import DESK, FINE, RETURN, Model


def test_nothing_is_paid_for_twice_and_nothing_edited_is_overwritten(grow, stub, plain_desk):
    model = Model(RETURN, FINE)
    with pytest.raises(InfrastructureError):
        grow(lambda body: model(body) if len(stub.requests) < 5 else (500, "down"), plain_desk)
    before = stub.requests[:4]
    stub.requests.clear()

    made = grow(model, plain_desk, proposals=2)

    assert made.counts["accepted"] == 2
    assert not any(request in before for request in stub.requests)
    file, _ = Path(made.scenario), stub.requests.clear()
    written = file.read_text()
    grow(model, plain_desk, proposals=2, concurrency=2)
    assert (stub.requests, file.read_text()) == ([], written)
    with pytest.raises(BadInput, match="another seed"):
        grow(model, plain_desk, seed=1)
    file.write_text(written.replace("please", "kindly"))
    with pytest.raises(BadInput, match="has been edited"):
        grow(model, plain_desk)


def test_evaluation_items_are_never_seeds(grow, stub, plain_desk, tmp_path):
    questions, tasks = tmp_path / "eval.jsonl", tmp_path / "desk" / "eval.yaml"
    questions.write_text('{"question": "Please extend loan L999 by 30 days."}')
    tasks.write_text(plain_desk.read_text() + "name: desk\ncases: [{task: pay, seed: 1}]\n")

    made = grow(Model("nothing"), plain_desk, against=[questions, tasks], proposals=4)

    assert {each.parents for each in made.outcomes} == {("title",)}
    assert "Please extend" not in str(stub.requests)
    assert "like to pay" not in str(stub.requests)
    assert made.notes == [
        "extend in en is no seed: it is worded like eval.jsonl:1.",
        "pay is no seed: it is kept for evaluation.",
    ]


def test_held_out_cases_give_no_seed_and_no_subject(grow, plain_desk):
    text = plain_desk.read_text().replace("FROM loans}", "FROM loans LIMIT 2}")
    held_out = "{task: title, seed: 1, split: held_out, slots: {loan: L100}}"
    plain_desk.write_text(f"{text}cases: [{held_out}, {{task: pay, seed: 1}}]\n")

    made = grow(Model(RETURN), plain_desk, cases=2)

    assert made.notes == ["title is no seed: it is kept for evaluation."]
    assert [case.lineage["parents"] for case in load_scenarios(made.out)[0].spec.cases] == [["pay"]]


def test_no_case_has_the_values_of_a_regression_suites_case(grow, run, plain_desk, tmp_path):
    def values(name, **options):
        made = grow(Model(RETURN), plain_desk, cases=2, out=tmp_path / name, **options)
        played = till.trajectories(run(made.out, tasks=None, out=tmp_path / f"{name}-run").run)
        return [each.family.rpartition("/")[2] for each in played]

    taken = values("free")[0]
    case = {"family": f"desk/title/{taken}", "fingerprint": ""}
    (baseline := tmp_path / "baseline.json").write_text(json.dumps({"version": 1, "cases": [case]}))

    guarded = values("guarded", against=[baseline])
    assert guarded and taken not in guarded


def test_a_models_calls_never_run_unisolated(grow, monkeypatch, stub):
    for backend in (DockerBackend, LocalBackend):
        monkeypatch.setattr(backend, "problem", lambda _: "It is not here.")

    with pytest.raises(InfrastructureError, match="never run unisolated"):
        grow(Model(RETURN), sandbox=None)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "evolve"}, "Did you mean `evol`"),
        ({"document": "a.md"}, "--document goes with --method backtranslate"),
        ({"method": "backtranslate", "document": "a.md"}, "a.md is not a file"),
        ({"method": "paraphrase", "messages": "a.txt"}, "--messages a.txt is not a file"),
        ({"method": "scenario", "run": DESK}, "is not a run"),
        ({"scenario": DESK / "desk.py"}, "Draft some with --method scenario"),
        ({"scenario": DESK / "dsek.py", "method": "scenario"}, "There is no scenario at"),
        ({"out": DESK}, "holds files that `generate` did not write"),
    ],
)
def test_bad_input_is_refused_before_any_model_is_asked(grow, stub, options, message):
    with pytest.raises(BadInput, match=message):
        grow(Model(RETURN), **options)

    assert not stub.requests


def test_the_command_reports_yields_and_drops(stub, plain_desk, tmp_path, needs_local):
    stub.answer, out = Model("no", RETURN, "no", says_yes=True), tmp_path / "out"
    model = ["--model", "stub", "--base-url", stub.url, "--concurrency", 1, "--sandbox", "local"]
    (questions := tmp_path / "eval.jsonl").write_text('{"question": "What is two and two?"}')
    sizes = ["--proposals", 2, "--cases", 1, "--against", questions]

    done = till.cli(
        "generate", plain_desk, "--method", "self-instruct", *model, *sizes, "--out", out
    )

    assert done.returncode == 0, done.stderr
    shown = " ".join(done.stdout.split())
    assert "accepted 0 (0%) 1 (50%)" in shown
    assert "1 dropped as unreadable" in shown
    assert shown.endswith(f"agentsynth simulate {out} --against {questions}")
    assert "The judge passed a spoilt copy of 1 of 1" in shown
    assert [row["reason"] for row in till.rows(out / "proposals.jsonl")] == ["", "unreadable"]


def test_resuming_cannot_forget_an_evaluation_set(grow, tmp_path):
    questions = tmp_path / "eval.jsonl"
    questions.write_text('{"question": "Please extend loan L999 by 30 days."}')
    written = Path(grow(Model(RETURN), against=[questions]).scenario).read_text()

    with pytest.raises(BadInput, match=r"generated with --against eval\.jsonl"):
        grow(Model(RETURN))

    assert Path(grow(Model(RETURN), against=[questions]).scenario).read_text() == written


def test_no_case_is_about_what_a_held_out_follow_up_asks(grow, run, plain_desk, tmp_path):
    text = plain_desk.read_text().replace("FROM loans}", "FROM loans LIMIT 4}")
    cases = "{task: title, seed: 1, split: held_out, modes: [ellipsis]}, {task: pay, seed: 1}"
    plain_desk.write_text(f"{text}failure_modes: {{ellipsis: {{slot: loan}}}}\ncases: [{cases}]\n")

    def loans(scenarios, split):
        with Run.open(Path(run(scenarios, tasks=None, out=tmp_path / split).run)) as played:
            tasks = [played.task(each) for each in played.task_positions()]
        return {each.slots["loan"] for t in tasks if t.split == split for each in t.requests}

    held_out = loans(plain_desk, "held_out")
    trained_on = loans(grow(Model(RETURN), cases=4).out, "train")
    assert len(held_out) == 2 and trained_on and trained_on.isdisjoint(held_out)


def test_a_first_draft_needs_a_tool(grow, tmp_path):
    (toolkit := tmp_path / "empty.py").write_text("LIMIT = 3\n")

    with pytest.raises(BadInput, match="has no tool to write a task for"):
        grow(Model(RETURN), toolkit, method="scenario")
