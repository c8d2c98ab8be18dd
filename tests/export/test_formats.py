import json

import pytest

from agentsynth.errors import BadInput
from agentsynth.export import FORMATS, Options, export
from agentsynth.export.floats import exact_json
from agentsynth.records import Turn
from tests.export.runs import AWKWARD, TOOLS, call, fill, rows, say, shop, trajectory, user
from tests.formats.logs import import_into


def decision(turn):
    return turn.content, [(made.name, made.arguments) for made in turn.calls]


def seen(turns):
    return [(turn.role, *decision(turn)) for turn in turns]


def targets(trajectories, outcomes):
    """Each turn that would be trained on, after all that came before it."""
    return [
        (item.system, item.tools, seen(item.turns[: index + 1]))
        for item in trajectories
        if item.outcome in outcomes
        for index, turn in enumerate(item.turns)
        if turn.role == "assistant" and not turn.flaw
    ]


def samples(item, *turns):
    return [("Be brief.", TOOLS, seen(item.turns[: turn + 1])) for turn in turns]


RIGHT, WRONG, CHAT = shop()
KEPT = samples(RIGHT, 3, 5, 8) + samples(CHAT, 1, 3)
LAYOUTS = [(name, False) for name in FORMATS if name != "tokens"]
LAYOUTS += [("openai", True), ("ms-swift", True)]


@pytest.mark.parametrize(("format", "whole"), LAYOUTS)
def test_every_export_imports_again_with_the_same_targets(run, tmp_path, tokenizer, format, whole):
    options = Options(format, whole=whole, tokenizer=tokenizer)
    summary = export(fill(run, shop()), tmp_path / "out", options)
    again = import_into(tmp_path / "again", tmp_path / "out")
    assert (again.drops, summary.left_out) == ([], {})
    if format.startswith("text"):  # the template's own tool list comes back as system text
        for item in again.trajectories:
            assert item.system == f"Tools: {json.dumps(TOOLS)}\n\nBe brief."
            item.system, item.tools = "Be brief.", TOOLS
    good = targets(again.trajectories, ("passed", "unverified"))
    assert good == (samples(RIGHT, 5) if format.endswith("dpo") else KEPT)
    bad = targets(again.trajectories, ("failed",))
    assert bad == (samples(WRONG, 5) if format.endswith(("dpo", "kto")) else [])
    assert "SECRET HINT" not in str([rows(path) for path in summary.files.values()])


def test_our_samples_import_again(run, tmp_path):
    again = import_into(tmp_path / "again", fill(run, shop()).folder / "samples.jsonl")
    assert targets(again.trajectories, ("unverified",)) == KEPT
    assert [item.family for item in again.trajectories] == ["right"] * 3 + ["chat"] * 2


def written(run, tmp_path, format, trajectories=None, name="out", **options):
    summary = export(fill(run, trajectories or shop()), tmp_path / name, Options(format, **options))
    return rows(summary.files["train"]), summary


def test_trl_has_arguments_as_objects_and_one_completion(run, tmp_path):
    (_, row, *_), summary = written(run, tmp_path, "trl", name="out.jsonl")
    assert row["prompt"] == RIGHT.messages(5)
    assert row["completion"] == [RIGHT.turns[5].message()]
    assert json.loads(row["tools"]) == TOOLS
    assert "2 of 5 rows hold a number that `datasets` alters" in " ".join(summary.warnings())
    assert len((tmp_path / "out.jsonl").read_text().splitlines()) == 5


def test_openai_weighs_every_assistant_turn_and_counts_lost_reasoning(run, tmp_path):
    (row, _), summary = written(run, tmp_path, "openai", whole=True)
    replies = [message for message in row["messages"] if message["role"] == "assistant"]
    assert row.keys() == {"messages", "tools"}
    assert [reply["weight"] for reply in replies] == [0, 1, 1, 1]
    assert json.loads(replies[2]["tool_calls"][0]["function"]["arguments"]) == AWKWARD
    assert (summary.exported, summary.losses) == (5, {"reasoning_removed": 1})


@pytest.mark.parametrize("format", ["trl", "llama-factory", "parquet", "ms-swift-dpo"])
def test_whole_conversations_need_a_mask(format):
    with pytest.raises(BadInput, match="cannot mask"):
        Options(format, whole=True)


@pytest.mark.parametrize("format", ["trl", "llama-factory", "ms-swift-dpo", "atif"])
@pytest.mark.parametrize("reasoning", [True, False])
def test_reasoning_is_kept_or_dropped_by_choice(run, tmp_path, format, reasoning):
    data, _ = written(run, tmp_path, format, reasoning=reasoning)
    assert ("It was paid." in str(data)) is reasoning


@pytest.mark.parametrize("format", ["llama-factory", "ms-swift"])
def test_what_strict_turn_taking_cannot_hold_is_counted(run, tmp_path, format):
    asked, result = call("get_order", {})
    trajectories = [
        trajectory("greeted", [say("Welcome.", flaw="greeting"), user("Hello"), say("Hi.")]),
        trajectory("twice", [user("Hello"), user("Anyone?"), say("Yes.")]),
        trajectory("noted", [user("Hello"), Turn(role="system", content="Shout."), say("HI.")]),
        trajectory("interrupted", [user("Look."), asked, result, user("Stop."), say("Stopped.")]),
        trajectory("unanswered", [user("Look."), asked, user("Stop."), say("Stopped.")]),
    ]
    data, summary = written(run, tmp_path, format, trajectories)
    assert [row["meta"]["id"] for row in data] == ["greeted:2", "interrupted:1", "unanswered:1"]
    assert "Welcome." not in str(data)
    assert summary.losses == {"greeting_removed": 1}
    assert summary.left_out == {"turns_do_not_alternate": 3, "results_out_of_order": 1}
    assert "twice:2\tturns_do_not_alternate\t" in (tmp_path / "out" / "left-out.txt").read_text()


def test_llama_factory_joins_the_users_own_datasets(run, tmp_path):
    (tmp_path / "dataset_info.json").write_text('{"mine": {"file_name": "mine.json"}}')
    _, summary = written(run, tmp_path, "llama-factory", name="shop.jsonl", validation=0.4)
    index = json.loads((tmp_path / "dataset_info.json").read_text())
    assert {name: entry["file_name"] for name, entry in index.items()} == {
        "mine": "mine.json",
        "shop": "shop.jsonl",
        "shop_validation": "shop.validation.jsonl",
    }
    assert "mask_history: true" in summary.advice


def test_floats_are_respelt_without_changing_their_value():
    message = {"content": "0.3", "tool_calls": [{"x": [0.3, -0.7, 1.5, 1e-12, 2, 2.0], "y": "0.3"}]}
    text = exact_json(message)
    assert "30e-2" in text
    assert json.dumps(json.loads(text)) == json.dumps(message)


def test_a_number_that_datasets_cannot_read_is_left_out(run, tmp_path):
    huge = trajectory("huge", [user("Note it."), *call("add_note", {"n": 2**70})])
    _, summary = written(run, tmp_path, "trl", [huge, CHAT])
    assert (summary.exported, summary.left_out) == (2, {"number_would_change": 1})
