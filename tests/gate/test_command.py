import json

import pytest
from click.testing import CliRunner

from agentsynth.cli import main
from agentsynth.report import reporting
from tests.gate.talk import rows, write_rows

QUESTION = "Which river flows through the capital of Hungary?"


@pytest.fixture
def agentsynth(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda line: CliRunner().invoke(main, line.split(), catch_exceptions=False)


def write_logs(folder, pairs):
    turns = ([{"from": "human", "value": q}, {"from": "gpt", "value": a}] for q, a in pairs)
    write_rows(folder / "logs.jsonl", [{"conversations": each} for each in turns])


def test_gating_logs_and_then_the_run(tmp_path, agentsynth):
    write_logs(tmp_path, [(QUESTION, "The Danube."), ("cat", "Meow."), ("cat", "Meow.")])
    (tmp_path / "eval.txt").write_text(QUESTION)
    run = tmp_path / "runs/logs"

    assert agentsynth("gate logs.jsonl --against eval.txt").exit_code == 0
    samples = json.loads((run / "report.json").read_text())["samples"]
    assert (samples["cut"], samples["kept"]) == (3, 1)
    assert samples["dropped"]["decontaminate"] == samples["dropped"]["dedup"] == 1

    again = agentsynth("gate runs/logs --skip dedup --skip semantic")
    assert "skipped" in again.output
    assert [row["completion"][0]["content"] for row in rows(run / "samples.jsonl")] == ["Meow."] * 2


def test_the_report_is_built_once(tmp_path, agentsynth, monkeypatch):
    built, read = [], reporting.read_figures
    monkeypatch.setattr(reporting, "read_figures", lambda run: built.append(run) or read(run))
    write_logs(tmp_path, [("Any parking?", "Behind the shop.")])
    agentsynth("gate logs.jsonl --skip semantic")
    assert len(built) == 1


def test_a_void_batch_fails_and_cannot_be_exported(tmp_path, agentsynth):
    write_logs(tmp_path, [(f"Hi {n}", "Hello." + "<|im_end|>" * (n > 9)) for n in range(60)])
    result = agentsynth("gate logs.jsonl --out run")
    assert result.exit_code == 1
    assert "template_token" in result.stderr
    assert len(rows(tmp_path / "run/samples.jsonl")) == 10
    assert agentsynth("export run --format trl --out data").exit_code == 1
    assert not (tmp_path / "data").exists()


@pytest.mark.parametrize(
    "line", ["absent.jsonl", "logs.jsonl --against absent.csv", "logs.jsonl --skip cutting"]
)
def test_bad_input_leaves_no_run(tmp_path, agentsynth, line):
    write_logs(tmp_path, [("cat", "Meow.")])
    assert agentsynth(f"gate {line}").exit_code == 2
    assert not (tmp_path / "runs").exists()
