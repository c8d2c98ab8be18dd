"""An order desk whose tools and results take few tokens."""

STATUSES = ("paid", "packed", "held", "delayed")


def stock(db, rng):
    db.execute("CREATE TABLE orders (id TEXT PRIMARY KEY, status TEXT, city TEXT, refunded INT)")
    rows = [(str(number), rng.choice(STATUSES)) for number in range(100, 1000)]
    db.executemany("INSERT INTO orders VALUES (?, ?, 'York', 0)", rows)


def get_order(db, order_id: str):
    """Look up."""
    query = "SELECT status, city, refunded FROM orders WHERE id = ?"
    if order := db.execute(query, (order_id,)).fetchone():
        return order
    raise LookupError("no such order")


def refund(db, order_id: str, amount: int):
    """Pay back."""
    get_order(db, order_id)
    db.execute("UPDATE orders SET refunded = refunded + ? WHERE id = ?", (amount, order_id))
    return {"refunded": amount}


def cancel(db, order_id: str):
    """Call off."""
    get_order(db, order_id)
    db.execute("UPDATE orders SET status = 'cancelled' WHERE id = ?", (order_id,))
    return {"status": "cancelled"}


def redirect(db, order_id: str, city: str):
    """Send elsewhere."""
    get_order(db, order_id)
    db.execute("UPDATE orders SET city = ? WHERE id = ?", (city, order_id))
    return {"city": city}
