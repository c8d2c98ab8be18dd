"""Finding turns that are known to be wrong.

Most turns of a failed run are fine, so a turn counts as wrong only on one of four grounds.
"""

from collections import defaultdict
from dataclasses import dataclass

from agentsynth.export.fingerprints import action, call_key, call_keys, situations
from agentsynth.formats.log import NOT_A_TARGET, ORDINARY_ENDINGS
from agentsynth.gate.effects import Effect, effects, named_like_a_read
from agentsynth.records import Trajectory
from agentsynth.store import Run

BRANCH = "branch"  # another turn in its place was played to the end, and passed
CHECK = "check"  # a failed check, or the source's label, names the turn
LAST_DIFFERENCE = "last_difference"  # it left a passing rollout's path, and nothing came after it
STRAY_CALL = "stray_call"  # it left that path with a write that no passing rollout makes


@dataclass(frozen=True, slots=True)
class Mistake:
    trajectory: str
    turn: int
    grounds: str
    situation: str  # see `situations`
    action: str


def find_mistakes(run: Run) -> list[Mistake]:
    """The distinct mistakes of failed trajectories that are not held out, at most one of each."""
    found: list[Mistake | None] = []
    unexplained: dict[str, list[str]] = defaultdict(list)
    branched = {each.parent: each.branch_turn for each in run.trajectories("passed") if each.parent}
    for failed in run.trajectories("failed"):
        # What a teacher or a hinted model gets wrong is not what the model is to unlearn.
        if failed.split == "held_out" or failed.sampled_for in ("teacher", "hint"):
            continue
        if (turn := branched.get(failed.id)) is not None:
            found.append(_mistake(failed, turn, BRANCH))
        elif (turn := failed.deciding_turn) is not None:
            found.append(_mistake(failed, turn, CHECK))
        else:
            unexplained[failed.task].append(failed.id)
    passed: dict[str, list[str]] = defaultdict(list)
    for trajectory in run.trajectories("passed") if unexplained else ():
        if trajectory.task in unexplained:
            passed[trajectory.task].append(trajectory.id)
    for task, ids in passed.items():
        rollouts = list(filter(None, map(run.trajectory, ids)))
        failures = filter(None, map(run.trajectory, unexplained[task]))
        found += (_departure(failed, rollouts) for failed in failures)
    distinct: dict[tuple[str, str], Mistake] = {}
    for mistake in filter(None, found):
        distinct.setdefault((mistake.situation, mistake.action), mistake)
    return list(distinct.values())


def _departure(failed: Trajectory, passed: list[Trajectory]) -> Mistake | None:
    """The first turn at which a failed rollout is on no passing rollout's path."""
    paths = {
        step
        for rollout in passed
        for step in zip(situations(rollout), map(action, rollout.turns), strict=True)
    }
    reached = {situation for situation, _ in paths}
    for index, (situation, turn) in enumerate(zip(situations(failed), failed.turns, strict=True)):
        if situation not in reached:
            return None
        if (situation, action(turn)) in paths:
            continue
        right_calls = {
            call for rollout in passed for own in rollout.turns for call in call_keys(own)
        }
        strays = call_keys(turn) - right_calls
        if _is_last_word(failed, index) and (strays or not turn.calls):
            return _mistake(failed, index, LAST_DIFFERENCE)
        did_harm = any(
            call_key(effect.call) in strays and _may_harm(effect)
            for effect in effects(failed)
            if effect.turn == index
        )
        return _mistake(failed, index, STRAY_CALL) if did_harm else None
    return None


def _may_harm(effect: Effect) -> bool:
    """A look-up that nobody else needed is no reason to fail."""
    changes = effect.result.changes if effect.result else None
    return not named_like_a_read(effect.call.name) if changes is None else bool(changes)


def _is_last_word(failed: Trajectory, turn: int) -> bool:
    later = failed.turns[turn + 1 :]
    spoke_again = any(other.role == "assistant" for other in later)
    return not later or (not spoke_again and failed.stop_reason in ORDINARY_ENDINGS)


def _mistake(failed: Trajectory, turn: int, grounds: str) -> Mistake | None:
    if not 0 <= turn < len(failed.turns) or failed.turns[turn].role != "assistant":
        return None
    # Where the scripted user did not understand the agent, the fault may be the script's.
    misunderstood = any(each.act == "neutral" for each in failed.turns[: turn + 2])
    if misunderstood or failed.turns[turn].flaw == NOT_A_TARGET:
        return None
    situation = list(situations(failed))[turn]
    return Mistake(failed.id, turn, grounds, situation, action(failed.turns[turn]))
