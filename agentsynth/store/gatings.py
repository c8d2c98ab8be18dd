"""The gate's verdicts. Each gating is appended; the latest finished one counts."""

import json
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

from agentsynth.records import Drop, Json, Trajectory, digest
from agentsynth.store.run import Run

CUT_OUTCOMES = ("passed", "unverified")


@dataclass(frozen=True, slots=True)
class Gating:
    id: int
    settings: Json
    cut: int
    reasons: dict[str, dict[str, int]]  # of every stage that ran, in the order in which they did
    not_run: dict[str, str]
    notes: list[str]
    void: str | None  # the shared cause, if the batch gate failed
    stale: bool  # trajectories were added since

    @property
    def dropped(self) -> dict[str, int]:
        return {stage: sum(counts.values()) for stage, counts in self.reasons.items()}

    @property
    def kept(self) -> int:
        return self.cut - sum(self.dropped.values())


class Verdicts:
    """The verdicts of one gating."""

    def __init__(self, run: Run, gating: int) -> None:
        self._run = run
        self._id = gating

    @classmethod
    def begin(cls, run: Run, settings: Json) -> "Verdicts":
        """Start a gating, which readers ignore until `finish`."""
        (gating,) = run.db.execute(
            "INSERT INTO gatings (settings, contents) VALUES (?, ?) RETURNING id",
            (json.dumps(settings), _contents(run)),
        ).fetchone()
        return cls(run, gating)

    def add_cut(self, trajectory: str, samples: int) -> None:
        self._run.db.execute("INSERT INTO gated VALUES (?, ?, ?)", (self._id, trajectory, samples))

    def add_drops(self, drops: Iterable[Drop]) -> None:
        self._run.db.executemany(
            "INSERT INTO drops VALUES (?, ?, ?, ?, ?, ?)",
            ((self._id, *d.id.rsplit(":", 1), d.stage, d.reason, d.evidence) for d in drops),
        )

    def finish(
        self, stages: list[str], not_run: dict[str, str], notes: list[str], void: str | None
    ) -> None:
        result = {
            "cut": self.cut(),
            "reasons": {stage: {} for stage in stages} | self.reasons(),
            "not_run": not_run,
            "notes": notes,
            "void": void,
        }
        with self._run.db as db:
            db.execute("UPDATE gatings SET result = ? WHERE id = ?", (json.dumps(result), self._id))

    def cut(self) -> int:
        query = "SELECT total(samples) FROM gated WHERE gating = ?"
        return int(self._run.db.execute(query, (self._id,)).fetchone()[0])

    def reasons(self) -> dict[str, dict[str, int]]:
        counts: dict[str, dict[str, int]] = {}
        for stage, reason, count in self._run.db.execute(
            "SELECT stage, reason, count(*) FROM drops WHERE gating = ?"
            " GROUP BY stage, reason ORDER BY count(*) DESC",
            (self._id,),
        ):
            counts.setdefault(stage, {})[reason] = count
        return counts

    def drops(
        self, *, trajectory: str = "", stage: str = "", reasons: Collection[str] = ()
    ) -> Iterator[Drop]:
        """In the order in which they were found; all of them, unless narrowed down."""
        wanted = {"gating": self._id, "trajectory": trajectory, "stage": stage}
        where = " AND ".join(f"{column} = :{column}" for column, value in wanted.items() if value)
        rows = self._run.db.execute(
            "SELECT trajectory || ':' || turn, stage, reason, evidence FROM drops"
            f" WHERE {where} ORDER BY {'turn' if trajectory else 'rowid'}",
            wanted,
        )
        yield from (Drop(*row) for row in rows if not reasons or row[2] in reasons)

    def kept_turns(self) -> Iterator[tuple[Trajectory, list[int]]]:
        for trajectory in self._run.trajectories(*CUT_OUTCOMES):
            rows = self._run.db.execute(
                "SELECT turn FROM gated LEFT JOIN drops USING (gating, trajectory)"
                " WHERE gating = ? AND trajectory = ?",
                (self._id, trajectory.id),
            )
            dropped = {turn for (turn,) in rows}
            if not dropped:  # not even the join's NULL: it was added after this gating
                continue
            kept = [
                index
                for index, turn in enumerate(trajectory.turns)
                if turn.role == "assistant" and index not in dropped
            ]
            if kept:
                yield trajectory, kept


def latest_gating(run: Run) -> Gating | None:
    row = run.db.execute(
        "SELECT id, settings, contents, result FROM gatings WHERE result IS NOT NULL"
        " ORDER BY id DESC LIMIT 1"
    ).fetchone()
    if row is None:
        return None
    gating, settings, contents, result = row
    stale = contents != _contents(run)
    return Gating(gating, json.loads(settings), stale=stale, **json.loads(result))


def drops_of(run: Run, trajectory_id: str) -> list[Drop]:
    gating = latest_gating(run)
    return list(Verdicts(run, gating.id).drops(trajectory=trajectory_id)) if gating else []


def outcomes_by_task(run: Run) -> Iterator[tuple[str, int, int]]:
    """(task, rollouts that passed, rollouts that were graded) in each graded task's first batch."""
    return run.db.execute(
        "SELECT task, sum(outcome = 'passed'), count(*) FROM trajectories"
        " WHERE NOT superseded AND outcome IN ('passed', 'failed')"
        " AND sampled_for = 'first_batch' GROUP BY task"
    )


def count_to_cut(run: Run) -> int:
    query = "SELECT count(*) FROM trajectories WHERE NOT superseded AND outcome IN (?, ?)"
    return int(run.db.execute(query, CUT_OUTCOMES).fetchone()[0])


def _contents(run: Run) -> str:
    """Changes when a trajectory is added, and when an imported file replaces its older self."""
    queries = "SELECT count(*) FROM trajectories", "SELECT sha256, options FROM imported_files"
    return digest([run.db.execute(query).fetchall() for query in queries])
