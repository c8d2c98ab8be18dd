import json

import pytest

from agentsynth.errors import BadInput
from tests.formats.logs import TOOLS, WEATHER, calling, chat, import_into, jsonl, outline, said


@pytest.mark.parametrize(
    ("fields", "outcome"),
    [
        ({}, "unverified"),
        ({"reward": None}, "unverified"),
        ({"label": "billing"}, "unverified"),
        ({"reward": 1}, "passed"),
        ({"reward": "1.0"}, "passed"),
        ({"metadata": {"success": True}}, "passed"),
        ({"reward": 0.9}, "failed"),
        ({"Reward": 0}, "failed"),
        ({"metadata": {"Score": -1}}, "failed"),
        ({"resolved": False}, "failed"),
        ({"success": 0.0}, "failed"),
        ({"outcome": "failed"}, "failed"),
        ({"success": "No"}, "failed"),
        ({"label": "no"}, "unverified"),
        ({"is_correct": False}, "failed"),
        ({"success": True, "resolved": False}, "failed"),
    ],
)
def test_rewards_give_outcomes(load, fields, outcome):
    assert load(chat(**fields)).only.outcome == outcome


def test_rewards_on_another_scale_refuse_the_whole_file(tmp_path):
    (tmp_path / "stars.jsonl").write_text(jsonl(chat(reward=1), chat(reward=5)))
    (tmp_path / "fine.jsonl").write_text(jsonl(chat()))
    with pytest.raises(BadInput, match=r"stars\.jsonl:2 has a reward of 5"):
        import_into(tmp_path / "run", tmp_path / "stars.jsonl")
    assert import_into(tmp_path / "run", tmp_path / "fine.jsonl").only.outcome == "unverified"


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        (b'{"messages": [', "unreadable"),
        (json.dumps(chat("caf\xe9"), ensure_ascii=False).encode("latin-1"), "unreadable"),
        (json.dumps(chat("half an emoji \ud83d")).encode(), "unreadable"),
        (7, "unknown_format"),
        ({"question": "?"}, "unknown_format"),
        ({"messages": "hello"}, "bad_message"),
        ({"messages": [said("narrator", "x")]}, "bad_message"),
        ({"messages": [said("user", "x")]}, "no_assistant_turn"),
        ({"messages": [said("assistant", "x"), said("tool", "160")]}, "result_without_call"),
        (
            {"messages": [calling({}, ids="a"), said("tool", "x", tool_call_id="b")]},
            "result_without_call",
        ),
        ({"messages": [said("assistant", "", tool_calls=[{"function": {}}])]}, "bad_call"),
        ({"conversations": [{"from": "function_call", "value": "{oops"}]}, "bad_call"),
        (chat([{"type": "image_url", "image_url": {}}]), "not_text"),
        (chat(tools="[{oops"), "bad_tools"),
        (chat(tools=[{"name": ""}]), "bad_tools"),
        (chat(reward="good"), "bad_reward"),
        (chat(reward=float("nan")), "bad_reward"),
        ({"simulations": [{"task_id": 1}], "info": [1]}, "malformed"),
        ({"schema_version": "ATIF-v1.8"}, "malformed"),
        ({"messages": [said("assistant", "x", reasoning=[1])]}, "malformed"),
    ],
)
@pytest.mark.parametrize("place", [0, 1])
def test_a_bad_record_costs_only_itself(tmp_path, line, reason, place):
    lines = [json.dumps(chat(question)).encode() for question in "ab"]
    lines.insert(place, line if isinstance(line, bytes) else json.dumps(line).encode())
    (tmp_path / "log.jsonl").write_bytes(b"\n".join(lines))
    imported = import_into(tmp_path / "run", tmp_path / "log.jsonl")
    assert [
        (drop.id.removesuffix(".simulations[0]"), drop.stage, drop.reason)
        for drop in imported.drops
    ] == [(f"log.jsonl:{place + 1}", "import", reason)]
    assert [trajectory.turns[0].content for trajectory in imported.trajectories] == ["a", "b"]


