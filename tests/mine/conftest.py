import shutil

import pytest

from agentsynth.gate import GateSettings
from agentsynth.simulate import simulate
from tests.mine import desk
from tests.stub_server import StubServer


@pytest.fixture(scope="session")
def weak_model():
    with StubServer() as server:
        server.answer = desk.model
        yield server
        server.shutdown()


@pytest.fixture(scope="session")
def weak_run(tmp_path_factory, weak_model, needs_local):
    home = tmp_path_factory.mktemp("weak")
    simulate(
        desk.write(home / "scenarios"),
        model=weak_model.endpoint(temperature=0.3),
        tasks=110,
        sandbox="local",
        gate=GateSettings(skip=["semantic", "balance", "dedup"]),
        out=home / "run",
    )
    return home / "run"


@pytest.fixture
def own_run(weak_run, tmp_path):
    """A copy that a test may change."""
    return shutil.copytree(weak_run, tmp_path / "copy")
