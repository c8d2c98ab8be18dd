"""Making sure that a task's solution passes the task's own checks."""

from langgraph.constants import END

from agentsynth.agent.episode import Cast, new_trajectory, play, verdicts
from agentsynth.agent.graph import Conversation
from agentsynth.agent.policies import ScriptedPolicy
from agentsynth.agent.tools import Tools
from agentsynth.records import Json, Task, Trajectory
from agentsynth.sandbox import Pool, Result, SandboxLost
from agentsynth.scenario import Scenario


async def prove(scenario: Scenario, task: Task, pool: Pool) -> str:
    """Why the solution fails; "" if it passes."""
    if task.faults or scenario.templates[task.template].checkers:
        reference = await play(scenario, task, pool, Cast(ScriptedPolicy()))
    else:
        reference = await _from_its_results(scenario, task)
    if reference.stop_reason == "sandbox_lost":
        raise SandboxLost(reference.error)
    return solution_problem(scenario, reference)


def solution_problem(scenario: Scenario, reference: Trajectory) -> str:
    """Why a reference episode shows that its task's solution is wrong; "" if it does not."""
    place = scenario.templates[reference.template].place
    if reference.stop_reason == "scenario_code_crashed":
        return f"{place(('expect', 'checks'))}: {reference.error}"
    for check in reference.checks:
        if not check.passed:
            return f"{place(('solution',))}: it fails its own check {check.name}: {check.detail}"
    return ""


class _Executed:
    """The results that the solution's calls gave when the task was made."""

    def __init__(self, task: Task) -> None:
        self._steps = (step for step in task.solution if step.kind == "call")

    async def call(self, name: str, arguments: Json) -> Result:
        step = next(self._steps, None)
        if step is None:
            return Result(text="", error=True)
        return Result(text=step.result, error=step.error, changes=step.changes)


async def _from_its_results(scenario: Scenario, task: Task) -> Trajectory:
    """With no fault to inject, running the same calls again would show nothing new."""
    policy = ScriptedPolicy()
    trajectory = new_trajectory(scenario, task, policy)
    tools, locale = Tools(task, trajectory.tools, _Executed(task)), scenario.locale(task.language)
    conversation = Conversation(task, trajectory, policy, tools, None, locale, scenario.spec.limits)
    nodes = {
        "user": conversation.user,
        "agent": conversation.agent,
        "tools": conversation.run_tools,
    }
    node = "user"
    while node != END:
        node = await nodes[node]()
    trajectory.checks = tuple(verdicts(trajectory, conversation.evidence()))
    return trajectory
