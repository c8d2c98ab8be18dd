"""The numbers behind the difficulty and diversity plots."""

import math
from collections import Counter
from dataclasses import dataclass

from agentsynth.records import Trajectory
from agentsynth.store import Run
from agentsynth.store.gatings import outcomes_by_task

MOST_READ = 5000
_CURVE_POINTS = 60
_LENGTH_BINS = 10


@dataclass(frozen=True, slots=True)
class Diversity:
    read: int
    # (episodes read, distinct among them): a curve that flattens means that more would repeat.
    curves: dict[str, list[tuple[int, int]]]
    lengths: dict[str, int]
    shares: dict[str, Counter[str]]


def difficulty(run: Run) -> dict[str, int]:
    """Tasks, by how often their first rollouts passed."""
    names = ("never", "under half", "half or more", "always")
    bands = Counter(
        names[(passed > 0) + (2 * passed >= graded) + (passed == graded)]
        for _, passed, graded in outcomes_by_task(run)
    )
    return {name: bands[name] for name in names} if bands else {}


def diversity(run: Run, total: int) -> Diversity:
    """From episodes spread evenly over the run."""
    names = run.db.execute(
        "SELECT id FROM trajectories WHERE NOT superseded AND outcome != 'errored'"
        " ORDER BY position, rollout, id"
    ).fetchall()[:: math.ceil(total / MOST_READ) or 1]
    seen: dict[str, set[object]] = {"first requests": set(), "sequences of tools": set()}
    curves = {name: [(0, 0)] for name in seen}
    shares: dict[str, Counter[str]] = {name: Counter() for name in ("Task", "Tool", "Language")}
    lengths = []
    step = math.ceil(len(names) / _CURVE_POINTS)
    trajectories = filter(None, (run.trajectory(name) for (name,) in names))
    for number, each in enumerate(trajectories, 1):
        tools = tuple(call.name for turn in each.turns for call in turn.calls)
        seen["first requests"].add(_request(each))
        seen["sequences of tools"].add(tools)
        if number % step == 0 or number == len(names):
            for name, distinct in seen.items():
                curves[name].append((number, len(distinct)))
        shares["Task"].update([f"{each.scenario}/{each.template}"] * bool(each.template))
        shares["Tool"].update(set(tools))
        shares["Language"].update(filter(None, [each.language]))
        lengths.append(sum(turn.role == "assistant" for turn in each.turns))
    return Diversity(len(lengths), curves, _histogram(lengths), shares)


def _request(trajectory: Trajectory) -> str:
    return next((turn.content for turn in trajectory.turns if turn.role == "user"), "")


def _histogram(values: list[int]) -> dict[str, int]:
    if not values:
        return {}
    low, high = min(values), max(values)
    width = math.ceil((high - low + 1) / _LENGTH_BINS)
    counts = Counter((value - low) // width for value in values)
    return {
        f"{start}" if width == 1 else f"{start}–{start + width - 1}": counts[number]
        for number, start in enumerate(range(low, high + 1, width))
    }
