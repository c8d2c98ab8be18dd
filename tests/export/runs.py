"""Small runs to export."""

import json
from pathlib import Path

from agentsynth.formats import read_rows
from agentsynth.gate import Gate, GateSettings
from agentsynth.gate.settings import STAGES
from agentsynth.records import Call, Check, Trajectory, Turn

TEMPLATE = Path(__file__).with_name("chatml-tools.jinja")
TOOLS = [
    {"type": "function", "function": {"name": name, "parameters": {"type": "object"}}}
    for name in ("get_order", "refund", "add_note")
]
# Each of these is changed by some loader: a float, a date, JSON as text, a tag, a line separator.
AWKWARD = {
    "amount": 0.3,
    "tiny": 1e-12,
    "count": 2,
    "day": "2026-03-02",
    "raw": '{"a": 1}',
    "text": "a </tool_call> b\u2028退款",
    "none": None,
}


def user(text):
    return Turn(role="user", content=text)


def say(text, **fields):
    return Turn(role="assistant", content=text, **{"author": "teacher"} | fields)


def call(name, arguments, result="done", *, text="", error=False, **fields):
    """An assistant's call and its result."""
    made = Call(id=f"c{len(json.dumps(arguments))}{name}", name=name, arguments=arguments)
    answer = Turn(role="tool", content=result, call_id=made.id, name=name, error=error)
    return [say(text, calls=(made,), **fields), answer]


def trajectory(name, turns, outcome="passed", *, blame=None, **fields):
    checks = () if blame is None else (Check(name="rule", passed=False, turn=blame),)
    defaults = {"task": name, "family": name, "system": "Be brief.", "tools": TOOLS}
    return Trajectory(id=name, turns=turns, outcome=outcome, checks=checks, **defaults | fields)


def shop():
    """Five turns to keep, one mistake inside a passing run, and one failed rollout."""
    opening = [
        user("Refund my kettle."),
        *call("get_order", {"item": "MISTAKE"}, "Error: no such item", error=True),
        *call("get_order", {"item": "kettle"}, "paid 0.3", hint="SECRET HINT"),
    ]
    (refund, refunded), (note, noted) = (
        call("refund", AWKWARD, "refunded", text="One moment.", reasoning="It was paid."),
        call("add_note", {"b": "x"}, "noted"),
    )
    refund.calls += note.calls
    return [
        trajectory("right", [*opening, refund, refunded, noted, say("All set.")]),
        trajectory("wrong", [*opening, *call("refund", {"amount": 30})], "failed", blame=5),
        trajectory("chat", [user("Hello"), say("Hi."), user("Open on Sunday?"), say("We are.")]),
    ]


def fill(run, trajectories, **settings):
    """Store and gate trajectories. Only cutting runs, unless the settings say otherwise."""
    for position, item in enumerate(trajectories):
        run.add_trajectory(position, item)
    run.commit()
    settings = {"skip": list(STAGES)} | settings
    Gate(GateSettings(**settings)).run(run)
    return run


def rows(path):
    return [row for _, row in read_rows(path)]


def human_logs(path, count, extras=()):
    """Alpaca rows. The first of them get the fields in `extras`."""
    records = [{"instruction": f"Define word {n}.", "output": f"PERSON {n}"} for n in range(count)]
    for record, extra in zip(records, extras, strict=False):
        record.update(extra)
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path
