"""A run in figures."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import pairwise

from pydantic import Field, computed_field

from agentsynth.files import write_whole
from agentsynth.records import Record, Trajectory, Usage
from agentsynth.store import Run
from agentsynth.store.gatings import latest_gating, outcomes_by_task
from agentsynth.store.imports import import_drops
from agentsynth.store.reviews import samples_behind
from agentsynth.text.words import words
from agentsynth.variety import Variety, run_variety

PLAIN = "plain"
FIRST_BATCH = "first_batch"
_LONGEST_K = 16
_FEWEST_TASKS, _TASKS_COMPARED, _ALIKE = 3, 100, 0.9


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
    episodes = Tally()
    scenarios: dict[str, Tally] = defaultdict(Tally)
    modes: dict[str, Tally] = defaultdict(Tally)
    coverage: dict[str, Counter[str]] = defaultdict(Counter)
    idle: Counter[str] = Counter()
    purposes: dict[str, Tally] = defaultdict(Tally)
    groups = run.db.execute(
        "SELECT scenario, template, language, persona, modes, idle_modes, sampled_for, outcome,"
        " count(*) FROM trajectories WHERE NOT superseded GROUP BY 1, 2, 3, 4, 5, 6, 7, 8"
    )
    for scenario, template, language, persona, active, inactive, why, outcome, count in groups:
        episodes.add(outcome, count)
        purposes[why].add(outcome, count)
        if not scenario or why != FIRST_BATCH:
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
    notes += run.setting("budget_notes") or []
    notes += _temperature_note(run)
    samples = Samples(not_run={"gate": "the run was stopped before it"})
    if gating:
        samples = Samples(**{name: getattr(gating, name) for name in Samples.model_fields})
        notes += [*gating.notes, *filter(None, [samples_behind(run, gating)])]
        notes += ["Episodes were added after the samples were gated."] * gating.stale
    first_batches = Counter((passed, graded) for _, passed, graded in outcomes_by_task(run))
    spent = prompt_tokens + completion_tokens
    return Report(
        run=str(run.folder),
        model=run.setting("model"),
        sandbox=run.setting("sandbox"),
        episodes=episodes,
        samples=samples,
        sampled_for=purposes,
        pass_hat_k=pass_hat_k(first_batches.elements()),
        pass_at_k=pass_at_k(first_batches.elements()),
        never_passed=_never_passed(run),
        scenarios=scenarios,
        modes=dict(sorted(modes.items(), key=lambda item: (item[0] != PLAIN, item[0]))),
        idle_modes=idle,
        coverage={task: dict(sorted(counts.items())) for task, counts in coverage.items()},
        failures=_failures(run),
        errors=_errors(run),
        unclassified_turns=unclassified,
        unreadable_records=sum(1 for _ in import_drops(run)),
        tokens=Usage(prompt_tokens=prompt_tokens, completion_tokens=completion_tokens),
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


def pass_hat_k(tasks: Iterable[tuple[int, int]]) -> dict[str, float]:
    """The chance that k rollouts of a task all pass, over the tasks that have k graded ones."""
    counts = Counter(tasks)
    chances = {}
    for k in range(1, min(max((graded for _, graded in counts), default=0), _LONGEST_K) + 1):
        enough = {(passed, graded): n for (passed, graded), n in counts.items() if graded >= k}
        total = sum(n * math.comb(p, k) / math.comb(g, k) for (p, g), n in enough.items())
        chances[str(k)] = total / sum(enough.values())
    return chances


def pass_at_k(tasks: Iterable[tuple[int, int]]) -> dict[str, float]:
    """The chance that at least one of k rollouts passes."""
    all_fail = pass_hat_k((graded - passed, graded) for passed, graded in tasks)
    return {k: 1 - chance for k, chance in all_fail.items()}


_GRADED = "FROM trajectories WHERE NOT superseded AND outcome IN ('passed', 'failed')"


def _never_passed(run: Run) -> float | None:
    share: float | None = run.db.execute(
        f"SELECT avg(never) FROM (SELECT sum(outcome = 'passed') = 0 AS never {_GRADED}"
        " AND sampled_for IN (?, 'quota') GROUP BY task)",
        (FIRST_BATCH,),
    ).fetchone()[0]
    return share


def _temperature_note(run: Run) -> list[str]:
    """Judged on the first tasks that have several rollouts, by their calls and their words."""
    if run.setting("model") in (None, "reference"):
        return []
    tasks = run.db.execute(
        f"SELECT json_group_array(id) {_GRADED} AND sampled_for = ? GROUP BY task"
        " HAVING count(*) > 1 ORDER BY min(position) LIMIT ?",
        (FIRST_BATCH, _TASKS_COMPARED),
    ).fetchall()
    alike = 0
    for (ids,) in tasks:
        first, *others = (_wording(each) for each in map(run.trajectory, json.loads(ids)) if each)
        alike += all(len(first & other) >= _ALIKE * len(first | other) for other in others)
    if len(tasks) < _FEWEST_TASKS or alike < _ALIKE * len(tasks):
        return []
    return [
        f"The rollouts were near-identical in {alike} of {len(tasks)} tasks. Raise --temperature."
    ]


def _wording(trajectory: Trajectory) -> set[tuple[str, str]]:
    turns = [turn for turn in trajectory.turns if turn.role == "assistant"]
    text = " ".join(f"{t.content} {[(c.name, c.arguments) for c in t.calls]}" for t in turns)
    return set(pairwise(words(text)))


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
