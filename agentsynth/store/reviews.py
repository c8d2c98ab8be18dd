"""People's decisions about trajectories and turns. Rows are only added.

They have a database of their own: a gating holds the run's write lock for minutes, and a
decision must not wait for it.
"""

import json
import shutil
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import astuple, dataclass, field
from pathlib import Path
from typing import Literal

from agentsynth.errors import InfrastructureError
from agentsynth.store.gatings import Gating
from agentsynth.store.run import Run

LEDGER = "reviews.db"
QUEUE = "review.jsonl"
_SCHEMA = """CREATE TABLE IF NOT EXISTS decisions (
    id INTEGER PRIMARY KEY,
    trajectory TEXT NOT NULL,
    turn INTEGER, -- NULL: the whole trajectory
    kind TEXT NOT NULL,
    text TEXT NOT NULL,
    from_queue INTEGER NOT NULL, -- answered in review.jsonl
    undoes INTEGER REFERENCES decisions,
    made TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP
)"""

Kind = Literal["accept", "reject", "tag", "note", "undo"]


@dataclass(frozen=True, slots=True)
class Decision:
    trajectory: str
    turn: int | None
    kind: Kind
    text: str = ""  # the tag, the note, or a verdict's reason
    from_queue: bool = False
    undoes: int | None = None


@dataclass(frozen=True, slots=True)
class Review:
    """The verdict that holds for a sample."""

    sample: str
    accepted: bool
    reason: str = ""


@dataclass(slots=True)
class Marks:
    """The decisions that stand on one trajectory, oldest first."""

    decisions: list[Decision] = field(default_factory=list)

    def verdict(self, turn: int | None = None) -> Decision | None:
        """The latest, except that accepting a trajectory leaves its rejected turns rejected."""
        found = None
        for each in self.decisions:
            if each.kind in ("accept", "reject") and each.turn in (turn, None):
                singled_out = found is not None and found.turn is not None
                if not (singled_out and each.turn is None and each.kind == "accept"):
                    found = each
        return found

    def verdicts(self) -> set[Kind]:
        """Those that hold, on the whole or on any turn."""
        holding = (self.verdict(turn) for turn in {each.turn for each in self.decisions})
        return {verdict.kind for verdict in holding if verdict}

    def rejects(self, turn: int | None = None) -> bool:
        verdict = self.verdict(turn)
        return verdict is not None and verdict.kind == "reject"

    def texts(self, kind: Kind, turn: int | None = None) -> list[str]:
        own = (each.text for each in self.decisions if (each.kind, each.turn) == (kind, turn))
        return list(dict.fromkeys(own))


class Ledger:
    def __init__(self, folder: Path) -> None:
        self._path = folder / LEDGER
        self._last_read = 0
        self.standing: dict[int, Decision] = {}  # by id; those that were undone are left out
        self.by_trajectory: dict[str, Marks] = {}
        self.refresh()

    def marks(self, trajectory: str) -> Marks:
        return self.by_trajectory.get(trajectory) or Marks()

    def add(self, *decisions: Decision) -> None:
        """They are on disk when this returns."""
        with self._connect() as db, db:
            db.executemany(
                "INSERT INTO decisions (trajectory, turn, kind, text, from_queue, undoes)"
                " VALUES (?, ?, ?, ?, ?, ?)",
                map(astuple, decisions),
            )
        self.refresh()

    def undo(self) -> Decision | None:
        """Withdraw the latest decision that was made on screen, and return it."""
        self.refresh()
        for number, decision in reversed(self.standing.items()):
            if not decision.from_queue:
                self.add(Decision(decision.trajectory, decision.turn, "undo", undoes=number))
                return decision
        return None

    def refresh(self) -> bool:
        """Read what any process has added since. True if there was something."""
        if not self._path.exists():
            return False
        with self._connect() as db:
            rows = db.execute(
                "SELECT id, trajectory, turn, kind, text, from_queue, undoes FROM decisions"
                " WHERE id > ? ORDER BY id",
                (self._last_read,),
            ).fetchall()
        if not rows:
            return False
        for self._last_read, *fields in rows:
            decision = Decision(*fields)
            if decision.undoes is None:
                self.standing[self._last_read] = decision
            else:
                self.standing.pop(decision.undoes, None)
        marks: dict[str, Marks] = defaultdict(Marks)
        for decision in self.standing.values():
            marks[decision.trajectory].decisions.append(decision)
        self.by_trajectory = dict(marks)  # replaced whole, since other threads may be reading it
        return True

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self._path)) as db:
                db.execute(_SCHEMA)
                yield db
        except sqlite3.DatabaseError as error:
            raise InfrastructureError(
                f"Cannot use {self._path}: {error}. Check free space and permissions."
            ) from error


