"""A run's tallies, from one pass over an index: fast enough for a screen to follow a run."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from pydantic import computed_field

from agentsynth.records import Record, Usage
from agentsynth.store import Run
from agentsynth.store.gatings import Gating

PLAIN = "plain"
FIRST_BATCH = "first_batch"


class Tally(Record):
    total: int = 0
    passed: int = 0
    failed: int = 0
    errored: int = 0
    unverified: int = 0

    @computed_field  # type: ignore[prop-decorator]
    @property
    def pass_rate(self) -> float | None:
        """Errored episodes say nothing about the agent, so they are left out."""
        return self.passed / graded if (graded := self.passed + self.failed) else None

    def add(self, outcome: str, count: int) -> None:
        self.total += count
        setattr(self, outcome, getattr(self, outcome) + count)


@dataclass(slots=True)
class Figures:
    episodes: Tally = field(default_factory=Tally)
    tokens: Usage = field(default_factory=Usage)
    failed_checks: Counter[str] = field(default_factory=Counter)
    sampled_for: dict[str, Tally] = field(default_factory=lambda: defaultdict(Tally))
    # These count each task's first batch alone.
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
        figures.sampled_for[why].add(outcome, count)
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
