import pytest
import yaml

from agentsynth.agent import Cast, ScriptedPolicy, play
from agentsynth.records import Step
from agentsynth.scenario import load_scenarios
from agentsynth.tasks import Cell, Drawing


@pytest.fixture
def load(tmp_path):
    def load(data, sandbox="local"):
        (tmp_path / "scenario.yaml").write_text(yaml.safe_dump(data, sort_keys=False))
        return load_scenarios(tmp_path, sandbox=sandbox)[0]

    return load


@pytest.fixture
def attempt():
    """An episode of the scenario's only task, in which the agent makes these calls."""

    async def attempt(scenario, pool, *calls, policy=ScriptedPolicy):
        (template,) = scenario.templates.values()
        task = await Drawing({scenario: pool}, 0).draft(Cell(scenario, template, "en"), "seed")
        assert not task.broken
        steps = [Step(kind="call", tool=tool, arguments=arguments) for tool, arguments in calls]
        return await play(scenario, task, pool, Cast(policy([*steps, task.solution[-1]])))

    return attempt
