import pytest

from agentsynth.generate import generate
from tests.generate.desk import DESK


@pytest.fixture
def grow(tmp_path, stub, needs_local):
    def grow(model, scenario=DESK / "desk.yaml", **options):
        stub.answer = model
        defaults = {"method": "self-instruct", "out": tmp_path / "out", "sandbox": "local"}
        small = {"proposals": 1, "cases": 1, "repairs": 0, "concurrency": 1}
        return generate(scenario, model=stub.endpoint(), **defaults | small | options)

    return grow
