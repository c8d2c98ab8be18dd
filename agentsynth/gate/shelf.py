"""The samples that a duplicate stage has kept, findable by key and held mostly on disk."""

from collections.abc import Sequence

from agentsynth.gate.decisions import Decision
from agentsynth.scratch import scratch_database


class Shelf:
    def __init__(self) -> None:
        self._db = scratch_database(
            self,
            "CREATE TABLE kept (id, guard, exact, target, prompt, earlier);"
            "CREATE TABLE keys (key, kept, PRIMARY KEY (key, kept)) WITHOUT ROWID;",
        )

    def add(self, decision: Decision, keys: Sequence[int]) -> None:
        row = self._db.execute("INSERT INTO kept VALUES (?, ?, ?, ?, ?, ?)", decision).lastrowid
        self._db.executemany("INSERT OR IGNORE INTO keys VALUES (?, ?)", [(k, row) for k in keys])

    def find(self, key: int, limit: int) -> list[Decision]:
        """The earliest samples filed under `key`."""
        rows = self._db.execute(
            "SELECT kept.* FROM keys JOIN kept ON kept.rowid = keys.kept WHERE key = ?"
            " ORDER BY keys.kept LIMIT ?",
            (key, limit),
        )
        return [Decision(*row) for row in rows]
