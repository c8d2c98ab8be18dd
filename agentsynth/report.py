"""A run in figures."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Iterable

from pydantic import Field, computed_field

from agentsynth.records import Record, Usage
from agentsynth.store import Run
from agentsynth.store.gatings import latest_gating, outcomes_by_task
from agentsynth.store.imports import import_drops

PLAIN = "plain"
_LONGEST_K = 16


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


class Samples(Record):
    cut: int = 0
    kept: int = 0
    dropped: dict[str, int] = Field(default_factory=dict)
    reasons: dict[str, dict[str, int]] = Field(default_factory=dict)
    not_run: dict[str, str] = Field(default_factory=dict)


class Cause(Record):
    reason: str
    count: int
    example: str  # a failed trajectory's id, or an error's message


class Report(Record):
    run: str
    model: str | None
    sandbox: str | None  # "none" where tools ran unisolated; None for imported logs
    episodes: Tally
    samples: Samples
    pass_hat_k: dict[str, float]
    scenarios: dict[str, Tally]
    modes: dict[str, Tally]
    idle_modes: dict[str, int]  # episodes in which a planned mode never took effect
    coverage: dict[str, dict[str, int]]  # episodes, by task and by the other dimensions' values
    failures: list[Cause]
    errors: list[Cause]
    unclassified_turns: int
    unreadable_records: int
    tokens: Usage
    void: str | None
    notes: list[str]


def build_report(run: Run) -> Report:
    episodes = Tally()
    scenarios: dict[str, Tally] = defaultdict(Tally)
    modes: dict[str, Tally] = defaultdict(Tally)
    coverage: dict[str, Counter[str]] = defaultdict(Counter)
    idle: Counter[str] = Counter()
    for scenario, template, language, persona, active, inactive, outcome, count in run.db.execute(
        "SELECT scenario, template, language, persona, modes, idle_modes, outcome, count(*)"
        " FROM trajectories WHERE NOT superseded GROUP BY 1, 2, 3, 4, 5, 6, 7"
    ):
        episodes.add(outcome, count)
        if not scenario:
            continue
        active, inactive = json.loads(active), json.loads(inactive)
        scenarios[scenario].add(outcome, count)
        for mode in active or [PLAIN] * (not inactive):
            modes[mode].add(outcome, count)
        idle.update(dict.fromkeys(inactive, count))
        values = [*(active + inactive or [PLAIN]), f"language:{language}", f"persona:{persona}"]
        coverage[f"{scenario}/{template}"].update(dict.fromkeys(values, count))
    unclassified, prompt_tokens, completion_tokens = run.db.execute(
        "SELECT total(unclassified_turns * (NOT superseded)), total(prompt_tokens),"
        " total(completion_tokens) FROM trajectories"
    ).fetchone()
    gating = latest_gating(run)
    notes = list(run.setting("notes") or [])
    samples = Samples(not_run={"gate": "the run was stopped before it"})
    if gating:
        samples = Samples(**{name: getattr(gating, name) for name in Samples.model_fields})
        notes += gating.notes
        notes += ["Episodes were added after the samples were gated."] * gating.stale
    return Report(
        run=str(run.folder),
        model=run.setting("model"),
        sandbox=run.setting("sandbox"),
        episodes=episodes,
        samples=samples,
        pass_hat_k=pass_hat_k((passed, graded) for _, passed, graded in outcomes_by_task(run)),
        scenarios=scenarios,
        modes=dict(sorted(modes.items(), key=lambda item: (item[0] != PLAIN, item[0]))),
        idle_modes=idle,
        coverage={task: dict(sorted(counts.items())) for task, counts in coverage.items()},
        failures=_failures(run),
        errors=_errors(run),
        unclassified_turns=unclassified,
        unreadable_records=sum(1 for _ in import_drops(run)),
        tokens=Usage(prompt_tokens=prompt_tokens, completion_tokens=completion_tokens),
        void=gating.void if gating else None,
        notes=notes,
    )


def write_report(run: Run) -> Report:
    report = build_report(run)
    unfinished = run.folder / ".report.json"
    unfinished.write_text(report.model_dump_json(indent=2) + "\n", "utf-8")
    unfinished.replace(run.folder / "report.json")
    return report


def pass_hat_k(tasks: Iterable[tuple[int, int]]) -> dict[str, float]:
    """The chance that k rollouts of a task all pass, over the tasks that have k graded ones."""
    counts = Counter(tasks)
    chances = {}
    for k in range(1, min(max((graded for _, graded in counts), default=0), _LONGEST_K) + 1):
        enough = {(passed, graded): n for (passed, graded), n in counts.items() if graded >= k}
        total = sum(n * math.comb(p, k) / math.comb(g, k) for (p, g), n in enough.items())
        chances[str(k)] = total / sum(enough.values())
    return chances


def _failures(run: Run) -> list[Cause]:
    rows = run.db.execute(
        "SELECT cause, count(*), min(id) FROM trajectories WHERE NOT superseded"
        " AND outcome = 'failed' AND cause != '' GROUP BY cause ORDER BY 2 DESC, 1"
    )
    return [Cause(reason=reason, count=count, example=example) for reason, count, example in rows]


def _errors(run: Run) -> list[Cause]:
    """A broken solution is listed for each task that has one; other errors once for each kind."""
    rows = run.db.execute(
        "SELECT stop_reason, count(*), min(cause) FROM trajectories"
        " WHERE NOT superseded AND outcome = 'errored' GROUP BY stop_reason,"
        " CASE stop_reason WHEN 'broken_solution' THEN scenario || '/' || template END"
        " ORDER BY 2 DESC, 1"
    )
    return [Cause(reason=reason, count=count, example=example) for reason, count, example in rows]
