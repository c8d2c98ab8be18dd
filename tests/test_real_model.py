"""A real model on a real server. See docs/models.md for how to serve one and run this."""

import json
import os

import pytest

from agentsynth.models import Endpoint
from agentsynth.scenario.starter import init
from agentsynth.simulate import replay, simulate
from tests import till

pytestmark = pytest.mark.opt_in

# Mostly the tasks that a very small model has a chance on, and short, so that a CPU can serve it.
EASY = {"shop": ["unsubscribe"], "workspace": ["write_note", "count_lines"]}
HARDER = {"shop": ["late_refund"], "workspace": ["find_port"]}
ROLLOUTS = {"shop": 4, "workspace": 1}


@pytest.mark.parametrize("name", EASY)
def test_a_small_model_passes_some_tasks_and_fails_others(name, tmp_path, needs_docker):
    if "TEST_MODEL" not in os.environ:
        pytest.skip("set TEST_MODEL and OPENAI_BASE_URL")
    model = Endpoint(
        model=os.environ["TEST_MODEL"],
        base_url=os.environ["OPENAI_BASE_URL"],
        temperature=0.6,
        max_tokens=80,
    )
    init(tmp_path)
    path = tmp_path / f"scenarios/{name}.yaml"
    tasks = EASY[name] * 6 + HARDER[name]
    cases = [{"task": task, "seed": seed} for seed, task in enumerate(tasks)]
    with path.open("a") as file:
        file.write(f"\nlimits: {{turns: 5}}\ncases: {json.dumps(cases)}\n")
    run = tmp_path / "run"
    report = simulate(path, model=model, rollouts=ROLLOUTS[name], sandbox="docker", out=run)
    assert report.episodes.passed and report.episodes.failed and not report.episodes.errored
    passed = {each.id for each in till.trajectories(run) if each.outcome == "passed"}
    samples = till.rows(run / "samples.jsonl")
    assert samples and {sample["meta"]["trajectory"] for sample in samples} <= passed
    assert replay(run)[0] == report.episodes.total
