"""Accounts on SQLite, for timing function tools."""


def open_accounts(db, rng):
    db.execute("CREATE TABLE accounts (id TEXT PRIMARY KEY, balance INTEGER)")
    db.execute("CREATE TABLE entries (id INTEGER PRIMARY KEY, account TEXT, amount INTEGER)")
    rows = [(f"A{number}", rng.randint(1000, 9000)) for number in range(1000, 2000)]
    db.executemany("INSERT INTO accounts VALUES (?, ?)", rows)


def pick_transfer(rng):
    source, target = rng.sample(range(1000, 2000), 2)
    return {"source": f"A{source}", "target": f"A{target}", "amount": rng.randint(2, 999)}


def get_account(db, account_id: str) -> dict:
    """Show an account."""
    return db.execute("SELECT * FROM accounts WHERE id = ?", (account_id,)).fetchone()


def withdraw(db, account_id: str, amount: int) -> dict:
    """Take money out of an account."""
    return deposit(db, account_id, -amount)


def deposit(db, account_id: str, amount: int) -> dict:
    """Put money into an account."""
    db.execute("UPDATE accounts SET balance = balance + ? WHERE id = ?", (amount, account_id))
    db.execute("INSERT INTO entries (account, amount) VALUES (?, ?)", (account_id, amount))
    return get_account(db, account_id)


def list_entries(db, account_id: str) -> list:
    """List an account's entries."""
    return db.execute("SELECT amount FROM entries WHERE account = ?", (account_id,)).fetchall()
