"""A lending library. Public functions are tools; `db` is a SQLite connection."""

import sqlite3


def fill_shelves(db: sqlite3.Connection) -> None:
    db.execute("CREATE TABLE loans (id TEXT PRIMARY KEY, days_left INTEGER)")
    db.executemany("INSERT INTO loans VALUES (?, ?)", [(f"L{n}", n % 9) for n in range(100, 400)])


def get_loan(db: sqlite3.Connection, loan_id: str) -> dict[str, object]:
    """Show a loan, and how many days it has left."""
    loan = db.execute("SELECT * FROM loans WHERE id = ?", (loan_id,)).fetchone()
    if loan is None:
        raise LookupError(f"there is no loan {loan_id}")
    return dict(loan)


def extend_loan(db: sqlite3.Connection, loan_id: str, days: int) -> dict[str, object]:
    """Add days to a loan."""
    db.execute("UPDATE loans SET days_left = days_left + ? WHERE id = ?", (days, loan_id))
    return get_loan(db, loan_id)
