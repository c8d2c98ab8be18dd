"""A model's message is a sample only if its task accounts for all that it says."""

import json

import pytest

from agentsynth.export import Options, export
from agentsynth.gate import GateSettings, gate_logs
from agentsynth.text.figures import figures
from agentsynth.text.vocabulary import strange_words
from tests import till
from tests.stub_server import call, say

START = [
    call("list_orders"),
    call("get_order", order_id="4107"),
    say("Shall I refund $10 on order 4107?"),
    call("refund", order_id="4107", amount=10),
]
UNFOUNDED = "I've refunded $10. It will be on your Visa card tomorrow."


def held(folder):
    rows = till.rows(folder / "run/rejected.jsonl")
    assert {row["reason"] for row in rows} <= {"unverified_statement"}
    return [row["evidence"].partition(": ")[2] for row in rows]


@pytest.mark.parametrize(
    ("closing", "evidence"),
    [
        ("All set! **$10.00** was refunded on order 4107. Is there anything else I can do?", []),
        ("I have reimbursed you ten dollars. Sorry for the trouble.", []),
        (UNFOUNDED, ["visa, card, tomorrow"]),
        ("I've refunded $10, and I'll keep an eye on it for you.", ["eye, i'll"]),
        ("I've refunded $10. The order is packed.", ["packed"]),  # another order is
        ("I've refunded $10, and it may work.", ["may"]),
        ("I've refunded $10. I could not do it.", ["(it says no, and the solution does not)"]),
        ("I've refunded $10. The other orders are done too.", ["other, too"]),
        (
            "I've refunded $10." + "".join(f" Thank you{'!' * n}" for n in range(30)),
            ["(it is far longer than the solution's message)"],
        ),
        ("I've refunded $10 as of March 4.", ["march 4"]),
        ('I\'ve refunded $10, with the note "all good".', ["all good"]),
    ],
)
def test_what_goes_beyond_the_task_is_held_back(episode, tmp_path, closing, evidence):
    assert episode(*START, say(closing)).outcome == "passed"
    assert held(tmp_path) == evidence


def test_two_figures_in_each_other_s_place(episode, tmp_path):
    reply = {"reply": "The balance went from 17 to 7."}
    task = till.REFUND_TASK | {"solution": [*till.REFUND_TASK["solution"][:-1], reply]}
    episode(
        *START,
        say("Done: 7 is what the balance was, and 17 is it now."),
        task=task | {"expect": {}},
    )
    assert held(tmp_path) == ["7 before 17"]


def test_a_refusal_must_stay_one(episode, tmp_path):
    reply = {"reply": "It is {{ found.status }}, so I can't stop it."}
    task = till.STATUS_TASK | {"solution": [till.LOOK, reply]}
    episode(START[1], say("It is shipped, so I can stop it."), task=task)
    assert held(tmp_path) == ["(the solution says no, and this does not)"]


def test_a_review_a_judge_or_skipping_lets_it_through(episode, stub, tmp_path):
    sample = f"{episode(*START, say(UNFOUNDED)).id}:9"
    run = tmp_path / "run"

    def is_kept(*skip, **settings):
        gate_logs([run], GateSettings(skip=["semantic", *skip], **settings))
        return sample in [row["id"] for row in till.rows(run / "samples.jsonl")]

    assert not is_kept()
    assert "1 of 2 messages to the user" in (run / "report.json").read_text()
    assert is_kept("statements")
    stub.answer = lambda _: say("Fine.\nScore: 5")
    judge = {"model": "judge", "base_url": stub.url}
    assert is_kept(judge=judge)
    assert not is_kept(judge=judge | {"share": 0.5})
    (run / "review.jsonl").write_text(json.dumps({"id": sample, "accept": True}))
    assert "Not exported until you gate again: 1 restored" in " ".join(
        export(run, tmp_path / "data", Options(format="trl")).warnings()
    )
    assert is_kept()


@pytest.mark.parametrize(
    ("text", "strange"),
    [
        ("好的，12美元已经退还给您了，还有其他需要帮忙的吗？", []),
        ("已退款12美元，另外还补发了一个盒子。", ["补发", "盒子"]),
    ],
)
def test_chinese_needs_no_spaces(text, strange):
    job = "帮我退12美元。 refund"
    assert list(strange_words(text, job, job)) == strange


@pytest.mark.parametrize(
    "spellings",
    [
        ["2026-03-10", "March 10th, 2026", "10 Mar", "3月10日"],
        ["15:30", "3:30 pm", "下午3点半"],
        ["1,250.50", "$1250.5"],
    ],
)
def test_a_figure_is_the_same_in_any_spelling(spellings):
    (found,) = {tuple(figure for figure, _ in figures(each)) for each in spellings}
    assert len(found) == 1
