"""Adaptive rollouts, teachers, hints, and branches from failures."""

import itertools
import json

import pytest

from agentsynth.errors import BadInput
from agentsynth.gate import GateSettings
from agentsynth.simulate import simulate
from agentsynth.simulate.sampling import Sampling
from tests import till
from tests.stub_server import call, in_turn, say

LOOK, CONFIRM = call("get_order", order_id="4107"), say("Shall I refund $10?")
REFUND, DONE = call("refund", order_id="4107", amount=10), say("I've refunded $10.")
RIGHT, HASTY = in_turn(LOOK, CONFIRM, REFUND, DONE), in_turn(LOOK, REFUND, DONE)


@pytest.fixture
def sampled(run, stub, tmp_path):
    def sampled(answer, scenario=None, **options):
        stub.answer = answer
        path = till.write(tmp_path / "s", **scenario or {})
        report = run(path, model=stub.endpoint(), concurrency=1, **options)
        return report, till.trajectories(report.run)

    return sampled


def by_episode(*agents):
    """Each new conversation is played by the next agent; the last one stays."""
    remaining, current = itertools.chain(agents, itertools.repeat(agents[-1])), []

    def answer(body):
        if len(body["messages"]) == 1:
            current.append(next(remaining))
        return current[-1](body)

    return answer


@pytest.mark.parametrize(
    ("agents", "options", "played", "rate"),
    [
        ([RIGHT], {}, 2, 1),
        ([RIGHT], {"fixed": True}, 6, 1),
        ([HASTY], {}, 6, 0),
        ([HASTY, HASTY, RIGHT], {}, 4, 0),
        ([RIGHT, HASTY], {}, 12, 0.5),
    ],
)
def test_a_task_stops_at_its_quota_and_rates_use_the_first_batch(
    sampled, agents, options, played, rate
):
    report, _ = sampled(by_episode(*agents), rollouts=6, **options)
    assert (report.episodes.total, report.pass_hat_k["1"]) == (played, rate)
    assert report.scenarios["till"].pass_rate == rate
    assert report.never_passed == (agents == [HASTY])


def test_four_rollouts_all_run_unless_a_quota_is_set():
    assert (Sampling(rollouts=4).first_batch, Sampling(rollouts=4, keep=1).first_batch) == (4, 2)


def test_identical_rollouts_are_pointed_out(run, stub, tmp_path):
    stub.answer = in_turn(say("No."))
    path = till.write(tmp_path / "s", till.varied(till.STATUS_TASK))
    report = run(path, model=stub.endpoint(), tasks=3, rollouts=2)
    assert any("Raise --temperature" in note for note in report.notes)


def dpo_pairs(tmp_path):
    done = till.cli("export", tmp_path / "run", "--format=trl-dpo", f"--out={tmp_path}/pairs.jsonl")
    assert done.returncode == 0, done.stderr
    return till.rows(tmp_path / "pairs.jsonl")


TIMEOUT = {"modes": ["timeout_before_commit"]}


@pytest.mark.parametrize(
    ("answers", "scenario", "turn", "chosen"),
    [
        ([LOOK, REFUND, DONE], None, 3, "Shall I refund $10 on order 4107?"),
        ([call("list_orders"), LOOK, CONFIRM, DONE], None, 7, "refund"),
        ([LOOK, CONFIRM, call("refund", order_id="4107", amount=1), DONE], None, 5, "refund"),
        ([LOOK, LOOK, CONFIRM, REFUND, REFUND, DONE], TIMEOUT, 9, "get_order"),
        ([LOOK], None, 3, "Shall I refund $10 on order 4107?"),
    ],
)
def test_a_failure_is_branched_at_its_deciding_turn(
    sampled, tmp_path, answers, scenario, turn, chosen
):
    report, (failed, branch) = sampled(in_turn(*answers), scenario, pairs=True)
    assert (branch.parent, branch.branch_turn, branch.outcome) == (failed.id, turn, "passed")
    assert branch.messages(turn) == failed.messages(turn)
    assert report.pass_hat_k == {"1": 0}
    samples = till.rows(tmp_path / "run/samples.jsonl")
    assert {each["meta"]["author"] for each in samples} == {"reference"}
    (pair,) = dpo_pairs(tmp_path)
    assert chosen in json.dumps(pair["chosen"]) and pair["chosen"] != pair["rejected"]
    assert len(pair["prompt"]) == turn


