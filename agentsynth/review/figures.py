"""The figures of the overview and the heat map, from one pass over an index."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from agentsynth.records import Usage
from agentsynth.report import FIRST_BATCH, PLAIN, Tally
from agentsynth.store import Run
from agentsynth.store.gatings import Gating


@dataclass(slots=True)
class Figures:
    episodes: Tally = field(default_factory=Tally)
    tokens: Usage = field(default_factory=Usage)
    failed_checks: Counter[str] = field(default_factory=Counter)
    # As in the report, these count each task's first batch alone.
    scenarios: dict[str, Tally] = field(default_factory=lambda: defaultdict(Tally))
    modes: dict[str, Tally] = field(default_factory=lambda: defaultdict(Tally))
    crossed: dict[tuple[str, str], Tally] = field(default_factory=lambda: defaultdict(Tally))


def read_figures(run: Run) -> Figures:
    figures = Figures()
    cells = run.db.execute(
        "SELECT scenario, modes, idle_modes, sampled_for, outcome, superseded, cause, count(*),"
        " sum(prompt_tokens), sum(completion_tokens) FROM trajectories GROUP BY 1, 2, 3, 4, 5, 6, 7"
    ).fetchall()
    for scenario, modes, idle, why, outcome, superseded, cause, count, prompt, completion in cells:
        figures.tokens.prompt_tokens += prompt
        figures.tokens.completion_tokens += completion
        if superseded:
            continue
        figures.episodes.add(outcome, count)
        if outcome == "failed" and cause:
            figures.failed_checks[cause] += count
        if scenario and why == FIRST_BATCH:
            figures.scenarios[scenario].add(outcome, count)
            for mode in json.loads(modes) or [PLAIN] * (idle == "[]"):
                figures.modes[mode].add(outcome, count)
                figures.crossed[scenario, mode].add(outcome, count)
    return figures


def weakest_first(tallies: dict[str, Tally]) -> list[tuple[str, Tally]]:
    def weakness(item: tuple[str, Tally]) -> tuple[bool, float, str]:
        return item[1].pass_rate is None, item[1].pass_rate or 0, item[0]

    return sorted(tallies.items(), key=weakness)


def funnel(gating: Gating) -> Iterator[tuple[str, int, int]]:
    """Each stage, how many samples it dropped, and how many were left after it."""
    left = gating.cut
    for stage, dropped in gating.dropped.items():
        left -= dropped
        yield stage, dropped, left
