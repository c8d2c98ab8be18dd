import os

import pytest

from tests.simulate import rig
from tests.stub_server import StubServer


@pytest.fixture(scope="session")
def needs_root():
    if os.geteuid():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("It needs root.")


@pytest.fixture(scope="session")
def path(tmp_path_factory):
    return rig.scenario(tmp_path_factory.mktemp("rig"))


@pytest.fixture(scope="session")
def unbroken(path, needs_local):
    with StubServer() as server:
        server.answer = rig.clerk
        report = rig.play(path, server.endpoint(), path.parent.parent / "run")
        server.shutdown()
    assert report.episodes.failed and not report.episodes.errored and report.samples.kept > 60
    return rig.result(path.parent.parent / "run")


@pytest.fixture
def clerk(stub):
    stub.answer = rig.clerk
    return stub
