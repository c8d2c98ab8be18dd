import json

import pytest
from click.testing import CliRunner

from agentsynth.cli import main
from agentsynth.errors import BadInput
from agentsynth.export import Options, export
from agentsynth.gate import GateSettings, gate_logs
from agentsynth.store import Run
from tests.export.runs import fill, human_logs, rows, say, shop, trajectory, user

EXAM = "Which planet of our solar system has the greatest number of moons going round it today?"
EXACT = {"skip": ["semantic", "balance"], "decontaminate": {"embeddings": False}}


def chats(count, start=0):
    numbers = range(start, start + count)
    return [trajectory(f"s{n}", [user(f"Where is parcel {n}?"), say("At sea.")]) for n in numbers]


def asked(file, origin=None):
    return [
        row["prompt"][-1]["content"]
        for row in rows(file)
        if origin in (None, row["meta"]["origin"])
    ]


def mix(run, tmp_path, *human, format="trl", **options):
    return export(run, tmp_path / "out.jsonl", Options(format, human=human, **options))


@pytest.fixture
def people(tmp_path):
    return human_logs(tmp_path / "people.jsonl", 20)


def test_the_share_is_met_and_every_row_is_marked(run, tmp_path, people):
    fill(run, chats(14))
    arguments = ["--human", people, "--human-share", 0.3, "--out", tmp_path / "out.jsonl"]
    done = CliRunner().invoke(main, map(str, ["export", run.folder, "--format", "trl", *arguments]))
    assert "14 synthetic (70.0%), 6 human (30.0%)" in done.output
    assert "14 more human rows" in done.output
    written = asked(tmp_path / "out.jsonl", "human")
    assert len(set(written)) == 6
    assert all(text.startswith("Define") for text in written)
    assert "| train | human | 6 | 30.0% |" in (tmp_path / "out.card.md").read_text()


def test_a_format_without_metadata_is_marked_beside_it(run, tmp_path, people):
    mix(fill(run, chats(2)), tmp_path, people, format="openai")
    marks = [line.split("\t") for line in (tmp_path / "out.origins.txt").read_text().splitlines()]
    assert [mark[2] for mark in marks] == ["synthetic"] * 2 + ["human"] * 20
    assert marks[2] == ["train", "3", "human", "people.jsonl:1 turn 1"]
    assert all(row.keys() <= {"messages", "tools"} for row in rows(tmp_path / "out.jsonl"))
    export(run, tmp_path / "out.jsonl", Options("openai"))
    assert not (tmp_path / "out.origins.txt").exists()


def test_a_share_that_cannot_be_met_is_refused(run, tmp_path, people):
    with pytest.raises(BadInput, match=r"takes 90 human rows .* there are 20: a share of 0\.667"):
        mix(fill(run, chats(10)), tmp_path, people, human_share=0.9)
    with pytest.raises(BadInput, match="less than one row"):
        mix(run, tmp_path, people, human_share=0.01)
    assert not list(tmp_path.glob("out*"))


def test_rows_that_are_left_out_do_not_count_towards_the_share(run, tmp_path, tokenizer):
    logs = human_logs(tmp_path / "people.jsonl", 4)
    long = [{"instruction": f"Count from {n}", "output": str([*range(300)])} for n in range(20)]
    logs.write_text("".join(json.dumps(row) + "\n" for row in long) + logs.read_text())
    talks = [each.model_copy(update={"tools": []}) for each in chats(4)]
    options = {"human_share": 0.5, "tokenizer": tokenizer, "max_length": 400}
    summary = mix(fill(run, talks), tmp_path, logs, **options)
    assert summary.origins["train"] == {"synthetic": 4, "human": 4}
    assert summary.left_out == {"too_long": 20}


def test_rounds_accumulate(run, tmp_path, people):
    mix(fill(run, chats(6)), tmp_path, people, human_share=0.5)
    first = asked(tmp_path / "out.jsonl")
    with Run.open(tmp_path / "second", create=True) as second:
        fill(second, chats(6, start=5))
        summary = mix(second, tmp_path, people, human_share=0.5, other_runs=[run.folder])
    assert set(first) < set(asked(tmp_path / "out.jsonl"))
    assert summary.origins["train"] == {"synthetic": 11, "human": 11}
    assert summary.left_out == {"in_another_source": 1}


def test_only_edited_human_text_is_semi_synthetic(run, tmp_path):
    logs = tmp_path / "people.jsonl"
    extras = [
        {},
        {"origin": "JFK"},
        {"edited_tokens": 2},
        {"edited_tokens": 2, "meta": {"origin": "synthetic"}},
        {"meta": {"executed": True}},
        {"model": "gpt-4o"},
    ]
    human_logs(logs, len(extras), extras)
    summary = mix(fill(run, chats(1)), tmp_path, logs)
    assert summary.origins["train"] == {"synthetic": 1, "human": 2, "semi-synthetic": 1}
    assert summary.left_out == {"not_human": 3}

    (tmp_path / "edited").mkdir()
    edited = human_logs(tmp_path / "edited/logs.jsonl", 1, [{"edited_tokens": 2}])
    folder = gate_logs([edited], GateSettings(**EXACT), out=tmp_path / "edited/run")
    assert mix(run, tmp_path, other_runs=[folder]).origins["train"] == {"synthetic": 2}


