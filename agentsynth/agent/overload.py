"""Telling a call that is slow from a machine that was busy."""

import re

from agentsynth.agent.tools import prepared_tools
from agentsynth.records import Task, Trajectory, Turn
from agentsynth.sandbox import Pool
from agentsynth.scenario import Scenario
from agentsynth.verify import Evidence

# The worker's words, or a tool's own. One that merely prints them does so again when tried alone.
TIMED_OUT = re.compile(r"(timed out|stopped) after [\d.e+-]+ ?s", re.IGNORECASE)


class Overloaded(Exception):
    """A call ran out of time among its neighbours, and did not when it was tried alone."""


async def require_timeouts_to_recur(
    scenario: Scenario, task: Task, trajectory: Trajectory, pool: Pool
) -> None:
    if trajectory.outcome == "errored" or not any(map(_timed_out, trajectory.turns)):
        return
    events = Evidence(task, trajectory.turns, scenario.locale(task.language)).events
    last = max(index for index, event in enumerate(events) if _timed_out(event.result))
    async with pool.session(task.seed, alone=True) as session:
        tools = await prepared_tools(scenario, task, scenario.tools_for(task), session)
        for event in events[: last + 1]:
            again = await tools.answer(event.call)
            if _timed_out(event.result) and not _timed_out(again):
                raise Overloaded(
                    f"{event.call.name} timed out, and did not when it was tried alone."
                    " Lower --concurrency, or raise limits.call_seconds."
                )


def _timed_out(turn: Turn) -> bool:
    return turn.error and not turn.fault and bool(TIMED_OUT.search(turn.content[-100:]))
