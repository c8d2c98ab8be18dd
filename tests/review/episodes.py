"""A small run with one of everything."""

from agentsynth.records import Change, Check
from tests.export.runs import call, say, trajectory, user

HOSTILE = "\x1b[2J\x1b]0;owned\x07 [bold red]loud[/] [/x] <script>alert(1)</script> {{ 7*7 }}"


def episodes():
    shop = {"scenario": "shop", "template": "refund", "language": "en"}
    refunds = {**shop, "task": "kettle", "modes": ("transient_error",)}
    opening = [user("Refund my kettle."), *call("get_order", {"item": "kettle"}, "Error: busy")]
    opening[2].fault = "transient_error"
    refund = call("refund", {"amount": 3}, "refunded", reasoning="It was paid.")
    refund[1].changes = (Change(table="orders", key="7", before={"due": 3}, after={"due": 0}),)
    checks = (
        Check(name="finished", passed=True),
        Check(name="end_state", passed=False, detail="paid out too much", turn=3),
    )
    hours = [user("Open on Sunday?"), say("From nine."), user("Until?"), say("Until five.")]
    leaked = user("How many apples does Janet sell at the market every single day?")
    wrong = [*opening, *call("refund", {"amount": 30})]
    return [
        trajectory("right", [*opening, *refund, say("All set.")], **refunds),
        trajectory("wrong", wrong, "failed", **refunds).model_copy(update={"checks": checks}),
        trajectory("hours", hours, **shop),
        trajectory("copy", hours, **shop),
        trajectory("leak", [leaked, say("Nine.")], **shop),
        trajectory(
            "chinese", [user("订单退款，" * 30), say("好的。")], **shop | {"language": "zh"}
        ),
        trajectory("hostile", [user(HOSTILE), say(HOSTILE)], **shop),
        trajectory("broken", [user("Anyone?")], "errored", error="the server is down", **shop),
    ]
