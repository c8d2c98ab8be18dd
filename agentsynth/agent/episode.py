"""One episode from start to verdict, telling the agent's faults from everyone else's."""

import asyncio
from contextlib import nullcontext
from dataclasses import dataclass

from agentsynth.agent.graph import FINISHED, Conversation, converse
from agentsynth.agent.model_user import UserOffScript
from agentsynth.agent.overload import (
    Overloaded,
    require_slowness_to_recur,
    require_timeouts_to_recur,
)
from agentsynth.agent.own import AgentCrashed, OwnAgent
from agentsynth.agent.policies import REFERENCE, Policy
from agentsynth.agent.tools import prepared_tools
from agentsynth.models import Client, ModelDown, ModelRefused
from agentsynth.records import Check, Task, Trajectory, Turn
from agentsynth.sandbox import CodeBroken, EpisodeDied, Pool, SandboxLost, Session
from agentsynth.scenario import Scenario
from agentsynth.verify import Evidence, grade, mark_flaws, run_checkers

Branch = tuple[Trajectory, int]  # a recorded trajectory, and one of its assistant turns


class ReplayDiverged(Exception):
    """The recorded calls no longer rebuild the state, so no branch can start from it."""


BROKEN_SOLUTION = "broken_solution"
_NOT_THE_AGENTS_FAULT: dict[type[Exception], str] = {
    SandboxLost: "sandbox_lost",
    CodeBroken: "scenario_code_crashed",
    ModelDown: "model_down",
    ModelRefused: "model_refused",
    AgentCrashed: "agent_crashed",
    Overloaded: "overloaded",
    UserOffScript: "user_off_script",
    ReplayDiverged: "replay_diverged",
}


@dataclass(frozen=True)
class Cast:
    policy: Policy | OwnAgent
    user_model: Client | None = None
    timed: bool = True  # off: only the time that tools take counts towards the limit
    through_graph: bool = True  # off for scripted episodes that are never recorded


async def play(
    scenario: Scenario, task: Task, pool: Pool, cast: Cast, branch: Branch | None = None
) -> Trajectory:
    """With `branch`, the turns before that one are replayed, and the policy goes on from there."""
    trajectory = new_trajectory(scenario, task, cast.policy)
    if branch:
        trajectory.parent, trajectory.branch_turn = branch[0].id, branch[1]
        trajectory.turns = [_as_context(turn) for turn in branch[0].turns[: branch[1]]]
    if task.broken:
        trajectory.stop_reason, trajectory.error = BROKEN_SOLUTION, task.broken
        return trajectory
    try:
        try:
            async with pool.session(task.seed) as session:
                own_checks = await _play_in(session, scenario, task, trajectory, cast)
            await require_slowness_to_recur(scenario, task, trajectory, pool)
            await require_timeouts_to_recur(scenario, task, trajectory, own_checks, pool)
        except EpisodeDied as death:
            await _assign_blame(death, scenario, task, trajectory, pool)
    except tuple(_NOT_THE_AGENTS_FAULT) as error:
        trajectory.outcome, trajectory.checks = "errored", ()
        trajectory.stop_reason, trajectory.error = _NOT_THE_AGENTS_FAULT[type(error)], str(error)
    note_modes(task, trajectory)
    return trajectory


def _as_context(turn: Turn) -> Turn:
    return turn.model_copy(update={"flaw": "copied_context"}) if turn.role == "assistant" else turn


def new_trajectory(scenario: Scenario, task: Task, policy: Policy | OwnAgent) -> Trajectory:
    return Trajectory(
        id=task.id,
        task=task.id,
        family=task.family,
        outcome="errored",
        system=scenario.system_for(task),
        tools=scenario.tools_for(task),
        turns=[],
        model=policy.name,
        scenario=task.scenario,
        template=task.template,
        language=task.language,
        persona=task.persona,
        split=task.split,
    )


