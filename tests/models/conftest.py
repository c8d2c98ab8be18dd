import pytest

from tests.models import tiny


@pytest.fixture(autouse=True)
def quick_backoff(monkeypatch):
    monkeypatch.setattr("agentsynth.models.servers.FIRST_BACKOFF", 0.001)


@pytest.fixture(scope="session")
def random_model(tmp_path_factory):
    return tiny.save(tmp_path_factory.mktemp("random"), tiny.model())
