"""The distinct words of each block of trajectories, so that a search reads only likely blocks.

A block without an entry is simply read. So runs that have none, such as 0.1.0's, need no upgrade.
"""

import sqlite3

BLOCK = 256  # rows
_MOST = 0.2  # of a block's size; beyond it, as with unspaced Chinese, the entry is not worth having
# ASCII is lowered, as LIKE does, and split at all but letters and digits.
_FOLD = bytes(b if b > 127 or bytes([b]).isalnum() else 32 for b in range(256)).lower()
# Triggers hold whichever version writes to the run.
_SCHEMA = (
    "CREATE TABLE IF NOT EXISTS vocabularies (block INTEGER PRIMARY KEY, words TEXT)",
    *(
        f"CREATE TRIGGER IF NOT EXISTS vocabulary_{change.split()[0].lower()} AFTER {change}"
        f" ON trajectories BEGIN DELETE FROM vocabularies WHERE block = new.rowid / {BLOCK}; END"
        for change in ("INSERT", "UPDATE OF data")
    ),
)


def add_vocabulary(db: sqlite3.Connection, block: int) -> None:
    """Stage the entry of a block."""
    _create(db)
    rows = db.execute(
        "SELECT CAST(data AS BLOB) FROM trajectories WHERE rowid >= ?1 AND rowid < ?1 + ?2",
        (block * BLOCK, BLOCK),
    )
    size, found = 0, set()
    for (data,) in rows:
        size += len(data)
        found.update(data.translate(_FOLD).split())
    words = b" ".join(sorted(found))
    entry = words.decode() if len(words) <= _MOST * size else None
    db.execute("REPLACE INTO vocabularies VALUES (?, ?)", (block, entry))


def complete_vocabularies(db: sqlite3.Connection) -> None:
    """Stage the entry of every full block that has none."""
    _create(db)
    (last,) = db.execute("SELECT coalesce(max(rowid), 0) FROM trajectories").fetchone()
    known = {block for (block,) in db.execute("SELECT block FROM vocabularies")}
    for block in range((last + 1) // BLOCK):
        if block not in known:
            add_vocabulary(db, block)


def may_hold(db: sqlite3.Connection, text: str) -> str:
    """An SQL condition that every row of `trajectories` meets whose `data` holds the text."""
    # They hold no quote and no wildcard. Each costs a pass, and the longest are the rarest.
    pieces = sorted(text.encode().translate(_FOLD).split(), key=len, reverse=True)[:2]
    if not pieces or not db.execute("PRAGMA table_info(vocabularies)").fetchall():
        return "1"
    lacking = " OR ".join(f"words NOT LIKE '%{piece.decode()}%'" for piece in pieces)
    return f"rowid / {BLOCK} NOT IN (SELECT block FROM vocabularies WHERE {lacking})"


def _create(db: sqlite3.Connection) -> None:
    for statement in _SCHEMA:
        db.execute(statement)