async def _play_in(
    session: Session, scenario: Scenario, task: Task, trajectory: Trajectory, cast: Cast
) -> list[Check]:
    """Play and grade. Returns what the scenario's own checkers found."""
    limits = scenario.spec.limits
    tools = await prepared_tools(scenario, task, trajectory.tools, session)
    locale = scenario.locale(task.language)
    if difference := await tools.replay(Evidence(task, trajectory.turns, locale).events):
        raise ReplayDiverged(f"Turn {difference.turn} gives another result than was recorded.")
    agent = cast.policy
    playing = agent.playing(task, trajectory) if isinstance(agent, OwnAgent) else nullcontext(agent)
    try:
        with playing as policy:
            conversation = Conversation(
                task, trajectory, policy, tools, cast.user_model, locale, limits
            )
            async with asyncio.timeout(limits.seconds if cast.timed else None):
                await converse(conversation, through_graph=cast.through_graph)
    except TimeoutError:
        trajectory.stop_reason = "time_limit"
        if conversation.tool_seconds < limits.seconds / 2:
            trajectory.error = (
                "Most of the time went on waiting for the model. Lower --concurrency."
            )
            return []
    seen, template = conversation.evidence(), scenario.templates[task.template]
    checkers = template.checkers if trajectory.stop_reason == FINISHED else []
    own_checks = await run_checkers(checkers, seen, session)
    conclude(trajectory, seen, own_checks)
    if (
        trajectory.outcome == "passed"
        and template.spec.expect.judged
        and cast.policy.name != REFERENCE
    ):
        trajectory.outcome = "unverified"
    return own_checks


def conclude(trajectory: Trajectory, seen: Evidence, own_checks: list[Check]) -> None:
    trajectory.checks = (_stopped(trajectory), *grade(seen), *own_checks)
    trajectory.outcome = "passed" if all(check.passed for check in trajectory.checks) else "failed"
    if trajectory.outcome == "passed":
        mark_flaws(seen)


def _stopped(trajectory: Trajectory) -> Check:
    if trajectory.stop_reason == FINISHED:
        return Check(name=FINISHED, passed=True)
    detail = trajectory.error or trajectory.stop_reason.replace("_", " ")
    return Check(name=trajectory.stop_reason, passed=False, detail=detail)


async def _assign_blame(
    death: EpisodeDied, scenario: Scenario, task: Task, trajectory: Trajectory, pool: Pool
) -> None:
    """A neighbour can get an innocent episode killed, so its calls are tried again alone."""
    trajectory.outcome, trajectory.checks = "errored", ()
    trajectory.stop_reason, trajectory.error = "crashed", f"The sandbox was ended: {death}."
    async with pool.session(task.seed, alone=True) as session:
        culprit, answered = None, 0
        try:
            tools = await prepared_tools(scenario, task, scenario.tools_for(task), session)
            for index, turn in enumerate(trajectory.turns):
                for call in turn.calls:
                    culprit = index
                    await tools.answer(call)
                    answered += 1
        except EpisodeDied:
            # A server that now dies at a call which it had answered is flaky by itself.
            earlier = answered < sum(turn.role == "tool" for turn in trajectory.turns)
            flaky = earlier and (scenario.blueprint.servers or scenario.blueprint.services)
            if culprit is not None and not flaky:
                trajectory.outcome = "failed"
                trajectory.checks = (_stopped(trajectory).model_copy(update={"turn": culprit}),)


def note_modes(task: Task, trajectory: Trajectory) -> None:
    """A fault counts once it has fired, and a later request once it has been made."""
    fired = {turn.fault for turn in trajectory.turns}
    offered = {name for name, schema in task.tool_edits.items() if schema}
    # A fault that only answers calls to an added tool is a side of offering that tool.
    must_fire = {f.mode for f in task.faults if not (f.effect == "refuse" and f.tool in offered)}
    made = sum(turn.act == "request" for turn in trajectory.turns)
    unmade = {request.mode for request in task.requests[made:]}
    idle = (must_fire - fired) | unmade
    trajectory.modes = tuple(mode for mode in task.modes if mode not in idle)
    trajectory.idle_modes = tuple(mode for mode in task.modes if mode in idle)
