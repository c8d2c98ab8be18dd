"""A suite stays out of the training data, whichever way it is named."""

import asyncio
from pathlib import Path

import pytest

from agentsynth.environment import Environment
from agentsynth.errors import BadInput
from agentsynth.export import Options, export
from agentsynth.gate import GateSettings, gate_logs
from agentsynth.gate.suites import families_in
from agentsynth.regress import Baseline, pin
from agentsynth.store import Run
from agentsynth.store.gatings import latest_gating
from tests import till

TASK = till.STATUS_TASK | {"slots": {"order": till.varied(till.STATUS_TASK)["slots"]["order"]}}
MIX = {"language": {"zh": 0}, "difficulty": {"plain": 1, "compound": 0}}


def orders(task):
    return {request.slots["order"] for request in task.requests}


def tasks_of(folder):
    with Run.open(folder) as run:
        return [run.task(each) for each in run.task_positions()]


def sampled(folder):
    ids = {row["id"].partition("-")[0] for row in till.rows(folder / "samples.jsonl")}
    return {order for task in tasks_of(folder) if task.id in ids for order in orders(task)}


@pytest.fixture
def played(project, run):
    """A run with follow-ups, and a suite of one plain task whose order a follow-up asks about."""
    project.write(TASK, modes={"ellipsis": {"slot": "order"}}, mix=MIX)
    folder = Path(run(project.scenarios, tasks=8).run)
    tasks = tasks_of(folder)
    later = {task.requests[1].slots["order"] for task in tasks if task.modes}
    plain = next(task for task in tasks if not task.modes and orders(task) <= later)
    pin(project.baseline, folder, f"{plain.id}-0")
    assert orders(plain) < sampled(folder)
    return folder, sampled(folder) - orders(plain)


def regate(folder, baseline):
    gate_logs([folder], GateSettings(against=[baseline], skip=["semantic"]))
    with Run.open(folder) as run:
        return " ".join(latest_gating(run).notes)


def test_the_gate_drops_every_request_of_a_suite_even_of_a_renamed_scenario(project, played):
    folder, others = played
    assert "no scenario here" not in regate(folder, project.baseline)
    assert sampled(folder) == others
    drops = [row for row in till.rows(folder / "rejected.jsonl") if row["stage"] == "decontaminate"]
    assert {row["reason"] for row in drops} == {"regression_task"}
    assert "baseline.json" in drops[0]["evidence"]

    project.baseline.write_text(project.baseline.read_text().replace('"till', '"former'))
    assert "suite is of former, and no scenario here" in regate(folder, project.baseline)
    assert sampled(folder) == others


def test_held_out_takes_a_path_and_holds_on_a_resumed_run(project, played, run):
    folder, others = played
    run(project.scenarios, tasks=8, held_out=str(project.baseline))
    assert sampled(folder) == others
    assert not export(folder, project.folder / "data", Options("openai")).left_out

    async def drawn():
        async with Environment(project.scenarios, None, str(project.baseline), "local") as env:
            return await env.tasks(8)

    assert set().union(*map(orders, asyncio.run(drawn()))) == others

    follow_up = next(task for task in tasks_of(folder) if task.modes)
    pin(both := project.folder / "both.json", folder, f"{follow_up.id}-0")
    assert len(Baseline.load(both).cases) == 1 and len(families_in(both)) == 2


@pytest.mark.parametrize("named", ["bsae.json", ["bsae.json"], __file__])
def test_what_is_no_baseline_is_refused(named):
    with pytest.raises(BadInput, match=r"no baseline file|not valid JSON"):
        families_in(named)