def test_the_model_writes_the_chosen_side_when_it_can(sampled, stub):
    _, (_, branch) = sampled(
        lambda body: (HASTY if len(stub.requests) <= 3 else RIGHT)(body), pairs=True
    )
    assert (branch.turns[3].author, branch.turns[3].content) == ("stub", "Shall I refund $10?")


def test_a_trajectory_that_replays_differently_is_never_branched(run, stub, tmp_path):
    stub.answer, path = HASTY, till.write(tmp_path / "s")
    toolkit = path.parent / "till.py"
    toolkit.write_text(
        toolkit.read_text().replace("return row", "return {**row, 't': time.monotonic()}")
    )
    assert run(path, model=stub.endpoint(), pairs=True).episodes.total == 1


def test_a_teacher_writes_the_samples_and_the_model_sets_the_rates(sampled, stub, tmp_path):
    teacher = stub.endpoint(model="teacher")
    report, played = sampled(
        lambda body: (RIGHT if body["model"] == "teacher" else HASTY)(body), teacher=teacher
    )
    assert [each.sampled_for for each in played] == ["first_batch", "branch", "teacher"]
    assert report.pass_hat_k == {"1": 0}
    assert {each["meta"]["author"] for each in till.rows(tmp_path / "run/samples.jsonl")} == {
        "teacher"
    }
    assert len(dpo_pairs(tmp_path)) == 1


@pytest.mark.parametrize(
    ("words", "kept"), [("Shall I refund $10?", 4), ("As the hint says: shall I refund $10?", 1)]
)
def test_a_hint_never_reaches_the_data(sampled, tmp_path, words, kept):
    hinted = in_turn(LOOK, say(words, reasoning="The note says to confirm."), REFUND, DONE)
    report, played = sampled(
        lambda body: (hinted if "Hint" in str(body["messages"][0]) else HASTY)(body), hints=True
    )
    assert [(each.sampled_for, each.outcome) for each in played] == [
        ("first_batch", "failed"),
        ("hint", "passed"),
    ]
    data = (tmp_path / "run/samples.jsonl").read_text().lower()
    assert report.samples.kept == kept and "the hint" not in data and "the note" not in data
    assert "good order" not in data


def test_pinned_cases_are_the_only_tasks_and_held_out_ones_give_no_samples(run, tmp_path):
    cases = [
        {"task": "job", "seed": 1, "slots": {"amount": 11}, "lineage": {"from": "a test"}},
        {"task": "job", "seed": 2, "modes": "rate_limit", "split": "held_out"},
    ]
    path = till.write(
        tmp_path / "s", till.varied(till.REFUND_TASK), modes=["rate_limit"], cases=cases
    )
    report = run(path, tasks=None)
    first, second = till.trajectories(report.run)
    assert "$11" in first.turns[0].content and second.modes == ("rate_limit",)
    assert {each["meta"]["trajectory"] for each in till.rows(tmp_path / "run/samples.jsonl")} == {
        first.id
    }


def test_keep_caps_what_a_task_gives(sampled):
    other = in_turn(call("list_orders"), LOOK, CONFIRM, REFUND, DONE)
    report, _ = sampled(by_episode(RIGHT, other), rollouts=4, keep=1)
    assert (report.episodes.passed, report.samples.kept) == (2, 4)


def test_where_no_check_can_grade_the_judge_keeps_the_best_rollout(stub, tmp_path, needs_local):
    task = {"say": "Write a haiku.", "solution": [{"reply": "Rain."}], "expect": {"judged": True}}
    path, poems = (
        till.write(tmp_path / "s", task),
        iter(["Fine mist.", "Great moon.", "Poor frog."]),
    )

    def answer(body):
        if body["model"] == "stub":
            return say(next(poems))
        score = next(
            n for word, n in (("Great moon", 5), ("Fine mist", 4), ("", 1)) if word in str(body)
        )
        return say(json.dumps({"reason": "", "score": score}))

    stub.answer = answer
    options = {"model": stub.endpoint(), "rollouts": 3, "sandbox": "local", "out": tmp_path / "run"}
    with pytest.raises(BadInput, match="needs a judge"):
        simulate(path, **options)
    gate = GateSettings(judge={"model": "judge", "base_url": stub.url})
    report = simulate(path, gate=gate, tasks=1, **options)
    assert report.episodes.unverified == 3
    assert report.samples.reasons["judge"] == {"not_the_best": 1, "low_score": 1}
    (sample,) = till.rows(tmp_path / "run/samples.jsonl")
    assert (sample["completion"][0]["content"], sample["meta"]["outcome"]) == (
        "Great moon.",
        "unverified",
    )
