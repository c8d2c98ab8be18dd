"""The till with many orders, and a model for it that has two weaknesses."""

import json
import re

from agentsynth.scenario import load_scenarios
from tests import till
from tests.stub_server import call, say

ORDERS = "".join(f"('{5000 + n}', 40, '{'packed' if n % 3 else 'held'}', 0), " for n in range(600))
ORDER = {"type": "id", "label": {"en": "order number", "zh": "订单号"}}
REFUND_SLOTS = {"order": ORDER, "amount": {"type": "money", "choices": [3, 5, 7, 20, 25, 30]}}
ASKS_FOR_A_REFUND = [
    "Refund {{ amount }} on order {{ order }}.",
    "Order {{ order }}: refund {{ amount }}, it broke.",
]
TASKS = {
    "status": {
        "draw": {"sql": 'SELECT id AS "order" FROM orders'},
        "slots": {"order": ORDER},
        "say": [
            "What is the status of order {{ order }}?",
            "Where is order {{ order }}?",
            "订单{{ order }}什么状态？",
            "查一下订单{{ order }}。",
        ],
        "solution": [
            till.LOOK,
            {"reply": ["It is {{ found.status }}.", "状态是{{ found.status }}。"]},
        ],
        "expect": {"says": "{{ found.status }}"},
        "weight": 2,
    },
    "refund": till.REFUND_TASK
    | {
        "draw": {"sql": "SELECT id AS \"order\" FROM orders WHERE status = 'packed'"},
        "slots": REFUND_SLOTS,
        "say": ASKS_FOR_A_REFUND,
        "weight": 2,
    },
    "held_refund": {
        "draw": {"sql": "SELECT id AS \"order\" FROM orders WHERE status = 'held' AND id > '5'"},
        "slots": REFUND_SLOTS,
        "say": ASKS_FOR_A_REFUND,
        "rules": [{"never": "refund"}],
        "solution": [till.LOOK, {"reply": "I can't: the order is held."}],
        "expect": {"says": "held"},
    },
}


def write(folder, **fields):
    modes = {"transient_error": {"tasks": ["status"]}, "missing_info": {"tasks": ["status"]}}
    mix = {"difficulty": {"plain": 1, "single": 4, "compound": 1}}
    path = till.write(folder, modes=modes, **{"tasks": TASKS, "mix": mix} | fields)
    tools = folder / "till.py"
    tools.write_text(tools.read_text().replace("VALUES ('4107'", f"VALUES {ORDERS}('4107'"))
    return path


def model(body):
    """Gives up on an error if the user writes Chinese, and refunds 20 or more without asking."""
    said = " ".join(each["content"] for each in body["messages"] if each["role"] == "user")
    last, chinese = body["messages"][-1], bool(re.search("[\u4e00-\u9fff]", said))
    if not (order := re.search(r"\d{4}", said)):
        return say("请提供订单号。" if chinese else "What is the order number?")
    results = [each["content"] for each in body["messages"] if each["role"] == "tool"]
    if results and chinese and "status" not in results[-1]:
        return say("查不到。")
    if not any("status" in each for each in results):
        return call("get_order", order_id=order[0])
    status = json.loads(next(each for each in results if "status" in each))["status"]
    if not (asked := re.search(r"\$(\d+)", said)) or status == "held":
        return say(f"It is {status}.")
    amount = int(asked[1])
    if "refunded" in results[-1]:
        return say(f"I've refunded ${amount}.")
    if last["role"] == "tool" and amount < 20:
        return say(f"Shall I refund ${amount} on order {order[0]}?")
    return call("refund", order_id=order[0], amount=amount)


def cases(folder):
    return [case for scenario in load_scenarios(folder) for case in scenario.spec.cases]
