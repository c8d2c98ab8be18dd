"""Read-only SQL over a database, and reports saved from it."""

import json
import sqlite3
from typing import Any

Row = dict[str, Any]

MAX_ROWS = 50
_INTERNAL = ("reports", "column_notes")
_READING = (
    sqlite3.SQLITE_SELECT,
    sqlite3.SQLITE_READ,
    sqlite3.SQLITE_FUNCTION,
    sqlite3.SQLITE_RECURSIVE,
)


def _select(db: sqlite3.Connection, query: str) -> list[sqlite3.Row]:
    # SQLite itself decides what is a read, so no spelling of a write gets through.
    db.set_authorizer(
        lambda action, *_: sqlite3.SQLITE_OK if action in _READING else sqlite3.SQLITE_DENY
    )
    try:
        rows = db.execute(query).fetchmany(MAX_ROWS + 1)
    except sqlite3.Error as error:
        hint = ": only SELECT is allowed" if "authoriz" in str(error) else ""
        raise ValueError(f"{error}{hint}") from None
    finally:
        db.set_authorizer(None)
    if len(rows) > MAX_ROWS:
        raise ValueError(f"the result has more than {MAX_ROWS} rows; aggregate it or add a LIMIT")
    return rows


def list_tables(db: sqlite3.Connection) -> list[str]:
    """List the tables of the database."""
    tables = db.execute("SELECT name FROM sqlite_master WHERE type = 'table' ORDER BY name")
    return [name for (name,) in tables if name not in _INTERNAL]


def describe_table(db: sqlite3.Connection, table: str) -> dict[str, str]:
    """Show a table's columns, with their types, units and possible values."""
    if table not in list_tables(db):
        raise LookupError(f"there is no table {table}")
    columns = db.execute(
        "SELECT name, type, note FROM pragma_table_info(?1)"
        " LEFT JOIN column_notes ON table_name = ?1 AND column_name = name ORDER BY cid",
        (table,),
    )
    return {name: f"{kind}: {note}" if note else kind for name, kind, note in columns}


def run_sql(db: sqlite3.Connection, query: str) -> list[Row]:
    """Run one SELECT statement in SQLite's dialect. It may return up to 50 rows."""
    return [dict(row) for row in _select(db, query)]


def save_report(db: sqlite3.Connection, name: str, query: str) -> Row:
    """Run a SELECT statement, and publish its rows on the dashboard under a new name."""
    # Without column names, so that any query with the same rows makes the same report.
    rows = [list(row) for row in _select(db, query)]
    if db.execute("SELECT 1 FROM reports WHERE name = ?", (name,)).fetchone():
        raise ValueError(f"there is already a report named {name}")
    db.execute("INSERT INTO reports VALUES (?, ?, ?)", (name, query, json.dumps(rows)))
    return {"saved": name, "rows": len(rows)}


def list_reports(db: sqlite3.Connection) -> list[Row]:
    """List the reports on the dashboard."""
    reports = db.execute("SELECT name, result FROM reports ORDER BY name")
    return [{"name": name, "rows": len(json.loads(result))} for name, result in reports]
