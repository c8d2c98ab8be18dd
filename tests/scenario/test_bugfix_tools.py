"""A busy machine makes the project's code slow, and must not make it wrong."""

import runpy

import pytest

from agentsynth.agent.overload import TIMED_OUT
from tests import till


@pytest.fixture
def run_python(monkeypatch):
    tool = runpy.run_path(str(till.ROOT / "tools/bugfix.py"))["run_python"]
    monkeypatch.setitem(tool.__globals__, "CPU_SECONDS", 1)
    return tool


def test_waiting_does_not_count_towards_the_limit(run_python):
    assert run_python("import time; time.sleep(1.5); print('woke')") == "woke\n"


def test_an_endless_loop_is_stopped(run_python):
    with pytest.raises(RuntimeError, match="stopped after 1 s"):
        run_python("while True: pass")


def test_a_fix_that_waits_for_ever_fails_the_hidden_tests(monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(till.ROOT / "scenarios/bugfix")
    checker = runpy.run_path(str(till.ROOT / "scenarios/bugfix/bugfix_tasks.py"))["hidden_tests"]
    monkeypatch.setitem(checker.__globals__, "_ELAPSED_SECONDS", 0.5)
    monkeypatch.chdir(tmp_path)
    with pytest.raises(AssertionError, match=TIMED_OUT):
        checker({"answers": {"__import__('time').sleep(3)": None}, "homes": {}})
