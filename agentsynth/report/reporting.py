"""What report.json holds."""

import json
from collections import Counter, defaultdict

from pydantic import Field

from agentsynth.files import write_whole
from agentsynth.records import Record, Usage
from agentsynth.report.chances import pass_at_k, pass_hat_k
from agentsynth.report.figures import FIRST_BATCH, PLAIN, Tally, read_figures
from agentsynth.report.temperature import temperature_note
from agentsynth.store import Run
from agentsynth.store.gatings import latest_gating, outcomes_by_task
from agentsynth.store.imports import import_drops
from agentsynth.store.reviews import samples_behind
from agentsynth.variety import Variety, run_variety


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
    sampled_for: dict[str, Tally]
    # These, and the tallies by scenario and mode, count each task's first batch alone.
    pass_hat_k: dict[str, float]
    pass_at_k: dict[str, float]
    never_passed: float | None  # the share of tasks that none of the model's own rollouts passed
    scenarios: dict[str, Tally]
    modes: dict[str, Tally]
    idle_modes: dict[str, int]  # episodes in which a planned mode never took effect
    coverage: dict[str, dict[str, int]]  # episodes, by task and by the other dimensions' values
    failures: list[Cause]
    errors: list[Cause]
    unclassified_turns: int
    unreadable_records: int
    tokens: Usage
    tokens_by_model: dict[str, Usage] = Field(default_factory=dict)  # every role, the judge too
    tokens_per_kept_sample: float | None
    variety: dict[str, Variety] = Field(default_factory=dict)  # by role
    void: str | None
    notes: list[str]


def build_report(run: Run) -> Report:
    figures = read_figures(run)
    coverage, idle = _coverage(run)
    (unclassified,) = run.db.execute(
        "SELECT total(unclassified_turns) FROM trajectories WHERE NOT superseded"
    ).fetchone()
    gating = latest_gating(run)
    notes = list(run.setting("notes") or [])
    notes += run.setting("budget_notes") or []
    notes += temperature_note(run)
    samples = Samples(not_run={"gate": "the run was stopped before it"})
    if gating:
        samples = Samples(**{name: getattr(gating, name) for name in Samples.model_fields})
        notes += [*gating.notes, *filter(None, [samples_behind(run, gating)])]
        notes += ["Episodes were added after the samples were gated."] * gating.stale
    first_batches = Counter((passed, graded) for _, passed, graded in outcomes_by_task(run))
    spent = figures.tokens.prompt_tokens + figures.tokens.completion_tokens
    return Report(
        run=str(run.folder),
        model=run.setting("model"),
        sandbox=run.setting("sandbox"),
        episodes=figures.episodes,
        samples=samples,
        sampled_for=figures.sampled_for,
        pass_hat_k=pass_hat_k(first_batches.elements()),
        pass_at_k=pass_at_k(first_batches.elements()),
        never_passed=_never_passed(run),
        scenarios=figures.scenarios,
        modes=dict(sorted(figures.modes.items(), key=lambda each: (each[0] != PLAIN, each[0]))),
        idle_modes=idle,
        coverage={task: dict(sorted(counts.items())) for task, counts in coverage.items()},
        failures=_failures(run),
        errors=_errors(run),
        unclassified_turns=unclassified,
        unreadable_records=sum(1 for _ in import_drops(run)),
        tokens=figures.tokens,
        tokens_by_model=run.setting("spent") or {},
        tokens_per_kept_sample=spent / samples.kept if spent and samples.kept else None,
        variety=run_variety(run),
        void=gating.void if gating else None,
        notes=notes,
    )


def write_report(run: Run) -> Report:
    report = build_report(run)
    write_whole(run.folder / "report.json", report.model_dump_json(indent=2) + "\n")
    return report


def _coverage(run: Run) -> tuple[dict[str, Counter[str]], Counter[str]]:
    """The first batches' episodes by task and value, and by each mode that stayed idle."""
    coverage: dict[str, Counter[str]] = defaultdict(Counter)
    idle: Counter[str] = Counter()
    groups = run.db.execute(
        "SELECT scenario, template, language, persona, modes, idle_modes, count(*)"
        " FROM trajectories WHERE NOT superseded AND scenario != '' AND sampled_for = ?"
        " GROUP BY 1, 2, 3, 4, 5, 6",
        (FIRST_BATCH,),
    )
    for scenario, template, language, persona, active, inactive, count in groups:
        active, inactive = json.loads(active), json.loads(inactive)
        idle.update(dict.fromkeys(inactive, count))
        values = [*(active + inactive or [PLAIN]), f"language:{language}", f"persona:{persona}"]
        coverage[f"{scenario}/{template}"].update(dict.fromkeys(values, count))
    return coverage, idle


def _never_passed(run: Run) -> float | None:
    share: float | None = run.db.execute(
        "SELECT avg(never) FROM (SELECT sum(outcome = 'passed') = 0 AS never FROM trajectories"
        " WHERE NOT superseded AND outcome IN ('passed', 'failed')"
        " AND sampled_for IN (?, 'quota') GROUP BY task)",
        (FIRST_BATCH,),
    ).fetchone()[0]
    return share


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
