"""The baseline file, and pinning tasks into it."""

import json

import pytest

from agentsynth.errors import BadInput
from agentsynth.records import Trajectory
from agentsynth.regress import Baseline, pin
from agentsynth.store import Run
from tests import till

CASE = {"scenario": "till", "task": "job", "seed": "1", "id": "a", "family": "f", "fingerprint": ""}


def test_pinning_creates_the_file_and_adds_each_task_once(run, tmp_path):
    folder = run(till.write(tmp_path / "s", till.varied(till.REFUND_TASK)), tasks=2).run
    first, second = till.trajectories(folder)
    path = tmp_path / "ci/baseline.json"
    assert [pin(path, folder, each.id) for each in (first, second, first)] == [True, True, False]
    cases = Baseline.load(path).cases
    assert {(each.id, each.request, each.graded) for each in cases} == {
        (each.task, each.turns[0].content, 0) for each in (first, second)
    }
    assert sum('"seed"' in line for line in path.read_text().splitlines()) == 2


@pytest.mark.parametrize(("name", "message"), [("log", "imported log"), ("x", "no trajectory x")])
def test_only_a_task_that_can_run_is_pinned(tmp_path, name, message):
    with Run.open(tmp_path / "run", create=True) as run:
        run.add_trajectory(
            0, Trajectory(id="log", task="t", family="f", outcome="failed", turns=[])
        )
        with pytest.raises(BadInput, match=message):
            pin(tmp_path / "baseline.json", run, name)
    assert not (tmp_path / "baseline.json").exists()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{\n<<<<<<< HEAD\n"version": 1}', "line 2.*merge conflict"),
        ("", "not valid JSON"),
        ([], "not a baseline"),
        ({"name": "a package", "version": 1}, "not a baseline"),
        ({"version": 2, "cases": [], "new": 1}, "Upgrade"),
        ({"version": 1, "cases": [CASE | {"passed": 2, "graded": 1}]}, "cases.0: passed is more"),
        ({"version": 1, "cases": [CASE, CASE]}, "2 times"),
        ({"version": 1, "cases": [], "floors": {"plain": 90}}, "floors.plain"),
    ],
)
def test_a_damaged_file_is_refused_with_its_cause(tmp_path, content, message):
    path = tmp_path / "baseline.json"
    path.write_text(content if isinstance(content, str) else json.dumps(content))
    with pytest.raises(BadInput, match=message):
        Baseline.load(path, missing_ok=True)


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    path = tmp_path / "baseline.json"
    baseline = Baseline(version=1, cases=[CASE | {"request": "退款\u2028"}])
    baseline.save(path)
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert Baseline.load(path) == baseline
