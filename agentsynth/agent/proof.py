"""Playing a task's own solution, which must pass the task's own checks."""

from agentsynth.agent.episode import Cast, conclude, new_trajectory, note_modes, play
from agentsynth.agent.graph import Conversation, converse
from agentsynth.agent.policies import ScriptedPolicy
from agentsynth.agent.tools import Tools
from agentsynth.records import Json, Task, Trajectory
from agentsynth.sandbox import Pool, Result, SandboxLost
from agentsynth.scenario import Scenario


async def play_reference(scenario: Scenario, task: Task, pool: Pool, cast: Cast) -> Trajectory:
    """The reference agent's episode. Calls that have already been executed are not run twice."""
    if not _was_executed(scenario, task) or cast.user_model:
        return await play(scenario, task, pool, cast)
    policy = ScriptedPolicy()
    trajectory = new_trajectory(scenario, task, policy)
    tools, locale = Tools(task, trajectory.tools, _Executed(task)), scenario.locale(task.language)
    conversation = Conversation(task, trajectory, policy, tools, None, locale, scenario.spec.limits)
    await converse(conversation, through_graph=cast.through_graph)
    conclude(trajectory, conversation.evidence(), [])
    note_modes(task, trajectory)
    return trajectory


async def prove(scenario: Scenario, task: Task, pool: Pool) -> str:
    """Why the solution fails; "" if it passes."""
    cast = Cast(ScriptedPolicy(), through_graph=False)
    reference = await play_reference(scenario, task, pool, cast)
    if reference.stop_reason in ("sandbox_lost", "overloaded"):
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


def _was_executed(scenario: Scenario, task: Task) -> bool:
    """Making a task runs its solution in a sandbox. Faults and checkers need another run."""
    if scenario.blueprint.services or scenario.blueprint.servers:
        return False  # their clocks and sequences are not ours, so only a second run proves it
    return not (task.broken or task.faults or scenario.templates[task.template].checkers)
