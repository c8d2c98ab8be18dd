"""Budgets stop a run between episodes, and a larger one takes it up again."""

import json
import re

import pytest

from agentsynth.errors import BadInput
from agentsynth.gate import GateSettings
from agentsynth.store import Run
from tests import till
from tests.simulate import rig
from tests.stub_server import call, in_turn, say

STOPPED = "The budget stopped the run"


def used(report):
    usages = report.tokens_by_model.items()
    return {name: each.prompt_tokens + each.completion_tokens for name, each in usages}


def test_a_budget_is_kept_and_a_larger_one_resumes(path, clerk, unbroken, tmp_path):
    report = rig.play(path, clerk.endpoint(), tmp_path, token_budget=1000, concurrency=32)
    spent = len(clerk.requests) * rig.TOKENS_A_REQUEST
    assert 900 < spent <= 1000 and used(report) == {"stub": spent}
    assert f"used {spent} of 1,000 tokens. {STOPPED}" in " ".join(report.notes)
    played = rig.result(tmp_path)["trajectories"]
    assert all(each in unbroken["trajectories"] for each in played)
    assert report.samples.kept == len(till.rows(tmp_path / "samples.jsonl")) > 0

    for same_or_forgotten in (1000, None):
        report = rig.play(path, clerk.endpoint(), tmp_path, token_budget=same_or_forgotten)
        assert used(report) == {"stub": spent} and STOPPED in " ".join(report.notes)

    report = rig.play(path, clerk.endpoint(), tmp_path, token_budget=10**6)
    assert rig.result(tmp_path) == unbroken and STOPPED not in " ".join(report.notes)


def test_every_role_is_charged_at_its_own_prices(path, stub, tmp_path):
    def answer(body):
        others = {
            "student": in_turn(call("list_orders"), say("No.")),
            "judge": in_turn(say("Score: 5")),
        }
        return others.get(body["model"], rig.clerk)(body)

    stub.answer = answer
    dearness = {"student": 1, "teacher": 5, "judge": 2}
    models = {n: stub.endpoint(model=n, prices=(d * 1e3, d * 2e3)) for n, d in dearness.items()}
    gate = GateSettings(skip=["semantic"], judge=models["judge"].model_dump() | {"votes": 1})
    report = rig.play(
        path, models["student"], tmp_path, teacher=models["teacher"], gate=gate, cost_budget=30
    )
    asked = [each["model"] for each in stub.requests]
    assert used(report) == {name: asked.count(name) * rig.TOKENS_A_REQUEST for name in dearness}
    cost = sum(dearness[name] * 0.02 for name in asked)
    assert cost <= 30 and f"used {cost:g} of a cost of 30. {STOPPED}" in " ".join(report.notes)
    assert report.samples.kept and report.samples.dropped["judge"] == 0  # its share was set aside


def test_the_user_model_counts_too(run, stub, tmp_path):
    report = run(till.write(tmp_path / "s"), user_model=stub.endpoint(), token_budget=1000)
    assert used(report) == {"stub": len(stub.requests) * rig.TOKENS_A_REQUEST} != {"stub": 0}


def test_a_resumed_run_does_not_pay_for_its_rewrites_again(run, stub, tmp_path):
    def rewrite(body):
        prompt = body["messages"][0]["content"]
        message = prompt.rpartition("Message: ")[2]
        order, amount = re.search(r"410\d", message)[0], re.search(r"\$[\d.]*\d", message)[0]
        if "JSON" in prompt:
            return say(json.dumps({"order": order, "amount": amount}))
        return say(f"Oi. {message}" if order != "4107" else "Refused, as it drops the values.")

    stub.answer = rewrite
    modes = {"rude": {"rewrite_as": "Make it rude."}}
    path = till.write(tmp_path / "s", till.varied(till.REFUND_TASK), modes=modes)
    unbroken = run(path, generator_model=stub.endpoint(), tasks=8, out=tmp_path / "unbroken")
    run(path, generator_model=stub.endpoint(), tasks=5)
    resumed = run(path, generator_model=stub.endpoint(), tasks=8)
    assert used(resumed) == used(unbroken) and resumed.modes["rude"].passed > 5
    assert till.trajectories(resumed.run) == till.trajectories(unbroken.run)


def test_what_the_judge_could_not_afford_is_held_back(path, stub, tmp_path):
    stub.answer = in_turn(say("Score: 5"))
    judge = stub.endpoint().model_dump() | {"votes": 1, "concurrency": 1}
    options = {"gate": GateSettings(skip=["semantic"], judge=judge), "pairs": None, "rollouts": 1}
    rig.play(path, None, tmp_path, tasks=5, pairs=None, rollouts=1)
    report = rig.play(path, None, tmp_path, tasks=5, token_budget=90, **options)
    assert len(stub.requests) == report.samples.kept == 6
    assert report.samples.reasons["judge"] == {"no_verdict": 14} and STOPPED in " ".join(
        report.notes
    )
    report = rig.play(path, None, tmp_path, tasks=5, token_budget=900, **options)
    assert len(stub.requests) == report.samples.kept == 20


def test_tokens_spent_before_there_was_a_count_are_charged(path, clerk, tmp_path):
    rig.play(path, clerk.endpoint(), tmp_path, tasks=2, pairs=None)
    with Run.open(tmp_path, write=True) as run, run.transaction():
        run.db.execute("DELETE FROM settings WHERE name = 'spent'")
    report = rig.play(path, clerk.endpoint(), tmp_path, token_budget=200, pairs=None)
    assert used(report) == {"stub": 240} and report.episodes.total == 4


def test_a_budget_that_could_not_be_kept_is_refused(path, stub, tmp_path):
    with pytest.raises(BadInput, match="needs the prices of stub"):
        rig.play(path, stub.endpoint(), tmp_path, cost_budget=5)
    with pytest.raises(BadInput, match="above 0, and not nan"):
        rig.play(path, stub.endpoint(), tmp_path, cost_budget=float("nan"))
    stub.answer = in_turn((200, say("Done.")[1] | {"usage": None}))
    with pytest.raises(BadInput, match="reports no token usage"):
        rig.play(path, stub.endpoint(), tmp_path, token_budget=1000)
    assert len(stub.requests) == 1
