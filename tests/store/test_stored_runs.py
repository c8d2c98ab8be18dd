"""What a released version stored must open, whole, in every later one."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from agentsynth.errors import BadInput
from agentsynth.report import build_report
from agentsynth.store import Run
from agentsynth.store.gatings import Verdicts, latest_gating


@pytest.fixture
def folder(tmp_path):
    with closing(sqlite3.connect(tmp_path / "run.db")) as db:
        db.executescript(Path(__file__).with_name("run-v1.sql").read_text("utf-8"))
    return tmp_path


def test_a_run_of_format_1_opens_whole(folder):
    with Run.open(folder) as run:
        report, kept = build_report(run), list(Verdicts(run, latest_gating(run).id).kept_turns())
        assert (report.episodes.passed, report.samples.kept) == (4, sum(len(t) for _, t in kept))
        assert len(kept) == 4
        for trajectory, _ in kept:
            assert trajectory.turns[-1].content == run.task(trajectory.task).solution[-1].text


def test_a_newer_format_is_refused(folder):
    with closing(sqlite3.connect(folder / "run.db")) as db:
        db.execute("PRAGMA user_version = 99")
    with pytest.raises(BadInput, match="Upgrade agentsynth"), Run.open(folder):
        pass


def test_only_one_process_writes_at_a_time(folder):
    with Run.open(folder, write=True), pytest.raises(BadInput, match="Another process"):
        Run.open(folder, write=True).__enter__()
