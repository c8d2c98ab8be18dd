"""What is held out or rejected must not come back through a twin, a sibling or another run."""

import pytest

from agentsynth.errors import BadInput
from agentsynth.export import Options, export
from agentsynth.formats import import_logs
from agentsynth.gate import Gate, GateSettings
from agentsynth.gate.settings import STAGES
from agentsynth.records import Request, Task
from agentsynth.records.tasks import family_of
from agentsynth.store import Run
from agentsynth.store.ledger import Decision, Ledger
from agentsynth.store.rejections import settle_lost_rejections
from tests.export.runs import call, fill, rows, say, trajectory, user
from tests.formats.logs import jsonl

HOURS = [user("Open on Sunday?"), say("From nine."), user("Until?"), say("WRONG")]
OTHER = trajectory("other", [user("Hello"), say("Hi.")])


def exported(run, format="trl", **options):
    summary = export(run, run.folder.parent / "out.jsonl", Options(format, **options))
    return summary.files["train"].read_text(), summary


@pytest.mark.parametrize("split", ["test", "Validation", "held-out"])
def test_a_log_of_a_held_out_family_is_left_out(run, tmp_path, split):
    records = [
        {"instruction": "EXAM", "output": "A", "task_id": 1},
        {"instruction": "EXAM", "output": "B", "task_id": 1, "split": split},
        {"instruction": "Hello", "output": "Hi.", "task_id": 2},
    ]
    (tmp_path / "log.jsonl").write_text(jsonl(*records))
    import_logs(run, [tmp_path / "log.jsonl"])
    text, _ = exported(fill(run, []))
    for written in (text, (run.folder / "samples.jsonl").read_text()):
        assert "Hello" in written and "EXAM" not in written


def log(*asked, **fields):
    turns = (turn for text in asked for turn in (user(text), say(f"Re {text}")))
    return {"messages": [turn.message() for turn in turns]} | fields


@pytest.mark.parametrize("apart", [False, True], ids=["one run", "two runs"])
@pytest.mark.parametrize("hello", ["Hi", "Hello! I need help with my order.", "你好，在吗？"])
def test_a_greeting_neither_holds_a_log_out_nor_lets_one_in(run, tmp_path, hello, apart):
    tests = [log(hello, "EXAM", "Why?", split="test"), log(hello, split="test")]
    others = [log(hello, "Any parking?"), log(hello, "EXAM"), log("EXAM", "Sure?")]
    (tmp_path / "tests.jsonl").write_text(jsonl(*tests))
    (tmp_path / "others.jsonl").write_text(jsonl(*others))
    with Run.open(tmp_path / "second", create=True) as second:
        import_logs(second if apart else run, [tmp_path / "tests.jsonl"])
        import_logs(run, [tmp_path / "others.jsonl"])
        text, _ = exported(fill(run, []), other_runs=[fill(second, []).folder] * apart)
    assert "Re Any parking?" in text and "EXAM" not in text


@pytest.mark.parametrize("asked", [[], ["Begin."]])
def test_logs_whose_task_is_their_system_text_are_told_apart_by_it(run, tmp_path, asked):
    messages = [*(user(text).message() for text in asked), say("Nine.").message()]
    tasks = [("EXAM", "test"), ("EXAM", "train"), ("Count the shops.", "train")]
    records = [{"system": task, "messages": messages, "split": split} for task, split in tasks]
    (tmp_path / "log.jsonl").write_text(jsonl(*records))
    import_logs(run, [tmp_path / "log.jsonl"])
    text, _ = exported(fill(run, []))
    assert "Count the shops." in text and "EXAM" not in text


@pytest.mark.parametrize("order", ["1", "2"], ids=["its own request", "a later request"])
def test_one_runs_suite_is_kept_out_of_the_others(run, tmp_path, order):
    requests = [Request(text="EXAM", slots={"order": each}) for each in "12"]
    names = {"scenario": "shop", "template": "refund", "seed": "", "language": "en"}
    family = family_of("shop", "refund", {"order": "1"})
    run.add_task(0, Task(id="exam", family=family, requests=requests, **names))
    fill(run, [trajectory("exam", [user("EXAM"), say("Hi.")], family=family)])
    with Run.open(tmp_path / "later", create=True) as later:
        later.set_setting("held_out", [family_of("shop", "refund", {"order": order})])
        text, summary = exported(fill(later, [OTHER]), other_runs=[run.folder])
    assert "EXAM" not in text and summary.left_out == {"held_out": 1}


