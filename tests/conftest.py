import os

import hypothesis
import pytest

from agentsynth.gate import GateSettings
from agentsynth.sandbox.backends import DockerBackend, LocalBackend
from agentsynth.simulate import simulate
from tests import till
from tests.stub_server import StubServer, in_turn

# The same examples on every run, and no clock in any verdict.
hypothesis.settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    phases=["explicit", "generate"],  # shrinking whole runs takes minutes
    suppress_health_check=["too_slow", "function_scoped_fixture"],
)
hypothesis.settings.load_profile("seeded")


def require(backend):
    """Skip where a backend cannot run, except in CI, where that would hide a broken set-up."""
    problem = backend().problem()
    if problem:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(problem)


@pytest.fixture(scope="session")
def needs_docker():
    require(DockerBackend)


@pytest.fixture(scope="session")
def needs_local():
    require(LocalBackend)


@pytest.fixture(scope="module")
def anyio_backend():
    return "asyncio"


@pytest.fixture
def stub():
    with StubServer() as server:
        yield server
        server.shutdown()


@pytest.fixture
def run(tmp_path, needs_local):
    """`simulate` into one folder, in the sandbox that starts fastest."""

    def run(scenario, **options):
        defaults = {"tasks": 1, "sandbox": "local", "out": tmp_path / "run"}
        return simulate(scenario, gate=GateSettings(skip=["semantic"]), **defaults | options)

    return run


@pytest.fixture
def episode(tmp_path, stub, run):
    """One episode of the till scenario, in which the model gives these answers in turn."""

    def episode(*answers, **scenario):
        stub.answer = in_turn(*answers)
        path = till.write(tmp_path / "scenarios", **scenario)
        return till.trajectories(run(path, model=stub.endpoint()).run)[0]

    return episode
