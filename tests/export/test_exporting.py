import hashlib

import pytest
import yaml
from click.testing import CliRunner

from agentsynth.cli import main
from agentsynth.errors import BadInput, CheckFailed
from agentsynth.export import Options, export
from agentsynth.formats import import_logs
from agentsynth.store import Run
from agentsynth.store.gatings import Verdicts
from tests.export.runs import fill, rows, say, shop, trajectory, user
from tests.formats.logs import chat, jsonl


def test_an_ungated_stale_or_void_run_is_refused(run, tmp_path):
    def attempt():
        export(run, tmp_path / "out", Options("trl"))

    with pytest.raises(BadInput, match="has not been through the gate"):
        attempt()
    fill(run, shop()).add_trajectory(9, trajectory("late", [user("Hello"), say("Hi.")]))
    with pytest.raises(BadInput, match="has changed"):
        attempt()
    Verdicts.begin(run, {}).finish([], {}, [], void="every refund is wrong")
    with pytest.raises(CheckFailed, match="every refund is wrong"):
        attempt()
    assert not (tmp_path / "out").exists()


def test_a_log_edited_since_the_gate_is_refused(run, tmp_path):
    for reward in (1, 0):
        (tmp_path / "log.jsonl").write_text(jsonl(chat("a", reward=1), chat("b", reward=reward)))
        import_logs(run, [tmp_path / "log.jsonl"])
        if reward:
            fill(run, [])
    with pytest.raises(BadInput, match="has changed"):
        export(run, tmp_path / "out", Options("trl"))


def test_held_out_families_are_in_neither_split(run, tmp_path):
    held_out = trajectory("exam", [user("EXAM"), say("Hi.")], split="held_out")
    summary = export(
        fill(run, [*shop(), held_out]), tmp_path / "out", Options("atif", validation=0.5)
    )
    assert summary.rows == {"train": 1, "validation": 1}
    assert "EXAM" not in str(rows(tmp_path / "out"))


def sessions():
    """Twenty of two turns each, on consecutive days, by five users, in four families."""
    return [
        trajectory(
            f"{n}",
            [user("Hello"), say("Hi."), user("Bye"), say("Bye.")],
            family=f"{n % 4}",
            source={
                "user": f"{n % 5}",
                "conversation": f"{n // 2}",
                "time": f"2026-01-{n + 1:02}" if n % 2 else f"{1767225600 + n * 86400}000",
            },
        )
        for n in range(20)
    ]


def split(run, tmp_path, by, trajectories):
    options = Options("ms-swift", validation=0.2, split_by=by)
    files = export(fill(run, trajectories), tmp_path / "out", options).files
    return [[int(row["meta"]["id"].split(":")[0]) for row in rows(file)] for file in files.values()]


