"""Telling a call that is slow from a machine that was busy."""

import asyncio
import re
from contextlib import suppress

from agentsynth.agent.tools import prepared_tools
from agentsynth.records import Check, Task, Trajectory, Turn
from agentsynth.sandbox import Pool
from agentsynth.scenario import Scenario
from agentsynth.verify import Evidence, run_checkers

# The worker's words, or a tool's own. One that merely prints them does so again when tried alone.
TIMED_OUT = re.compile(r"(timed out|stopped) after [\d.e+-]+ ?s", re.IGNORECASE)


class Overloaded(Exception):
    """A call ran out of time among its neighbours, and did not when it was tried alone."""

    def __str__(self) -> str:
        return (
            f"{self.args[0]} timed out, and did not when it was tried alone."
            " Lower --concurrency, or raise the scenario's `limits`."
        )


async def require_timeouts_to_recur(
    scenario: Scenario, task: Task, trajectory: Trajectory, own_checks: list[Check], pool: Pool
) -> None:
    """`own_checks`: what the scenario's checkers found."""
    slow_checks = sum(map(_check_timed_out, own_checks))
    if trajectory.outcome == "errored" or not (
        slow_checks or any(map(_timed_out, trajectory.turns))
    ):
        return
    seen = Evidence(task, trajectory.turns, scenario.locale(task.language))
    events = list(seen.events)
    while not slow_checks and not _timed_out(events[-1].result):
        events.pop()
    async with pool.session(task.seed, alone=True) as session:
        tools = await prepared_tools(scenario, task, scenario.tools_for(task), session)
        for event in events:
            again = await tools.answer(event.call)
            if _timed_out(event.result) and not _timed_out(again):
                raise Overloaded(event.call.name)
        if slow_checks:
            checks = await run_checkers(scenario.templates[task.template].checkers, seen, session)
            if sum(map(_check_timed_out, checks)) < slow_checks:
                raise Overloaded("A checker")


async def require_slowness_to_recur(
    scenario: Scenario, task: Task, trajectory: Trajectory, pool: Pool
) -> None:
    """An agent is charged with the time limit only if its calls take half of it when alone."""
    if (trajectory.outcome, trajectory.stop_reason) != ("failed", "time_limit"):
        return
    async with pool.session(task.seed, alone=True) as session:
        tools = await prepared_tools(scenario, task, scenario.tools_for(task), session)
        with suppress(TimeoutError):
            async with asyncio.timeout(scenario.spec.limits.seconds / 2):
                for call in (call for turn in trajectory.turns for call in turn.calls):
                    await tools.answer(call)
            raise Overloaded("The episode")


def _check_timed_out(check: Check) -> bool:
    return bool(TIMED_OUT.search(check.detail))


def _timed_out(turn: Turn) -> bool:
    return turn.error and not turn.fault and bool(TIMED_OUT.search(turn.content[-100:]))
