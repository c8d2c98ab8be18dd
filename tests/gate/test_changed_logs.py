"""A rejection outlasts changes to its log, or the commands stop."""

from pathlib import Path

import pytest
from click.testing import CliRunner

from agentsynth.cli import main
from agentsynth.store import Run
from agentsynth.store.ledger import Decision, Ledger
from tests.gate.talk import rows, write_rows

FORGET = "--forget-lost-rejections"
BAD = ["Open on Sunday?", "From nine.", "Until?", "WRONG", "Where?", "Uptown."]
OTHER = ["Any parking?", "Behind the shop."]


def record(texts, **fields):
    roles = ["user", "assistant"] * len(texts)
    return {
        "messages": [{"role": r, "content": t} for r, t in zip(roles, texts, strict=False)]
    } | fields


def edited(index, text):
    return record([text if at == index else each for at, each in enumerate(BAD)])


def gate(*records, flags=()):
    write_rows(Path("log.jsonl"), [*records, record(OTHER)])
    line = ["gate", "log.jsonl", "--skip", "semantic", "--out", "run", *flags]
    return CliRunner().invoke(main, line)


def export():
    return CliRunner().invoke(main, "export run --format openai --out out.jsonl")


def targets():
    """The replies that are trained on, which samples.jsonl and an export must agree on."""
    assert export().exit_code == 0
    found = [row["messages"][-1]["content"] for row in rows(Path("out.jsonl"))]
    assert found == [row["completion"][0]["content"] for row in rows(Path("run/samples.jsonl"))]
    return [each for each in found if each != OTHER[1]]


def decide(kind, turn):
    with Run.open("run") as run:
        Ledger(run.folder).add(Decision(next(run.trajectories()).id, turn, kind))


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_rejection_follows_a_log_that_is_edited_and_renamed():
    gate(record(BAD))
    decide("reject", 3)
    Path("log.jsonl").unlink()
    write_rows(Path("new.jsonl"), [edited(0, "Open on Sundays?")])
    done = CliRunner().invoke(main, "gate new.jsonl --skip semantic --out run")
    assert "keeps what it read from log.jsonl" in " ".join(done.output.split())
    assert "Uptown." in targets() and "WRONG" not in targets()


EDITS = {
    "an earlier turn": edited(0, "Open on Sundays?"),
    "its prompt": edited(2, "Until when?"),
    "a later turn": edited(4, "And where?"),
    "its spacing": edited(3, "WRONG\n"),
    "the system text": record(BAD, system="Be brief."),
    "the reward": record(BAD, reward=1),
}


@pytest.mark.parametrize("change", EDITS)
@pytest.mark.parametrize(("turn", "left"), [(3, ["From nine.", "Uptown."]), (None, [])])
def test_a_rejection_follows_an_edited_record(change, turn, left):
    gate(record(BAD))
    decide("reject", turn)
    for version in (EDITS[change], edited(4, "Where, then?"), record(BAD)):
        assert gate(version).exit_code == 0
        assert targets() == left


def test_a_rejection_follows_its_turn_and_can_be_overturned():
    gate(record(BAD))
    decide("reject", 3)
    gate(record(["Hi", "Hello.", *BAD]), record(["Is it dear?", "WRONG"]))
    assert targets() == ["Hello.", "From nine.", "Uptown.", "WRONG"]
    decide("accept", 5)
    gate(record(["Hey", "Hello.", *BAD]))
    assert "WRONG" in targets()


def test_other_options_leave_each_rejection_on_its_own_record():
    logs = record(BAD[:4]), record(BAD), record(["Is it dear?", "WRONG"])
    gate(*logs)
    decide("reject", 3)
    Path("system.txt").write_text("Be brief.")
    assert gate(*logs, flags=["--system", "system.txt"]).exit_code == 0
    assert targets() == ["From nine.", "Uptown.", "WRONG"]


@pytest.mark.parametrize("clear", ["forget", "reject again", "restore"])
def test_a_reworded_reply_stops_gate_and_export_until_cleared(clear):
    gate(record(BAD))
    decide("reject", 3)
    reworded = edited(3, "WRONG!")
    for refusal in (gate(reworded), gate(reworded), export()):
        assert refusal.exit_code == 2
        assert "log.jsonl:1" in refusal.output and FORGET in refusal.output
    if clear == "reject again":
        decide("reject", 3)
    if clear != "restore":
        assert gate(reworded, flags=[FORGET]).exit_code == 0
        assert gate(reworded).exit_code == 0
        assert ("WRONG!" in targets()) == (clear == "forget")
    if clear != "reject again":
        assert gate(record(["New?", "Yes."]), record(BAD)).exit_code == 0
    assert "WRONG" not in targets()


def test_a_rejection_follows_its_record_to_another_file():
    gate(record(BAD))
    decide("reject", 3)
    write_rows(Path("more.jsonl"), [record(BAD)])
    assert gate(record(["New?", "Yes."]), flags=["more.jsonl"]).exit_code == 0
    assert targets() == ["Yes.", "From nine.", "Uptown."]


def test_a_record_that_was_broken_for_a_while_is_still_rejected():
    gate(record(BAD))
    decide("reject", 3)
    assert gate({"mesages": BAD}).exit_code == 2
    assert gate(edited(2, "Until when?")).exit_code == 0
    assert targets() == ["From nine.", "Uptown."]


def test_a_copy_does_not_return_when_the_rejected_record_is_removed():
    gate(record(BAD), record(BAD[:4]))
    decide("reject", 3)
    assert gate(record(BAD[:4])).exit_code == 0
    assert targets() == ["From nine."]


def test_an_unedited_twin_does_not_take_the_rejection_away():
    gate(record(BAD), record(BAD))
    decide("reject", 3)
    gate(edited(2, "Until what hour, then?"), record(BAD))
    assert "WRONG" not in targets()


def test_a_shared_greeting_passes_no_rejection_on():
    gate(record(["Hi", "Hello.", "Until?", "WRONG"]))
    decide("reject", None)
    stranger = record(["Hi", "Hello.", "Where?", "Uptown."])
    assert gate(stranger).exit_code == 2
    gate(stranger, flags=[FORGET])
    assert targets() == ["Uptown."]
