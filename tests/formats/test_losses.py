"""Records that, read carelessly, would give a sample with something missing or doubled."""

import pytest

from agentsynth.errors import BadInput
from agentsynth.progress import Progress
from agentsynth.records import digest
from agentsynth.store import Run
from tests.formats.logs import calling, chat, import_into, jsonl, outline, said, targets

ASK, ANSWER = said("user", "Rain?"), said("assistant", "No.")
EXCHANGE = [("user", "Rain?"), ("assistant", "No.")]
SIDES = {"chosen": "No.", "rejected": "Yes."}


@pytest.mark.parametrize(
    "record",
    [
        {"question": "Rain?", **SIDES},
        {"instruction": "Rain?", "input": "", **SIDES},
        {"messages": [ASK], **SIDES},
        {"messages": [ASK, ANSWER], **SIDES},
        {"chosen": [ASK, ANSWER], "rejected": [ASK, said("assistant", "Yes.")]},
    ],
)
def test_a_pair_keeps_its_prompt_and_system_text(load, record):
    chosen, rejected = load(record | {"system": "Be brief."}).trajectories
    assert (chosen.system, outline(chosen)) == ("Be brief.", EXCHANGE)
    assert outline(rejected) == [("user", "Rain?"), ("assistant", "Yes.")]


@pytest.mark.parametrize(
    "fields",
    [
        {"system_prompt": "Be brief."},
        {"system": "Be brief.", "label": "billing"},
        {"system": "Be brief.", "label": True},
    ],
)
def test_system_text_beside_the_messages(load, fields):
    assert load(chat(**fields)).only.system == "Be brief."


@pytest.mark.parametrize(
    "fields",
    [
        {"system_prompt": "Be brief."},
        {"system_prompt": "Be {{ manner }}."},
        {"system_message": {"version": 2}},
        {"system": "Be brief.", "label": True},
    ],
)
def test_system_text_among_the_messages_is_not_doubled(load, fields):
    messages = [said("system", "Be brief."), ASK, ANSWER]
    assert load({"messages": messages} | fields).only.system == "Be brief."


@pytest.mark.parametrize(
    ("record", "reason"),
    [
        ({"chosen": "Human: Rain? Assistant: No.", "rejected": "Yes."}, "no_prompt"),
        ({"prompt": "", "completion": "No."}, "no_prompt"),
        (chat(" ", system="Be brief."), "no_prompt"),
        ({"messages": [{"role": "user", "text": "Rain?"}, calling({})]}, "bad_message"),
        ({"messages": [ASK, calling({}), {"role": "tool", "output": "dry"}]}, "bad_message"),
        ({"messages": [ASK, ANSWER | {"toolCalls": [{"name": "weather"}]}]}, "bad_message"),
        ({"messages": [ASK | {"images": ["sky.png"]}, ANSWER]}, "not_text"),
        (chat("Rain?", images=["sky.png"]), "not_text"),
        (chat("<image>Rain?", image="sky.png"), "not_text"),
    ],
)
def test_a_record_that_would_lose_a_part_is_rejected(load, record, reason):
    assert [drop.reason for drop in load(record, chat()).drops] == [reason]


def test_what_only_looks_like_a_loss(load):
    unasked = {"messages": [said("system", "Check the weather."), calling({})]}
    imported = load(chat(image="python:3.11", images=[]), unasked)
    assert (len(imported.trajectories), imported.drops) == (2, [])


@pytest.mark.parametrize(
    "response",
    [
        "No.",
        {"choices": [{"message": ANSWER}]},
        {"type": "message", "content": [{"type": "text", "text": "No."}]},
    ],
)
def test_a_reply_that_is_also_among_the_messages_counts_once(load, response):
    trajectory = load({"messages": [ASK, ANSWER], "response": response}).only
    assert (outline(trajectory), targets(trajectory)) == (EXCHANGE, ["No."])


@pytest.mark.parametrize(
    "record",
    [
        chat(finish_reason="length"),
        chat(metadata={"stop_reason": "max_tokens"}),
        {"messages": [ASK, ANSWER | {"finish_reason": "length"}]},
        {"prompt": "Rain?", "completion": "No, but", "finish_reason": "length"},
    ],
)
def test_a_reply_that_was_cut_off_is_no_target(load, record):
    assert load(record).only.turns[-1].flaw == "cut_off_in_source"


@pytest.mark.parametrize("result", ['{"success": false}', "{'error': 'no such city'}"])
def test_a_result_that_reports_a_failure_is_an_error(load, result):
    assert load({"messages": [ASK, calling({}), said("tool", result)]}).only.turns[-1].error


def test_a_test_split_in_capitals_is_held_out(load):
    assert load(chat(split="Test")).only.split == "held_out"


