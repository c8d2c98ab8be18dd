"""A library desk, small enough for a small model to write tasks for."""

import sqlite3
from random import Random

_TITLES = ["Emma", "Dracula", "Ulysses", "Middlemarch", "Walden", "Ivanhoe", "Kim", "Candide"]


def fill_shelves(db: sqlite3.Connection, rng: Random) -> None:
    db.execute("CREATE TABLE loans (id TEXT PRIMARY KEY, title TEXT, days_left INT, fine REAL)")
    for number in range(100, 300):
        loan = f"L{number}", rng.choice(_TITLES), rng.randint(15, 29), rng.randint(30, 80) / 2
        db.execute("INSERT INTO loans VALUES (?, ?, ?, ?)", loan)


def get_loan(db: sqlite3.Connection, loan_id: str) -> dict[str, object]:
    """Show a loan."""
    loan = db.execute(
        "SELECT title, days_left, fine FROM loans WHERE id = ?", (loan_id,)
    ).fetchone()
    if loan is None:
        raise LookupError(f"there is no loan {loan_id}")
    return dict(loan)


def extend_loan(db: sqlite3.Connection, loan_id: str, days: int) -> dict[str, object]:
    """Add days to a loan."""
    db.execute("UPDATE loans SET days_left = days_left + ? WHERE id = ?", (days, loan_id))
    return {"days_left": get_loan(db, loan_id)["days_left"]}


def pay_fine(db: sqlite3.Connection, loan_id: str, amount: float) -> dict[str, object]:
    """Pay an amount towards a loan's fine."""
    db.execute("UPDATE loans SET fine = fine - ? WHERE id = ?", (amount, loan_id))
    return {"fine": get_loan(db, loan_id)["fine"]}


def return_book(db: sqlite3.Connection, loan_id: str) -> dict[str, object]:
    """Take back the book of a loan."""
    get_loan(db, loan_id)
    db.execute("DELETE FROM loans WHERE id = ?", (loan_id,))
    return {"ok": True}
