"""A real model on a real server. See docs/models.md for how to serve one and run this."""

import os

import pytest

from agentsynth.models import Endpoint
from agentsynth.simulate import replay, simulate
from tests import till

pytestmark = pytest.mark.opt_in


@pytest.mark.parametrize("scenario", ["shop", "workspace"])
def test_a_small_model_passes_some_tasks_and_fails_others(scenario, tmp_path, needs_docker):
    if "TEST_MODEL" not in os.environ:
        pytest.skip("set TEST_MODEL and OPENAI_BASE_URL")
    model = Endpoint(
        model=os.environ["TEST_MODEL"],
        base_url=os.environ["OPENAI_BASE_URL"],
        temperature=0.6,
        max_tokens=160,
    )
    path = till.ROOT / f"scenarios/{scenario}.yaml"
    report = simulate(path, model=model, tasks=40, sandbox="docker", concurrency=16, out=tmp_path)
    assert report.episodes.passed and report.episodes.failed and not report.episodes.errored
    passed = {each.id for each in till.trajectories(tmp_path) if each.outcome == "passed"}
    samples = till.rows(tmp_path / "samples.jsonl")
    assert samples and {sample["meta"]["trajectory"] for sample in samples} <= passed
    assert replay(tmp_path)[0] == 40
