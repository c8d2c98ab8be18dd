"""The shop's invented customers and orders, and how tasks are drawn from them."""

import sqlite3
from collections.abc import Generator
from datetime import date, timedelta
from random import Random
from typing import Any

Slots = dict[str, Any]
Solution = Generator[dict[str, Any], Any, None]

FIRST_NAMES = (
    "Ana Bao Chidi Dana Emil Farah Goran Hana Ivo Jun Kemal Lena Mei Noor Omar Pia".split()
)
LAST_NAMES = "Alves Brandt Chen Diaz Eze Fischer Gupta Haddad Ito Kowal Lin Moreau Novak Wu".split()
STREETS = "Alder Birch Canal Dover Elm Ferry Grove Harbor Juniper Mill Orchard Quarry".split()
CITIES = "Austin Boise Denver Fresno Madison Omaha Portland Raleigh Tacoma Tucson".split()
COLOURS = ["black", "white", "grey", "blue", "green"]
PRICES = {
    "keyboard": 79.0,
    "mouse": 24.5,
    "desk lamp": 42.0,
    "backpack": 64.0,
    "kettle": 36.5,
    "water bottle": 19.0,
    "headset": 118.0,
    "umbrella": 22.0,
    "yoga mat": 31.5,
    "speaker": 96.0,
    "office chair": 249.0,
    "blender": 85.0,
}
# Days since delivery. Orders near the 30-day limit lie on both sides of it.
RECENT, OLD = (2, 28), (33, 80)
# Everyone has two orders of the first two kinds, so that "and this one too?" can be asked.
KINDS = ["recent", "recent", "pending", "pending", "shipped", "old"]


def stock_shop(db: sqlite3.Connection, rng: Random) -> None:
    variant_ids = iter(rng.sample(range(100, 1000), len(PRICES) * len(COLOURS)))
    variants = {(p, c): f"V{next(variant_ids)}" for p in PRICES for c in COLOURS}
    for product in PRICES:
        sold_out = rng.choice(COLOURS)
        for colour in COLOURS:
            stock = 0 if colour == sold_out else rng.randint(3, 40)
            offer = (variants[product, colour], product, colour, PRICES[product], stock)
            db.execute("INSERT INTO variants VALUES (?, ?, ?, ?, ?)", offer)
    names = [(first, last) for first in FIRST_NAMES for last in LAST_NAMES]
    order_ids = iter(rng.sample(range(10_000, 100_000), len(names) * len(KINDS)))
    item_ids = iter(rng.sample(range(10_000, 100_000), len(names) * len(PRICES)))
    for number, (first, last) in zip(
        rng.sample(range(1000, 10_000), len(names)), names, strict=True
    ):
        email = rng.choice(["{}.{}", "{}{}", "{}_{}"]).format(first, last).lower() + "@example.com"
        db.execute(
            "INSERT INTO customers VALUES (?, ?, ?, 1)", (f"C{number}", f"{first} {last}", email)
        )
        home = _address(rng)
        # No product is in two of a customer's orders, so "the kettle I bought" has one meaning.
        products = rng.sample(list(PRICES), len(PRICES))
        for kind, size in zip(
            KINDS, [3, rng.randint(1, 3), 2, 1, 1, rng.randint(1, 2)], strict=True
        ):
            order, bought, products = str(next(order_ids)), products[:size], products[size:]
            payment = rng.choice(["credit card", "PayPal"])
            total = sum(PRICES[product] for product in bought)
            row = (order, f"C{number}", *_status_and_dates(kind, rng), payment, home, total)
            db.execute("INSERT INTO orders VALUES (?, ?, ?, ?, ?, ?, ?, ?, 0)", row)
            for product in bought:
                variant = variants[product, rng.choice(COLOURS)]
                item = (f"I{next(item_ids)}", order, variant, PRICES[product])
                db.execute("INSERT INTO items VALUES (?, ?, ?, ?, 'ordered')", item)


def _status_and_dates(kind: str, rng: Random) -> tuple[str, str | None, str | None]:
    if kind in ("pending", "shipped"):
        return kind, str(date.today() + timedelta(rng.randint(2, 14))), None
    days = rng.randint(*(RECENT if kind == "recent" else OLD))
    return "delivered", None, str(date.today() - timedelta(days))


def _address(rng: Random) -> str:
    street = f"{rng.choice(STREETS)} {rng.choice(['Street', 'Road', 'Lane'])}"
    return f"{rng.randint(2, 480)} {street}, {rng.choice(CITIES)}"


def _pick_order(db: sqlite3.Connection, rng: Random, condition: str, items: int = 1) -> Slots:
    rowid = rng.randint(1, len(FIRST_NAMES) * len(LAST_NAMES))
    customer, email = db.execute(
        "SELECT id, email FROM customers WHERE rowid = ?", (rowid,)
    ).fetchone()
    orders = db.execute(
        f"SELECT id, total FROM orders WHERE customer_id = ? AND {condition}"
        " AND (SELECT count(*) FROM items WHERE order_id = orders.id) >= ?",
        (customer, items),
    ).fetchall()
    order, total = rng.choice(orders)
    bought = db.execute(
        "SELECT product FROM items JOIN variants ON variants.id = variant_id WHERE order_id = ?",
        (order,),
    )
    products = [product for (product,) in bought]
    return {"email": email, "order": order, "total": total, "products": products}


