import json

import pytest

from agentsynth.errors import BadInput
from agentsynth.export import Options, export
from agentsynth.export.mistakes import find_mistakes
from agentsynth.records import UNPARSED, Check
from tests.export.runs import call, fill, rows, say, trajectory, user

ASK = user("Refund my kettle.")
LOOK, PAY, OVERPAY = (
    call("get_order", {"item": "kettle"}),
    call("refund", {"amount": 10}),
    call("refund", {"amount": 100}),
)
PASSED = trajectory("passed", [ASK, *LOOK, *PAY, say("All set.")], task="t")


def failed(*turns, name="failed", outcome="failed", **fields):
    return trajectory(name, list(turns), outcome, task="t", **fields)


@pytest.mark.parametrize(
    ("other", "found"),
    [
        (failed(ASK, *LOOK, *OVERPAY, say("All set."), blame=3), [(3, "check")]),
        (failed(ASK, *LOOK, *OVERPAY, say("All set."), blame=4), [(3, "check")]),
        (failed(ASK, *LOOK, *OVERPAY, say("All set.")), [(3, "stray_call")]),
        (failed(ASK, *LOOK, say("I cannot.")), [(3, "last_difference")]),
        (failed(ASK, *LOOK, *OVERPAY, blame=3, outcome="errored"), []),
        (failed(ASK, *LOOK, *OVERPAY, blame=3, split="held_out"), []),
        # Another wording, a right call made early, or an extra look-up may be harmless.
        (failed(ASK, say("Sure?"), user("Yes."), *OVERPAY), []),
        (failed(ASK, *PAY, *OVERPAY), []),
        (failed(ASK, *call("get_order", {"item": "mug"}), *OVERPAY), []),
        # The user, a tool or the system text differed first.
        (failed(user("Kettle. Refund."), *OVERPAY), []),
        (failed(ASK, *call("get_order", {"item": "kettle"}, "unpaid"), *OVERPAY), []),
        (failed(ASK, *LOOK, *OVERPAY, system="Be generous."), []),
        # The turn at fault is not in the log.
        (failed(ASK, say("Sure?"), user("Yes."), stop_reason="context_overflow"), []),
    ],
)
def test_which_turn_is_known_to_be_wrong(run, other, found):
    mistakes = find_mistakes(fill(run, [PASSED, other]))
    assert [(mistake.turn, mistake.grounds) for mistake in mistakes] == found


def test_the_earliest_failed_check_decides(run):
    wrong = failed(ASK, *LOOK, *OVERPAY, say("All set."))
    wrong.checks = tuple(
        Check(name="rule", passed=passed, turn=turn)
        for passed, turn in [(False, None), (False, 5), (True, 1), (False, 3)]
    )
    assert [mistake.turn for mistake in find_mistakes(fill(run, [wrong]))] == [3]


def exported(run, tmp_path, format, *trajectories, **settings):
    fill(run, [PASSED, *trajectories], **settings)
    summary = export(run, tmp_path / "out.jsonl", Options(format))
    return rows(tmp_path / "out.jsonl"), summary


GOOD_PAIR = failed(ASK, *LOOK, *OVERPAY, blame=3, name="overpaid")


def test_a_pair_shares_its_prefix_whatever_the_call_ids(run, tmp_path):
    wrong = GOOD_PAIR.model_copy(deep=True)
    wrong.turns[1].calls[0].id = wrong.turns[2].call_id = "random"
    again = wrong.model_copy(update={"id": "again"})
    summary = export(fill(run, [PASSED, wrong, again]), tmp_path / "out", Options("trl-dpo"))
    (row,) = rows(summary.files["train"])
    assert [
        [json.loads(text) for text in row[key]] for key in ("prompt", "chosen", "rejected")
    ] == [
        PASSED.messages(3),
        [PAY[0].message()],
        [OVERPAY[0].message()],
    ]


@pytest.mark.parametrize(
    ("other", "reason"),
    [
        (failed(ASK, *LOOK, *PAY, blame=3), "also_a_kept_turn"),
        (
            failed(ASK, *call("get_order", {"item": "kettle"}, reasoning="Hm."), blame=1),
            "also_a_kept_turn",
        ),
        (failed(user("Other."), *OVERPAY, blame=1), "no_right_turn_to_compare"),
        (failed(ASK, *call("refund", {UNPARSED: "{"}), blame=1), "malformed_call"),
        (failed(ASK, say(""), blame=1), "empty"),
        (failed(ASK, say("The key is AKIA" + "A" * 16), blame=1), "secret"),
    ],
)
def test_unsound_pairs_are_left_out(run, tmp_path, other, reason):
    data, summary = exported(run, tmp_path, "trl-dpo", GOOD_PAIR, other)
    assert (len(data), summary.left_out) == (1, {reason: 1})


def test_a_turn_that_the_gate_dropped_is_never_chosen(run, tmp_path):
    lucky = trajectory("lucky", [user("Other."), *call("refund", {}, "Error: no", error=True)])
    wrong = failed(user("Other."), *OVERPAY, blame=1)
    _, summary = exported(run, tmp_path, "trl-dpo", GOOD_PAIR, lucky, wrong)
    assert summary.left_out == {"no_right_turn_to_compare": 1}


def test_only_the_deciding_turn_is_a_kto_negative(run, tmp_path):
    wrong = failed(user("Other."), *LOOK, *OVERPAY, say("All set."), blame=3)
    data, _ = exported(run, tmp_path, "trl-kto", wrong)
    assert [(row["meta"]["id"], row["label"]) for row in data] == [
        ("passed:1", True),
        ("passed:3", True),
        ("passed:5", True),
        ("failed:3", False),
    ]


def test_a_negative_cannot_carry_an_evaluation_item_past_the_gate(run, tmp_path):
    item = "How many blue kettles were sold in the northern shop last March?"
    (tmp_path / "eval.txt").write_text(item)
    data, summary = exported(
        run,
        tmp_path,
        "trl-kto",
        GOOD_PAIR,
        failed(user(item), say("Nine."), blame=1),
        against=[tmp_path / "eval.txt"],
        skip=["rules", "dedup", "semantic", "balance"],
        decontaminate={"embeddings": False},
    )
    assert [row["meta"]["id"] for row in data if not row["label"]] == ["overpaid:3"]
    assert summary.left_out == {"not_decontaminated": 1}


def test_a_run_without_mistakes_says_how_to_get_some(run, tmp_path):
    with pytest.raises(BadInput, match="--rollouts"):
        exported(run, tmp_path, "trl-dpo")
