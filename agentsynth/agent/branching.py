"""Finding the turn that decided a failure, by letting the solution take over before it."""

from dataclasses import dataclass

from agentsynth.agent.episode import Cast, play
from agentsynth.agent.finishing import remaining_steps
from agentsynth.agent.policies import ScriptedPolicy
from agentsynth.records import Task, Trajectory
from agentsynth.sandbox import Pool
from agentsynth.scenario import Scenario
from agentsynth.verify import Evidence


@dataclass(frozen=True)
class Turning:
    turn: int  # of the failed trajectory: the task could still be passed before it, and not after
    rescue: Trajectory  # the solution taking over at that turn; it passed, or lost its sandbox


async def deciding_turn(
    scenario: Scenario, task: Task, failed: Trajectory, pool: Pool
) -> Turning | None:
    """None if the replay diverges or gives no verdict, or if no turn of the agent is to blame."""
    turns = [index for index, turn in enumerate(failed.turns) if turn.role == "assistant"]
    turns = [index for index in turns if index <= (failed.deciding_turn or index)]
    if failed.stop_reason != "finished":
        turns = _until_it_went_astray(failed, turns)
    for index in reversed(turns):
        seen = Evidence(task, failed.turns[:index], scenario.locale(task.language), failed.system)
        taken = sum(turn.role == "assistant" for turn in seen.turns)
        cast = Cast(ScriptedPolicy(remaining_steps(seen), already_taken=taken))
        rescue = await play(scenario, task, pool, cast, branch=(failed, index))
        if rescue.outcome == "errored":
            # A lost sandbox is reported, to be tried again. A replay would only diverge again.
            return Turning(index, rescue) if rescue.stop_reason == "sandbox_lost" else None
        if rescue.outcome == "passed":
            ours, theirs = rescue.turns[index], failed.turns[index]
            same = (ours.content, ours.calls) == (theirs.content, theirs.calls)
            return None if same else Turning(index, rescue)
    return None


def _until_it_went_astray(failed: Trajectory, turns: list[int]) -> list[int]:
    """An agent that ran into a limit by looping went wrong at its first repeat, not its last."""
    seen = set()
    for count, index in enumerate(turns):
        turn, answer = failed.turns[index], failed.turns[index + 1 : index + 2]
        calls = [(call.name, call.arguments) for call in turn.calls]
        exchange = repr((calls or turn.content, [each.content for each in answer if turn.calls]))
        if exchange in seen and not any(each.fault for each in answer):
            return turns[: count + 1]
        seen.add(exchange)
    return turns