def test_bare_messages_are_grouped_by_their_conversation(load):
    rows = [message | {"session_id": name} for message in (ASK, ANSWER) for name in "ab"]
    trajectories = load(*rows).trajectories
    assert [outline(each) for each in trajectories] == [EXCHANGE] * 2
    assert [each.family for each in trajectories] == ["conversation/a", "conversation/b"]


def test_bare_messages_keep_their_split_and_user(load):
    sessions = [{"session_id": "a", "user_id": "ada"}, {"session_id": "b", "split": "test"}]
    a, b = load(*(message | each for each in sessions for message in (ASK, ANSWER))).trajectories
    assert (a.split, a.source["user"], b.split) == ("train", "ada", "held_out")


def test_a_bare_system_message_needs_no_session(load):
    rows = [message | {"session_id": "a"} for message in (ASK, ANSWER)]
    assert load(said("system", "Be brief."), *rows).only.system == "Be brief."


def test_a_file_that_an_earlier_version_imported_is_read_again(tmp_path):
    (file := tmp_path / "log.jsonl").write_text(jsonl(chat(split="dev")))
    import_into(tmp_path / "run", file)
    with Run.open(tmp_path / "run", write=True) as run, run.db as db:  # as 0.1.0 left it
        db.execute("UPDATE imported_files SET options = ?", (digest(["", []]),))
        db.execute("UPDATE trajectories SET data = json_remove(data, '$.split')")
    assert import_into(tmp_path / "run", file).only.split == "held_out"


def test_records_with_a_role_are_no_bare_messages(load):
    assert len(load(chat(role="user"), chat(role="admin")).trajectories) == 2


def test_a_stray_quote_swallows_no_rows(tmp_path):
    rows = 'question,answer\n"Rain?,No.\nSnow?,Yes.\nSay "hail",Hail.\n'
    (tmp_path / "log.csv").write_text(rows)
    with pytest.raises(BadInput, match=r"log\.csv:2 has a stray quote"):
        import_into(tmp_path / "run", tmp_path / "log.csv")
    (tmp_path / "log.tsv").write_text(rows.replace(",", "\t"))
    asked = [
        t.turns[0].content for t in import_into(tmp_path / "run", tmp_path / "log.tsv").trajectories
    ]
    assert asked == ['"Rain?', "Snow?", 'Say "hail"']


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ('"Rain?\tNo.\nSay it\t"He said ""hail""."\n', ":2 has a stray quote.*line 3 has a cell"),
        ('Snow?\t"Yes.\nMuch."\n"Rain" or?\tNo.\n', ":4 has a stray quote.*line 2 has a cell"),
        ('Rain?\t"No.\nHow much snow?\t5"\n', ":2 opens a quote that line 3 closes"),
    ],
)
def test_a_tsv_whose_quotes_can_be_read_two_ways_is_refused(tmp_path, rows, message):
    (tmp_path / "log.tsv").write_text(f"question\tanswer\n{rows}")
    with pytest.raises(BadInput, match=message):
        import_into(tmp_path / "run", tmp_path / "log.tsv")


@pytest.mark.parametrize(
    ("cell", "text"),
    [('"if a:\n\tsay(""b"")"', 'if a:\n\tsay("b")'), ('5" of it', '5" of it'), ('"No', '"No')],
)
def test_a_tsv_whose_quotes_are_clear_is_read(tmp_path, cell, text):
    (tmp_path / "log.tsv").write_text(f"question\tanswer\nSnow?\t{cell}\nRain?\tNo.\n")
    read = import_into(tmp_path / "run", tmp_path / "log.tsv").trajectories
    assert [each.turns[1].content for each in read] == [text, "No."]


def test_a_cell_of_two_lines_between_two_others_is_no_pair_of_rows(tmp_path):
    (tmp_path / "log.tsv").write_text('question\tanswer\tid\nSnow?\t"Yes.\nMuch."\t1\n')
    read = import_into(tmp_path / "run", tmp_path / "log.tsv").only
    assert read.turns[1].content == "Yes.\nMuch."


def test_files_of_a_folder_that_are_not_read_are_named(tmp_path):
    (folder := tmp_path / "logs").mkdir()
    for name in "agent.jsonl", "agent.jsonl.1", "README.md":
        (folder / name).write_text(jsonl(chat()))
    progress, notes = Progress(), []
    progress.note = notes.append
    import_into(tmp_path / "run", folder, progress=progress)
    assert notes == [f"Not read in {folder}: agent.jsonl.1."]


def test_a_space_after_each_comma_is_no_part_of_the_text(tmp_path):
    (tmp_path / "log.csv").write_text("question, answer\nRain?, No.\n")
    assert outline(import_into(tmp_path / "run", tmp_path / "log.csv").only) == EXCHANGE