def test_human_data_is_decontaminated_like_the_run(run, tmp_path):
    (tmp_path / "exam.jsonl").write_text(json.dumps({"question": EXAM}))
    logs = human_logs(tmp_path / "people.jsonl", 3, [{"instruction": EXAM}])
    summary = mix(fill(run, chats(2), against=[tmp_path / "exam.jsonl"], **EXACT), tmp_path, logs)
    assert summary.human_dropped == {"ngram_overlap": 1}
    assert EXAM not in asked(tmp_path / "out.jsonl")
    assert "people.jsonl:1 turn 1\tngram_overlap" in (tmp_path / "out.left-out.txt").read_text()

    unchecked = gate_logs([logs], GateSettings(**EXACT), out=tmp_path / "unchecked")
    for options in ({"human": [unchecked]}, {"other_runs": [unchecked]}):
        with pytest.raises(BadInput, match=r"unchecked was not decontaminated against .*exam"):
            export(run, tmp_path / "out", Options("trl", **options))


def test_what_one_source_holds_out_no_other_brings_in(run, tmp_path):
    held = trajectory("exam", [user("Define word 0."), say("No.")], split="held_out", family="s1")
    with Run.open(tmp_path / "earlier", create=True) as earlier:
        fill(earlier, [held, *chats(1, start=7)])
    logs = human_logs(tmp_path / "people.jsonl", 2)
    summary = mix(fill(run, chats(2)), tmp_path, logs, other_runs=[tmp_path / "earlier"])
    assert summary.left_out == {"held_out": 2}
    assert asked(tmp_path / "out.jsonl") == [
        "Where is parcel 0?",
        "Where is parcel 7?",
        "Define word 1.",
    ]


def test_no_request_is_on_both_sides_of_the_split(run, tmp_path):
    alike = [{"instruction": f"where is parcel {n}"} for n in range(20)]
    logs = human_logs(tmp_path / "people.jsonl", 30, alike)
    summary = mix(fill(run, chats(20)), tmp_path, logs, validation=0.5)
    train, validation = (
        {text.lower().rstrip("?") for text in asked(file)} for file in summary.files.values()
    )
    assert summary.left_out["across_splits"] > 0
    assert summary.origins["validation"]["human"] > 0
    assert not train & validation


def test_human_preferences_join_pairs(run, tmp_path, people):
    pairs = tmp_path / "pairs.jsonl"
    pairs.write_text(json.dumps({"prompt": "Hello", "chosen": "Hi there.", "rejected": "Go away."}))
    mix(fill(run, shop()), tmp_path, pairs, format="trl-dpo")
    assert [row["meta"]["origin"] for row in rows(tmp_path / "out.jsonl")] == ["synthetic", "human"]
    with pytest.raises(BadInput, match="no human rows to mix in: none suits this format"):
        mix(run, tmp_path, people, format="trl-dpo")


def test_human_data_is_never_overwritten_or_joined_by_the_export(run, tmp_path):
    (tmp_path / "people").mkdir()
    logs = human_logs(tmp_path / "people/logs.jsonl", 2)
    fill(run, chats(2))
    with pytest.raises(BadInput, match="would overwrite"):
        export(run, logs, Options("trl", human=[logs]))
    with pytest.raises(BadInput, match="taken for human data"):
        export(run, logs.with_name("mixed.jsonl"), Options("openai", human=[logs.parent]))


def test_human_data_may_be_a_table(run, tmp_path):
    table = tmp_path / "people.csv"
    table.write_text(
        "\ufeffOur FAQ\r\nid;Question;Answer\r\n1;Open late?;Until ten.\r\n2;And then?;\r\n"
    )
    summary = mix(fill(run, chats(1)), tmp_path, table)
    assert asked(tmp_path / "out.jsonl", "human") == ["Open late?"]
    assert rows(tmp_path / "out.jsonl")[1]["completion"][0]["content"] == "Until ten."
    assert summary.human_dropped.total() == 1
    table.write_text("Are you open late tonight?,We are open until ten.\n")
    with pytest.raises(BadInput, match="has no header"):
        mix(run, tmp_path, table)


def test_a_wrong_share_is_told_from_missing_data(people):
    with pytest.raises(BadInput, match="between 0 and 1"):
        Options("trl", human=[people], human_share=30)
    with pytest.raises(BadInput, match="Name it with --human"):
        Options("trl", human_share=0.3)