@pytest.mark.parametrize(
    ("by", "group"),
    [("family", lambda n: n % 4), ("user", lambda n: n % 5), ("conversation", lambda n: n // 2)],
)
def test_no_group_is_on_both_sides(run, tmp_path, by, group):
    train, validation = split(run, tmp_path, by, sessions())
    assert len(train) + len(validation) == 40
    assert not set(map(group, train)) & set(map(group, validation))


def test_no_training_row_becomes_a_validation_row_as_the_data_grows(tmp_path):
    chats = [trajectory(f"{n}", [user(f"{n}?"), say("Hi.")]) for n in range(300)]
    trained = set()
    for size in (5, 10, 20, 40, 80, 300):
        with Run.open(tmp_path / f"{size}", create=True) as run:
            train, validation = split(run, tmp_path, "family", chats[:size])
        assert trained.isdisjoint(validation)
        trained.update(train)
    assert len(validation) / 300 == pytest.approx(0.2, abs=0.05)


def test_a_validation_set_far_from_its_share_is_warned_of(run, tmp_path):
    summary = export(fill(run, sessions()), tmp_path / "out", Options("trl", validation=0.01))
    assert "10 of 40 rows are for validation, far from" in " ".join(summary.warnings())


def test_folders_may_be_named_by_strings(run, tmp_path):
    summary = export(str(fill(run, shop()).folder), str(tmp_path / "out"), Options("trl"))
    assert len(rows(summary.files["train"])) == 5


def test_a_split_by_time_validates_on_the_latest(run, tmp_path):
    assert set(split(run, tmp_path, "time", sessions())[1]) == {16, 17, 18, 19}


@pytest.mark.parametrize(
    ("by", "trajectories", "cause"),
    [("user", shop(), "names none"), ("family", sessions()[::4], "one group")],
)
def test_an_impossible_split_is_refused(run, tmp_path, by, trajectories, cause):
    with pytest.raises(BadInput, match=cause):
        split(run, tmp_path, by, trajectories)


@pytest.mark.parametrize("out", ["out", "out/data.jsonl"])
def test_exporting_again_leaves_no_stale_rows(run, tmp_path, out):
    export(fill(run, shop()), tmp_path / out, Options("llama-factory", validation=0.4))
    export(run, tmp_path / out, Options("openai"))
    assert len(rows(tmp_path / "out")) == 5


def test_other_files_are_not_overwritten(run, tmp_path):
    (tmp_path / "README.md").write_text("Mine.")
    (tmp_path / "log.jsonl").write_text(jsonl(chat()))
    import_logs(run, [tmp_path / "log.jsonl"])
    fill(run, [])
    for out in (
        tmp_path,
        tmp_path / "log.jsonl",
        run.folder / "samples.jsonl",
        run.folder / "run.db",
    ):
        with pytest.raises(BadInput, match="Name a"):
            export(run, out, Options("openai"))
    assert (tmp_path / "README.md").read_text() == "Mine."
    assert rows(tmp_path / "log.jsonl") == [chat()]


def test_the_card_gives_lineage_and_a_funnel_that_adds_up(run, tmp_path):
    hostile = "![x](http://x) | `<b>\n# Title"
    (tmp_path / "log.jsonl").write_text(jsonl(chat(model=hostile), 7))
    import_logs(run, [tmp_path / "log.jsonl"])
    card = export(fill(run, shop()), tmp_path / "out", Options("trl-kto")).card.read_text()
    front = yaml.safe_load(card.split("---")[1])
    assert front["configs"][0]["data_files"] == [{"split": "train", "path": "train.parquet"}]
    digest = hashlib.sha256((tmp_path / "out/train.parquet").read_bytes()).hexdigest()
    assert digest in front["configs"][0]["description"]  # `datasets` keys its cache on this
    for line in (
        "**1 of 7 rows are unverified",
        "**1 of 7 rows were imported",
        "| `log.jsonl` |",
        "| `![x](http://x)    <b> # Title` | 1 |",
        "| Assistant turns of passed and unverified runs |  | 7 |",
        "| Dropped by `cutting` | `failed_call` 1 | 1 |",
        "| `dedup` did not run |",
        "| Turns of failed runs known to be wrong |  | 1 |",
        "| Exported |  | 7 |",
    ):
        assert line in card


def command(run, out, *arguments):
    return CliRunner().invoke(main, ["export", str(run.folder), "--out", str(out), *arguments])


def test_the_command_says_what_it_wrote(run, tmp_path):
    result = command(fill(run, shop()), tmp_path / "out", "--format", "llama-factory")
    assert result.exit_code == 0
    assert f"Wrote 5 rows to {tmp_path}/out/train.jsonl" in result.stdout
    assert "mask_history: true" in result.stdout and "replace" not in result.stdout
    again = command(run, tmp_path / "out", "--format", "openai").stdout
    assert "They replace 5 rows in the `llama-factory` format, exported from the run `run`" in again


@pytest.mark.parametrize(
    ("out", "arguments", "cause"),
    [
        ("out", ["--format", "llamafactory"], "Did you mean llama-factory?"),
        ("out", ["--format", "text"], "need --tokenizer"),
        ("out", ["--format", "trl", "--validation", "10"], "such as 0.1"),
        ("out.parquet", ["--format", "openai"], "or a .jsonl file"),
    ],
)
def test_the_command_names_the_fix(run, tmp_path, out, arguments, cause):
    result = command(fill(run, shop()), tmp_path / out, *arguments)
    assert result.exit_code == 2
    assert cause in result.stderr
