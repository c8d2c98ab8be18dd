"""What is measured after each round, always on the same suite."""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from pydantic_core import to_json

from agentsynth.records import Record
from agentsynth.regress import Comparison
from agentsynth.store import Run
from agentsynth.text.words import words


class Evaluation(Record):
    tasks: int
    pass_rate: float
    modes: dict[str, float | None]  # pass rates
    regressed: list[str]  # significantly worse than in round 0
    # Training a model on its own output tends to narrow it. Both figures depend on the number of
    # episodes, which is why they are taken on the suite and not on the data.
    routes: int  # distinct sequences of tools called
    wording: float | None  # the share of the replies' word pairs that are distinct


@dataclass(frozen=True)
class Round:
    number: int
    model: str  # after the round's training
    data: dict[str, int]  # rows, by the training file's path inside the folder
    evaluation: Evaluation


def evaluation(comparison: Comparison, episodes: Path) -> Evaluation:
    routes = set()
    pairs: Counter[tuple[str, str]] = Counter()
    with Run.open(episodes) as run:
        for trajectory in run.trajectories("passed", "failed"):
            turns = [turn for turn in trajectory.turns if turn.role == "assistant"]
            routes.add(tuple(call.name for turn in turns for call in turn.calls))
            pairs.update(pair for turn in turns for pair in pairwise(words(turn.content)))
    everything, *modes = comparison.groups
    return Evaluation(
        tasks=len(everything.tasks),
        pass_rate=everything.rate or 0,
        modes={group.name: group.rate for group in modes},
        regressed=[group.name for group in comparison.groups if group.regressed],
        routes=len(routes),
        wording=len(pairs) / pairs.total() if pairs else None,
    )


def as_json(rounds: list[Round]) -> str:
    return to_json(rounds, indent=2).decode() + "\n"