@pytest.mark.parametrize("whole", [False, True])
@pytest.mark.parametrize("gated_since", [False, True])
def test_another_run_cannot_bring_a_rejected_turn_back(run, tmp_path, whole, gated_since):
    Ledger(fill(run, [trajectory("first", HOURS)]).folder).add(Decision("first", 3, "reject"))
    if gated_since:
        Gate(GateSettings(skip=list(STAGES))).run(run)
    with Run.open(tmp_path / "later", create=True) as later:
        fill(later, [trajectory("second", HOURS)])
        text, summary = exported(later, "openai", whole=whole, other_runs=[run.folder])
    assert "From nine." in text and "WRONG" not in text
    assert summary.left_out["copy_of_rejected"] == 1


def test_a_rejection_made_before_the_gate_holds_for_an_earlier_twin(run):
    Ledger(run.folder).add(Decision("second", 3, "reject"))
    fill(run, [trajectory("first", HOURS), trajectory("second", HOURS)], skip=["semantic"])
    assert "WRONG" not in exported(run)[0]


@pytest.mark.parametrize("outcome", ["failed", "errored"])
def test_a_twin_stands_if_it_was_accepted_or_its_original_failed(run, outcome):
    fill(run, [trajectory("a", HOURS), trajectory("b", HOURS), trajectory("c", HOURS, outcome)])
    decisions = [("a", 3, "reject"), ("b", 3, "accept"), ("c", None, "reject")]
    Ledger(run.folder).add(*(Decision(*each) for each in decisions))
    written = rows(exported(run)[1].files["train"])
    assert [row["meta"]["id"] for row in written] == ["a:1", "b:1", "b:3"]


def test_a_rejected_mistake_is_not_exported_as_its_twin(run):
    wrong = [trajectory(name, HOURS, "failed", blame=3) for name in ("first", "second")]
    Ledger(fill(run, [OTHER, *wrong]).folder).add(Decision("second", 3, "reject"))
    text, summary = exported(run, "trl-kto")
    assert "WRONG" not in text and summary.left_out == {"copy_of_rejected": 1}


def test_a_rejection_that_an_earlier_version_lost_stops_the_export_until_forgotten(run):
    Ledger(fill(run, [OTHER]).folder).add(Decision("replaced", None, "reject"))
    with pytest.raises(BadInput, match=r"id replaced.*--forget-lost-rejections"):
        exported(run)
    assert settle_lost_rejections(run) == 1
    assert "Hello" in exported(run)[0]


@pytest.mark.parametrize("gated_since", [False, True])
@pytest.mark.parametrize(
    ("reply", "fields"), [("So  WRONG", {}), ("So WRONG", {"modes": ("typo",)})]
)
def test_gate_and_export_agree_on_what_a_copy_is(run, reply, fields, gated_since):
    twin = trajectory("b", [user("Until?"), say(reply)], **fields)
    fill(run, [trajectory("a", [user("Until?"), say("So WRONG")]), twin, OTHER])
    Ledger(run.folder).add(Decision("a", 1, "reject"))
    if gated_since:
        assert "WRONG" not in (fill(run, []).folder / "samples.jsonl").read_text()
    assert "WRONG" not in exported(run)[0]


def test_atif_holds_nothing_that_follows_the_last_kept_turn(run):
    key = "AKIA" + "A" * 16
    turns = [user("Refund my kettle."), *call("get_order", {}, key), say("It is paid.")]
    text, _ = exported(fill(run, [trajectory("a", turns)], skip=["semantic"]), "atif")
    assert "get_order" in text and key not in text


def test_what_a_passing_run_did_is_no_negative_for_being_surplus(run):
    ask, reply = user("Open on Sunday?"), "We are open from nine in the morning until it is dark"
    kept, surplus = ([ask, say(reply + end)] for end in (".", " outside."))
    failed = trajectory("failed", surplus, "failed", blame=1)
    fill(run, [trajectory("a", kept), trajectory("b", surplus), failed], skip=["semantic"])
    assert rows(run.folder / "rejected.jsonl")[0]["reason"] == "near_duplicate"
    assert exported(run, "trl-kto")[1].left_out == {"also_a_kept_turn": 1}
