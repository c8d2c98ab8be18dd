"""A tiny scenario for tests: one order, one refund."""

import json
import subprocess
import sys
from pathlib import Path

import yaml

from agentsynth.store import Run

ROOT = Path(__file__).parents[1]
TOOLKIT = '''
import os, time

def stock(db):
    db.executescript("""
        CREATE TABLE orders (id TEXT PRIMARY KEY, balance REAL, status TEXT, touched INT);
        CREATE TABLE notes (id INTEGER PRIMARY KEY, text TEXT);
        INSERT INTO orders VALUES ('4107', 17, 'shipped', 0), ('4108', 40, 'packed', 0),
                                  ('4109', 25, 'held', 0);
    """)

def get_order(db, order_id: str) -> dict:
    """Show an order."""
    row = db.execute("SELECT id, balance, status FROM orders WHERE id = ?", (order_id,)).fetchone()
    if row is None:
        raise LookupError("no such order")
    return row

def list_orders(db) -> list:
    """List all orders."""
    return db.execute("SELECT id, status FROM orders").fetchall()

def refund(db, order_id: str, amount: float) -> dict:
    """Take an amount off an order's balance."""
    if amount > get_order(db, order_id)["balance"]:
        raise ValueError("more than the balance")
    db.execute(
        "UPDATE orders SET balance = balance - ?, touched = touched + 1 WHERE id = ?",
        (amount, order_id),
    )
    return {"refunded": amount}

def add_note(db, text: str) -> int:
    """Write a note."""
    return db.execute("INSERT INTO notes (text) VALUES (?)", (text,)).lastrowid

def crash() -> str:
    """End the process."""
    os._exit(1)

def wait(seconds: float) -> str:
    """Do nothing for a while."""
    time.sleep(seconds)
    return "waited"

def needs_a_module(db):
    import a_module_that_is_missing

def is_polite(reply):
    assert "please" in reply, "not polite"
'''
LOOK = {"call": "get_order", "args": {"order_id": "{{ order }}"}, "as": "found"}
CONFIRM = {"confirm": "Shall I refund {{ amount }} on order {{ order }}?"}
REFUND = {"call": "refund", "args": {"order_id": "{{ order }}", "amount": "{{ amount }}"}}
REFUND_TASK = {
    "slots": {
        "order": {"type": "id", "label": "order number", "choices": ["4107"]},
        "amount": {"type": "money", "choices": [10]},
    },
    "say": "Refund {{ amount }} on order {{ order }}.",
    "solution": [LOOK, CONFIRM, REFUND, {"reply": "I've refunded {{ amount }}."}],
    "expect": {"says": "{{ amount }}"},
}
STATUS_TASK = {
    "slots": {"order": {"type": "id", "label": "order number", "choices": ["4107"]}},
    "say": "What is the status of order {{ order }}?",
    "solution": [LOOK, {"reply": "It is {{ found.status }}."}],
    "expect": {"says": "{{ found.status }}"},
}
RULES = [{"before": "refund", "call": "get_order"}, {"confirm": "refund", "stating": "amount"}]


def varied(task):
    """The same task over several orders and amounts."""
    choices = {"order": ["4107", "4108", "4109"], "amount": [3, 4, 6, 7.5, 10, 12, 15]}
    return task | {"slots": {k: v | {"choices": choices[k]} for k, v in task["slots"].items()}}


def write(folder, task=REFUND_TASK, *, modes=None, **fields):
    """With `modes`, every task has one of them."""
    folder.mkdir(parents=True, exist_ok=True)
    hooks = ("needs_a_module", "is_polite")
    tools, _, rest = TOOLKIT.partition(f"def {hooks[0]}")
    (folder / "till.py").write_text(tools)
    (folder / "till_checks.py").write_text(f"def {hooks[0]}{rest}")
    scenario = {
        "tools": "till.py",
        "python": "till_checks.py",
        "state": {"setup": "stock", "ignore": ["orders.touched", "notes.id"]},
        "rules": RULES,
        "tasks": {"job": task},
        "failure_modes": modes or {},
        "mix": {"difficulty": {"plain": 0, "compound": 0}},
    }
    path = folder / "till.yaml"
    path.write_text(yaml.safe_dump(scenario | fields, sort_keys=False, allow_unicode=True))
    return path


def trajectories(folder):
    with Run.open(Path(folder)) as run:
        return list(run.trajectories())


def rows(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def cli(*arguments, **options):
    command = [sys.executable, "-m", "agentsynth", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=300, **options)