def add_reviews(run: Run, reviews: Iterable[Review]) -> None:
    """Store answers from the queue, each once. None overturns a rejection made on screen."""
    ledger = Ledger(run.folder)
    new = []
    for review in {review.sample: review for review in reviews}.values():
        trajectory, _, turn = review.sample.rpartition(":")
        kind: Kind = "accept" if review.accepted else "reject"
        answer = Decision(trajectory, int(turn), kind, review.reason, from_queue=True)
        marks = ledger.marks(trajectory)
        earlier = [each for each in marks.decisions if each.from_queue and each.turn == answer.turn]
        verdict = marks.verdict(answer.turn)
        overruled = verdict and verdict.kind == "reject" and not verdict.from_queue
        if earlier[-1:] != [answer] and not overruled:
            new.append(answer)
    if new:
        ledger.add(*new)


def latest_reviews(run: Run) -> dict[str, Review]:
    """By sample. A verdict on a trajectory is one on each of its assistant turns."""
    reviews = {}
    for name, marks in Ledger(run.folder).by_trajectory.items():
        for turn in _assistant_turns(run, name):
            if verdict := marks.verdict(turn):
                reasons = verdict.text or "; ".join(marks.texts("note", verdict.turn))
                sample = f"{name}:{turn}"
                reviews[sample] = Review(sample, verdict.kind == "accept", reasons)
    return reviews


def queued(run: Run) -> dict[str, str]:
    """Why the gate asks for each sample to be reviewed. The gate reports lines that are broken."""
    questions = {}
    if (path := run.folder / QUEUE).exists():
        for line in path.read_bytes().splitlines():
            with suppress(ValueError, KeyError, TypeError):
                row = json.loads(line)
                questions[str(row["id"])] = str(row["why"])
    return questions


def samples_behind(run: Run, gating: Gating) -> str | None:
    """Says how samples.jsonl differs from what people have decided since it was written."""
    reviews = latest_reviews(run)
    rejected = {sample for sample, review in reviews.items() if not review.accepted}
    dropped = "SELECT stage FROM drops WHERE gating = ? AND trajectory = ? AND turn = ?"
    gated = "SELECT 1 FROM gated WHERE gating = ? AND trajectory = ?"
    unwanted = wanted = 0
    for sample, review in reviews.items():
        key = (gating.id, *sample.rsplit(":", 1))
        drop = run.db.execute(dropped, key).fetchone()
        if review.accepted:
            wanted += drop == ("judge",)
        elif drop is None:
            unwanted += run.db.execute(gated, key[:2]).fetchone() is not None
    for sample, reason in run.db.execute(
        "SELECT trajectory || ':' || turn, reason FROM drops WHERE gating = ? AND stage = 'review'",
        (gating.id,),
    ):
        wanted += sample not in rejected and (reason == "rejected" or sample in reviews)
    gaps = [f"holds {unwanted:,} rejected"] * bool(unwanted)
    gaps += [f"lacks {wanted:,} restored"] * bool(wanted)
    if not gaps:
        return None
    noun = "turn" if (wanted or unwanted) == 1 else "turns"
    return f"samples.jsonl {' and '.join(gaps)} {noun} until you gate again."


def copy_decisions(run: Run, folder: Path) -> None:
    if (run.folder / LEDGER).exists():
        shutil.copyfile(run.folder / LEDGER, folder / LEDGER)


def _assistant_turns(run: Run, name: str) -> list[int]:
    rows = run.db.execute(
        "SELECT key FROM trajectories, json_each(data, '$.turns') WHERE trajectories.id = ?"
        " AND NOT superseded AND json_extract(value, '$.role') = 'assistant'",
        (name,),
    )
    return [turn for (turn,) in rows]