IN_TIME = "delivered >= date('now', '-30 days')"


def pick_open_order(db: sqlite3.Connection, rng: Random) -> Slots:
    return _pick_order(db, rng, "arrives IS NOT NULL")


def pick_pending_order(db: sqlite3.Connection, rng: Random) -> Slots:
    return _pick_order(db, rng, "status = 'pending'")


def pick_move(db: sqlite3.Connection, rng: Random) -> Slots:
    return pick_pending_order(db, rng) | {"address": _address(rng)}


def pick_refund(db: sqlite3.Connection, rng: Random) -> Slots:
    slots = _pick_order(db, rng, IN_TIME)
    amount, share = rng.choice([5, 6, 8, 10, 12, 12.5, 15, 18, 7.5, 9.99, 14.25]), rng.random()
    return slots | {"amount": round(slots["total"] / 2, 2) if share < 0.2 else amount}


def pick_late_refund(db: sqlite3.Connection, rng: Random) -> Slots:
    slots = _pick_order(db, rng, f"NOT {IN_TIME}")
    return slots | {"amount": rng.choice([5, 8, 10, 12, 15, 18])}


def pick_return(db: sqlite3.Connection, rng: Random) -> Slots:
    slots = _pick_order(db, rng, IN_TIME, items=3)
    return slots | {"unwanted": rng.sample(slots["products"], rng.choice([1, 2, 2]))}


def pick_product(db: sqlite3.Connection, rng: Random) -> Slots:
    slots = _pick_order(db, rng, IN_TIME)
    return slots | {"product": rng.choice(slots["products"])}


def pick_exchange(db: sqlite3.Connection, rng: Random) -> Slots:
    """The first choice of colour may be sold out. The second never is."""
    slots = pick_product(db, rng)
    others = db.execute(
        "SELECT colour, stock FROM variants WHERE product = ?"
        " AND id NOT IN (SELECT variant_id FROM items WHERE order_id = ?)",
        (slots["product"], slots["order"]),
    ).fetchall()
    fallback = rng.choice([colour for colour, stock in others if stock])
    wanted = rng.choice([colour for colour, _ in others if colour != fallback])
    return slots | {"colour": wanted, "fallback": fallback}


def pick_part_of_pending(db: sqlite3.Connection, rng: Random) -> Slots:
    slots = _pick_order(db, rng, "status = 'pending'", items=2)
    return slots | {"product": rng.choice(slots["products"])}


def pick_regret(db: sqlite3.Connection, rng: Random) -> Slots:
    slots = pick_pending_order(db, rng)
    bought = db.execute(
        "SELECT product FROM items JOIN variants ON variants.id = variant_id"
        " JOIN orders ON orders.id = order_id WHERE orders.status = 'delivered'"
        " AND customer_id = (SELECT id FROM customers WHERE email = ?)",
        (slots["email"],),
    )
    return slots | {"product": rng.choice(bought.fetchall())[0]}


def clear_out(slots: Slots) -> Solution:
    """Cancel every pending order, return one product, and add up the money."""
    yield {"ask": "email"}
    customer = yield {"call": "find_customer", "args": {"email": slots["email"]}}
    orders = yield {"call": "list_orders", "args": {"customer_id": customer["customer_id"]}}
    pending = [each["order_id"] for each in orders if each["status"] == "pending"]
    holder = next(each["order_id"] for each in orders if slots["product"] in each["products"])
    total = 0.0
    for order_id in pending:
        total += (yield {"call": "get_order", "args": {"order_id": order_id}})["total"]
    order = yield {"call": "get_order", "args": {"order_id": holder}}
    item = next(each for each in order["items"] if each["product"] == slots["product"])
    values = {"pending": pending, "holder": holder, "back": total + item["price"]}
    yield {
        "confirm": {
            "en": "That means cancelling orders {{ pending }}, and returning the {{ product }} from"
            " order {{ holder }}. You'd get {{ back | money }} back. Shall I go ahead?",
            "zh": "需要取消订单{{ pending }}，并退回订单{{ holder }}里的{{ product }}，"
            "合计可退{{ back | money }}。确认办理吗？",
        },
        "with": values,
    }
    for order_id in pending:
        yield {"call": "cancel_order", "args": {"order_id": order_id}}
    yield {"call": "return_items", "args": {"order_id": holder, "item_ids": [item["item_id"]]}}
    yield {
        "reply": {
            "en": [
                "Both are cancelled and the return is set up. You get {{ back | money }} back.",
                "All done. Altogether, {{ back | money }} is on its way back to you.",
            ],
            "zh": [
                "两个订单已取消，退货也办好了，一共退给您{{ back | money }}。",
                "都办好了，合计{{ back | money }}会原路退回。",
            ],
        },
        "says": "{{ back }}",
    }
