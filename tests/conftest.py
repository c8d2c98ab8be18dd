import os

import pytest

from agentsynth.sandbox.backends import DockerBackend, LocalBackend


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
