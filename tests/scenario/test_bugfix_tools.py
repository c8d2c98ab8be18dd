"""A busy machine makes the project's code slow, and must not make it wrong."""

import runpy

import pytest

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
