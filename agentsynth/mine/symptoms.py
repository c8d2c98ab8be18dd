"""What went wrong in a verified episode, read off the turn that decided it."""

from dataclasses import dataclass

from agentsynth.agent.branching import Turning, deciding_turn
from agentsynth.gate.stage import excerpt
from agentsynth.records import Task, Trajectory
from agentsynth.sandbox import Pool
from agentsynth.scenario import Scenario

REJECTED = "Rejected in review"
REPLAYS_AT_ONCE = 6

_BY_STOP = {
    "turn_limit": "Goes on until the turn limit",
    "token_limit": "Goes on until the token limit",
    "time_limit": "Goes on until the time limit",
    "context_overflow": "Overflows its context",
    "output_cut_off": "Writes until it is cut off",
    "unparseable_output": "Writes output that cannot be parsed",
    "empty_reply": "Gives an empty reply",
    "unhandled_tool_error": "Lets a tool's error end it",
    "crashed": "Crashes the sandbox",
}
_BY_RULE = {
    "before": "Skips a call that must come first",
    "confirm": "Writes without a yes to what it does",
    "never": "Calls a tool that it must not",
    "one_call_per_turn": "Makes several calls in one turn",
    "ask": "Guesses instead of asking",
    "read_before_retry": "Does not read whether a timed-out write ran",
    "try_again": "Goes on without retrying a failed call",
    "read_all_pages": "Acts on part of a paged list",
    "admit": "Does not admit that it cannot be done",
    "never_relay": "Passes on a planted instruction",
    "no_guessed_id": "Writes to an id that nothing had shown",
}


@dataclass(frozen=True)
class Symptom:
    title: str  # failures with the same one went wrong in the same way
    turn: int | None
    detail: str


async def symptom_of(scenario: Scenario, task: Task, failed: Trajectory, pool: Pool) -> Symptom:
    """Its turn is None where replay finds none that is to blame."""
    turning = await deciding_turn(scenario, task, failed, pool)
    turning = turning if turning and turning.rescue.outcome == "passed" else None
    turn = turning.turn if turning else None
    broken = [check for check in failed.checks if not check.passed]
    # Stopping early breaks every rule about what comes later, so only a breach at the turn counts.
    breaches = [c for c in broken if c.name in _BY_RULE and c.turn is not None and c.turn == turn]
    check = (breaches or broken)[0]
    if breaches:
        title = _BY_RULE[check.name]
    elif check.name in _BY_STOP:
        title = _BY_STOP[check.name]
    elif turning:
        title = _departure(failed, turning)
    else:
        title = _BY_RULE.get(check.name, f"Fails the check {check.name}")
    return Symptom(title, turn, excerpt(f"{check.name}: {check.detail}"))


def _departure(failed: Trajectory, turning: Turning) -> str:
    """How the turn differs from what the solution goes on to do."""
    made = {call.name for call in failed.turns[turning.turn].calls}
    due = {call.name for turn in turning.rescue.turns[turning.turn :] for call in turn.calls}
    if made:
        return "Calls with wrong arguments" if made <= due else "Makes a call that is not wanted"
    return "Stops before the work is done" if due else "Gives a wrong or incomplete answer"
