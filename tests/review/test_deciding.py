import json
import sqlite3
from contextlib import closing

import pytest

from agentsynth.errors import BadInput, CheckFailed
from agentsynth.export import Options, export
from agentsynth.gate import Gate, GateSettings, gate_logs
from agentsynth.store import Run
from agentsynth.store.gatings import latest_gating
from agentsynth.store.ledger import Decision, Ledger
from agentsynth.store.reviews import latest_reviews, samples_behind
from tests.export.runs import fill, rows, say, trajectory, user

SETTINGS = GateSettings(skip=["rules", "semantic", "balance"], against=[])


def verdicts(run):
    return {sample: review.accepted for sample, review in latest_reviews(run).items()}


def samples(folder):
    return {row["id"] for row in rows(folder / "samples.jsonl")}


def exported(run, name):
    """The text of the rows, and the summary."""
    summary = export(run, run.folder.parent / f"{name}.jsonl", Options(format=name))
    return summary.files["train"].read_text(), summary


@pytest.mark.anyio
async def test_keys_decide_and_undo_appends(gated, review):
    async with review(gated.folder) as me:
        await me.press("enter", "a")
        assert verdicts(gated) == {"right:1": True, "right:3": True, "right:5": True}
        assert "Only an assistant turn" in await me.press("k", "enter", "j", "r")
        await me.press("G", "r")
        await me.enter("n", "too curt")
        shown = await me.enter("t", "tone")
        assert "never exported" in shown and "#tone" in shown and "note: too curt" in shown
        assert latest_reviews(gated)["right:5"].reason == "too curt"
        assert "(✗) passed shop/refund transient_error 2/3 #tone" in await me.press("escape")
        assert "samples.jsonl holds 1 rejected turn" in await me.press("escape")
    async with review(gated.folder) as me:
        assert "Undid: rejected turn 5 of right" in await me.press("enter", "u", "u", "u")
        assert verdicts(gated)["right:5"]
        assert "nothing to undo" in await me.press("u", "u")
        assert "takes no verdict" in await me.press("G", "a")
    with closing(sqlite3.connect(gated.folder / "reviews.db")) as db:
        kinds = [kind for (kind,) in db.execute("SELECT kind FROM decisions")]
    assert kinds == ["accept", "reject", "note", "tag", *["undo"] * 4]


@pytest.mark.anyio
async def test_a_decision_is_saved_while_a_gating_holds_the_run(gated, review):
    gated.db.execute("BEGIN IMMEDIATE")
    async with review(gated.folder) as me:
        assert "Rejected right" in await me.press("enter", "enter", "R")
        assert "failed shop/refund wrong" in me.screen
        assert Ledger(gated.folder).marks("right").rejects()


@pytest.mark.anyio
async def test_a_decision_that_cannot_be_saved_says_so(gated, review):
    async with review(gated.folder) as me:
        await me.press("enter")
        (gated.folder / "reviews.db").mkdir()
        shown = await me.press("r")
        assert "Not saved." in shown and "✗" not in shown


@pytest.mark.anyio
async def test_rejecting_a_copy_rejects_its_original_until_undone(gated, review):
    async with review(gated.folder) as me:
        await me.open("copy")
        assert "identical samples elsewhere (1)" in await me.press("G", "r")
        assert "Until five." not in exported(gated, "trl")[0]
        await me.press("u")
        assert "Until five." in exported(gated, "trl")[0]


@pytest.mark.anyio
async def test_the_queue_opens_at_the_turn_that_the_gate_asks_about(gated, review):
    async with review(gated.folder) as me:
        await me.enter("slash", "is:queued")
        assert "the gate asks for a verdict: spot check" in await me.press("enter")
        await me.press("a")
        assert verdicts(gated) == {"right:1": True}


def test_accepting_the_whole_leaves_a_rejected_turn_rejected(gated):
    ledger = Ledger(gated.folder)
    ledger.add(Decision("hours", 1, "reject"), Decision("hours", None, "accept"))
    assert verdicts(gated) == {"hours:1": False, "hours:3": True}
    ledger.add(Decision("hours", 3, "accept"), Decision("hours", None, "reject"))
    assert verdicts(gated) == {"hours:1": False, "hours:3": False}


@pytest.mark.parametrize("name", ["trl", "trl-kto", "openai", "llama-factory", "ms-swift", "atif"])
def test_no_format_exports_a_rejected_turn(gated, name):
    assert "All set." in exported(gated, name)[0]
    Ledger(gated.folder).add(Decision("right", 5, "reject"))
    text, summary = exported(gated, name)
    assert "All set." not in text and summary.left_out["rejected_in_review"] == 1


@pytest.mark.parametrize("side", ["right", "wrong"])
def test_a_pair_needs_both_of_its_sides(gated, side):
    assert exported(gated, "trl-dpo")[1].rows["train"] == 1
    Ledger(gated.folder).add(Decision(side, 3, "reject"))
    with pytest.raises(BadInput, match="no training rows"):
        exported(gated, "trl-dpo")


def test_a_rejection_survives_gating_and_no_copy_takes_its_place(gated):
    ledger = Ledger(gated.folder)
    ledger.add(Decision("hours", 3, "reject"))
    Gate(SETTINGS).run(gated)
    assert {"hours:3", "copy:3"} & samples(gated.folder) == set()
    assert samples_behind(gated, latest_gating(gated)) is None
    ledger.undo()
    assert "lacks 1 restored turn" in samples_behind(gated, latest_gating(gated))


def test_a_copy_of_a_run_keeps_its_decisions(tmp_path):
    with Run.open(tmp_path / "run", create=True) as run:
        fill(run, [trajectory("a", [user("Hi"), say("Yes?"), user("Bye"), say("Bye.")])])
    Ledger(run.folder).add(Decision("a", 3, "reject"))
    assert samples(gate_logs([run.folder], SETTINGS, out=tmp_path / "copy")) == {"a:1"}


def test_answers_in_the_queue_govern_export_and_never_overturn_a_rejection(gated):
    answers = [{"id": "right:5", "accept": True}, {"id": "hours:3", "accept": False}]
    (gated.folder / "review.jsonl").write_text("".join(json.dumps(a) + "\n" for a in answers))
    Ledger(gated.folder).add(Decision("right", 5, "reject"))
    text, _ = exported(gated, "trl")
    assert "All set." not in text and "Until five." not in text


def test_a_failing_spot_check_stops_the_export(tmp_path):
    with Run.open(tmp_path / "run", create=True) as run:
        fill(run, [trajectory(f"t{n}", [user(f"{n}?"), say(f"{n}.")]) for n in range(20)])
        ledger = Ledger(run.folder)
        ledger.add(*(Decision(f"t{n}", None, "reject" if n < 2 else "accept") for n in range(20)))
        assert exported(run, "trl")[1].exported == 18
        ledger.add(Decision("t2", None, "reject"))
        with pytest.raises(CheckFailed, match="3 of 20 samples failed the spot check"):
            exported(run, "trl")
