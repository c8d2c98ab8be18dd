"""Bookkeeping that grows with a run, held on disk so that memory does not."""

import sqlite3
import weakref

CACHE_KIB = 4096


def scratch_database(owner: object, schema: str) -> sqlite3.Connection:
    """A database in a temporary file, which lasts as long as `owner`."""
    db = sqlite3.connect("", check_same_thread=False)
    weakref.finalize(owner, db.close)
    db.executescript(f"PRAGMA cache_size = -{CACHE_KIB}; PRAGMA journal_mode = OFF; {schema}")
    return db


class Sightings:
    """How often each of any number of keys has been seen."""

    def __init__(self) -> None:
        self._db = scratch_database(self, "CREATE TABLE seen (key PRIMARY KEY, n) WITHOUT ROWID")
        self.distinct = 0

    def add(self, key: str) -> int:
        """Count `key`, and return its count: 1 the first time."""
        query = "INSERT INTO seen VALUES (?, 1) ON CONFLICT DO UPDATE SET n = n + 1 RETURNING n"
        count: int = self._db.execute(query, (key,)).fetchall()[0][0]
        self.distinct += count == 1
        return count
