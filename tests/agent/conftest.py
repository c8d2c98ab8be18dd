import pytest

from agentsynth.sandbox.backends import LocalBackend


@pytest.fixture(autouse=True)
def probed_once(needs_local, monkeypatch):
    monkeypatch.setattr(LocalBackend, "problem", lambda _: None)
