import shutil

import pytest

from agentsynth.generate import generate
from tests.generate.desk import DESK


@pytest.fixture
def plain_desk(tmp_path):
    """Without failure modes, whose cases take most of the time."""
    path = shutil.copytree(DESK, tmp_path / "desk") / "desk.yaml"
    path.write_text(path.read_text().partition("failure_modes")[0])
    return path


@pytest.fixture
def grow(tmp_path, stub, plain_desk, needs_local):
    def grow(model, scenario=plain_desk, **options):
        stub.answer = model
        defaults = {"method": "self-instruct", "out": tmp_path / "out", "sandbox": "local"}
        small = {"proposals": 1, "cases": 1, "repairs": 0, "concurrency": 1}
        return generate(scenario, model=stub.endpoint(), **defaults | small | options)

    return grow
