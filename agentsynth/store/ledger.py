"""People's decisions about trajectories and turns. Rows are only added.

They have a database of their own: a gating holds the run's write lock for minutes, and a
decision must not wait for it.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import astuple, dataclass, field
from pathlib import Path
from typing import Literal

from agentsynth.errors import InfrastructureError

LEDGER = "reviews.db"
_SCHEMA = """CREATE TABLE IF NOT EXISTS decisions (
    id INTEGER PRIMARY KEY,
    trajectory TEXT NOT NULL,
    turn INTEGER, -- NULL: the whole trajectory
    kind TEXT NOT NULL,
    text TEXT NOT NULL,
    from_queue INTEGER NOT NULL, -- answered in review.jsonl
    implied INTEGER NOT NULL, -- by the last decision before it that is not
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
    implied: bool = False
    undoes: int | None = None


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

    def reason(self, verdict: Decision) -> str:
        return verdict.text or "; ".join(self.texts("note", verdict.turn))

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
                "INSERT INTO decisions (trajectory, turn, kind, text, from_queue, implied, undoes)"
                " VALUES (?, ?, ?, ?, ?, ?, ?)",
                map(astuple, decisions),
            )
        self.refresh()

    def undo(self) -> Decision | None:
        """Withdraw the latest decision that was made on screen, with all that it implied."""
        self.refresh()
        undos = []
        for number, decision in reversed(self.standing.items()):
            if not decision.from_queue:
                undos.append(Decision(decision.trajectory, decision.turn, "undo", undoes=number))
                if not decision.implied:
                    self.add(*undos)
                    return decision
        return None

    def refresh(self) -> bool:
        """Read what any process has added since. True if there was something."""
        if not self._path.exists():
            return False
        with self._connect() as db:
            rows = db.execute(
                "SELECT id, trajectory, turn, kind, text, from_queue, implied, undoes"
                " FROM decisions WHERE id > ? ORDER BY id",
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