def test_input_without_a_conversation_is_refused(load):
    with pytest.raises(BadInput, match=r"log\.jsonl:1: no messages.*'question'"):
        load({"question": "?"})


def test_a_file_of_bare_messages_is_one_conversation(load):
    assert outline(load(*chat()["messages"]).only) == [("user", "Hello"), ("assistant", "Hi.")]


def test_importing_again_doubles_nothing(tmp_path):
    file = tmp_path / "log.jsonl"
    file.write_text(jsonl(chat(), chat(), 7))
    first = import_into(tmp_path / "run", file)
    assert len({trajectory.id for trajectory in first.trajectories}) == 2
    assert import_into(tmp_path / "run", file, file) == first
    (tmp_path / "moved").mkdir()
    moved = file.rename(tmp_path / "moved" / file.name)
    assert import_into(tmp_path / "run", moved) == first
    assert import_into(tmp_path / "another", moved) == first


def test_a_changed_file_replaces_its_earlier_self(tmp_path):
    file = tmp_path / "log.jsonl"
    file.write_text(jsonl(chat("same"), chat("typo"), 7))
    before = import_into(tmp_path / "run", file).trajectories
    file.write_text(jsonl(chat("same"), chat("fixed"), chat("new")))
    after = import_into(tmp_path / "run", file)
    assert [t.turns[0].content for t in after.trajectories] == ["same", "fixed", "new"]
    assert after.trajectories[0].id == before[0].id
    assert after.trajectories[1].id != before[1].id
    assert after.drops == []


def test_tools_and_system_fill_only_what_a_log_lacks(tmp_path):
    own = {"messages": [said("system", "Own."), *chat()["messages"]], "tools": [{"name": "own"}]}
    (tmp_path / "log.jsonl").write_text(jsonl(chat(), own))
    (tmp_path / "tools.json").write_text(json.dumps([WEATHER]))
    (tmp_path / "system.md").write_bytes(b"\xef\xbb\xbfBe\r\nbrief.\r\n")
    import_into(tmp_path / "run", tmp_path / "log.jsonl")
    options = {"tools": tmp_path / "tools.json", "system": tmp_path / "system.md"}
    bare, full = import_into(tmp_path / "run", tmp_path / "log.jsonl", **options).trajectories
    assert (bare.system, bare.tools) == ("Be\nbrief.", TOOLS)
    assert (full.system, full.tools[0]["function"]["name"]) == ("Own.", "own")


def test_one_task_id_is_not_mixed_across_files_models_or_domains(tmp_path):
    runs = [
        chat(task_id=0, trial=trial, reward=1, **fields)
        for fields in ({"model": "a"}, {"model": "b"}, {"model": "a", "domain": "air"})
        for trial in (0, 1.0)
    ]
    for folder, records in {"monday": runs, "tuesday": runs[:2]}.items():
        (tmp_path / "logs" / folder).mkdir(parents=True)
        (tmp_path / "logs" / folder / "results.jsonl").write_text(jsonl(*records))
    rollouts = {}
    trajectories = import_into(tmp_path / "run", tmp_path / "logs").trajectories
    for trajectory in trajectories:
        rollouts.setdefault(trajectory.task, []).append(trajectory.rollout)
    assert list(rollouts.values()) == [[0, 1]] * 4
    assert {trajectory.family for trajectory in trajectories} == {"task/0", "air/0"}


def test_requests_of_one_conversation_share_a_family(load):
    longer = {"messages": chat("Rain?")["messages"] + chat("More?")["messages"]}
    first, second, other = load(chat("Rain?"), longer, chat("Other")).trajectories
    assert first.family == second.family != other.family


def test_user_and_time_carry_over(load):
    source = load(chat(user_id=7, metadata={"timestamp": "2026-01-02T03:04"})).only.source
    assert (source["user"], source["time"]) == ("7", "2026-01-02T03:04")


def test_a_failure_is_laid_at_a_turn_only_if_there_is_no_other(load):
    two = {"messages": chat()["messages"] * 2, "reward": 0}
    imported = load(chat(reward=0), chat(reward=0.6), two)
    assert [[check.turn for check in t.checks] for t in imported.trajectories] == [[1], [], []]
