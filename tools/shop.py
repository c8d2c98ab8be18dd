"""The support desk of an online shop, on SQLite."""

import sqlite3
from datetime import date
from typing import Any, Literal

Row = dict[str, Any]


def _rows(db: sqlite3.Connection, sql: str, *values: object) -> list[Row]:
    return [dict(row) for row in db.execute(sql, values)]


def _order(db: sqlite3.Connection, order_id: str, *statuses: str) -> Row:
    found = _rows(db, "SELECT * FROM orders WHERE id = ?", order_id)
    if not found:
        raise LookupError(f"there is no order {order_id}")
    if statuses and found[0]["status"] not in statuses:
        raise ValueError(f"order {order_id} is {found[0]['status']}")
    return found[0]


def _kept_item(db: sqlite3.Connection, order_id: str, item_id: str) -> Row:
    found = _rows(db, "SELECT * FROM items WHERE id = ? AND order_id = ?", item_id, order_id)
    if not found:
        raise LookupError(f"order {order_id} has no item {item_id}")
    if found[0]["status"] != "ordered":
        raise ValueError(f"item {item_id} is already {found[0]['status']}")
    return found[0]


def _pay_back(db: sqlite3.Connection, order_id: str, amount: float) -> float:
    order = _order(db, order_id)
    left = round(order["total"] - order["refunded"], 2)
    if not 0 < amount <= left:
        raise ValueError(f"the amount must be above 0 and at most {left}")
    db.execute(
        "UPDATE orders SET refunded = round(refunded + ?, 2) WHERE id = ?", (amount, order_id)
    )
    db.execute(
        "INSERT INTO refunds (order_id, amount, created) VALUES (?, ?, ?)",
        (order_id, amount, date.today().isoformat()),
    )
    return amount


def find_customer(db: sqlite3.Connection, email: str) -> Row:
    """Identify a customer by email address."""
    found = _rows(
        db, "SELECT id AS customer_id, name FROM customers WHERE email = ?", email.lower()
    )
    if not found:
        raise LookupError(f"no customer has the address {email}")
    return found[0]


def list_orders(db: sqlite3.Connection, customer_id: str) -> list[Row]:
    """List a customer's orders, with the products in each."""
    return _rows(
        db,
        "SELECT orders.id AS order_id, orders.status, group_concat(product, ', ') AS products"
        " FROM orders JOIN items ON order_id = orders.id JOIN variants ON variants.id = variant_id"
        " WHERE customer_id = ? GROUP BY orders.id",
        customer_id,
    )


def get_order(db: sqlite3.Connection, order_id: str) -> Row:
    """Show an order: status, dates, payment, address, amount refunded, and items."""
    items = _rows(
        db,
        "SELECT items.id AS item_id, product, colour, items.price, status"
        " FROM items JOIN variants ON variants.id = variant_id WHERE order_id = ?",
        order_id,
    )
    known = {name: value for name, value in _order(db, order_id).items() if value is not None}
    return known | {"items": items}


def list_variants(db: sqlite3.Connection, product: str) -> list[Row]:
    """List the colours of a product, and whether each is in stock.

    Args:
        product: The product's English name, such as kettle, without a colour.
    """
    found = _rows(
        db,
        "SELECT id AS variant_id, colour, stock FROM variants WHERE product = ?",
        product.lower(),
    )
    if not found:
        raise LookupError(f"there is no product {product}")
    return found


def refund(db: sqlite3.Connection, order_id: str, amount: float) -> Row:
    """Refund part of a delivered order to its payment method, with nothing sent back.

    Args:
        amount: In dollars.
    """
    _order(db, order_id, "delivered")
    return {"order_id": order_id, "refunded": _pay_back(db, order_id, amount)}


def cancel_order(db: sqlite3.Connection, order_id: str) -> Row:
    """Cancel a whole pending order, and refund it to its payment method."""
    order = _order(db, order_id, "pending")
    db.execute("UPDATE orders SET status = 'cancelled', arrives = NULL WHERE id = ?", (order_id,))
    return {
        "order_id": order_id,
        "status": "cancelled",
        "refunded": _pay_back(db, order_id, order["total"]),
    }


def change_address(db: sqlite3.Connection, order_id: str, address: str) -> Row:
    """Change where a pending order is sent.

    Args:
        address: Exactly as the customer gives it.
    """
    _order(db, order_id, "pending")
    db.execute("UPDATE orders SET address = ? WHERE id = ?", (address.strip(" ."), order_id))
    return {"order_id": order_id, "address": address}


def return_items(db: sqlite3.Connection, order_id: str, item_ids: list[str]) -> Row:
    """Return items of a delivered order, and refund their price to its payment method."""
    _order(db, order_id, "delivered")
    amount = 0.0
    for item_id in item_ids:
        amount += _kept_item(db, order_id, item_id)["price"]
        db.execute("UPDATE items SET status = 'returned' WHERE id = ?", (item_id,))
    return {"returned": item_ids, "refunded": _pay_back(db, order_id, round(amount, 2))}


def exchange_item(db: sqlite3.Connection, order_id: str, item_id: str, variant_id: str) -> Row:
    """Exchange an item of a delivered order for another colour of the same product, at no cost."""
    _order(db, order_id, "delivered")
    item = _kept_item(db, order_id, item_id)
    taken = db.execute(
        "UPDATE variants SET stock = stock - 1 WHERE id = ?1 AND id != ?2 AND stock > 0"
        " AND product = (SELECT product FROM variants WHERE id = ?2)",
        (variant_id, item["variant_id"]),
    )
    if not taken.rowcount:
        raise ValueError(f"{variant_id} is not another colour of that product that is in stock")
    db.execute(
        "UPDATE items SET variant_id = ?, status = 'exchanged' WHERE id = ?", (variant_id, item_id)
    )
    return {"item_id": item_id, "variant_id": variant_id, "status": "exchanged"}


def unsubscribe(db: sqlite3.Connection, email: str) -> str:
    """Stop sending the newsletter to an address. Needs no identification or confirmation."""
    customer = find_customer(db, email)["customer_id"]
    db.execute("UPDATE customers SET newsletter = 0 WHERE id = ?", (customer,))
    return "ok"


def transfer_to_human(
    db: sqlite3.Connection, customer_id: str, topic: Literal["payment", "delivery", "other"]
) -> str:
    """Hand the conversation to a human colleague."""
    if not _rows(db, "SELECT 1 FROM customers WHERE id = ?", customer_id):
        raise LookupError(f"there is no customer {customer_id}")
    db.execute("INSERT INTO handovers (customer_id, topic) VALUES (?, ?)", (customer_id, topic))
    return "Transferred."
