"""Small stand-ins for all that the manual takes a reader to have: files, runs and models."""

import json
import re
import shutil

from agentsynth.simulate import simulate
from tests.generate import desk
from tests.models import tiny
from tests.stub_server import call, say
from tests.till import ROOT

SCENARIO = """
tools: library.py
state: {setup: fill_shelves}
system: You work at a library desk.
tasks:
  days_left:
    draw: {sql: SELECT id AS loan FROM loans WHERE days_left > 1 LIMIT 16}
    slots: {loan: {type: id, label: loan number}}
    say: How many days are left on loan {{ loan }}?
    solution:
      - {call: get_loan, args: {loan_id: "{{ loan }}"}, as: found}
      - reply: It has {{ found.days_left }} days left.
    expect: {says: "{{ found.days_left }}"}
failure_modes: [transient_error]
mix: {difficulty: {plain: 5}, persona: {terse: 0, polite: 0, rushed: 0, chatty: 0}}
"""
_THINGS = ["lamp", "kettle", "chair", "rug", "clock", "vase", "mirror", "blanket", "radio", "fan"]
_FAULTS = ["came broken", "is the wrong colour", "never turned up", "smells of paint"]
_HUMAN = [
    {"instruction": f"My {thing} {fault}. What now?", "output": f"Sorry that your {thing} {fault}."}
    for thing in _THINGS
    for fault in _FAULTS
]


def _lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def _log(loan, reward):
    """The one that fails passes over an error."""
    asked = {"name": "get_loan", "arguments": json.dumps({"loan_id": loan})}
    result = '{"days_left": 4}' if reward else "Error: try again later."
    messages = [
        {"role": "user", "content": f"How many days are left on {loan}?"},
        {"role": "assistant", "tool_calls": [{"id": "a", "type": "function", "function": asked}]},
        {"role": "tool", "tool_call_id": "a", "content": result},
        {"role": "assistant", "content": "It has 4 days left."},
    ]
    return {"messages": messages, "reward": reward}


_LOGS = _lines([_log("L103", 1), _log("L112", 1), _log("L121", 0)])
_LOAN_ID = {"type": "object", "properties": {"loan_id": {"type": "string"}}}
FILES = {
    "scenarios/shop.yaml": SCENARIO,
    "logs/monday.jsonl": _LOGS,
    "logs.jsonl": _LOGS,
    "tools.json": json.dumps([{"name": "get_loan", "parameters": _LOAN_ID}]),
    "eval.jsonl": _lines([{"question": "Which river runs through the capital of Hungary?"}]),
    "answers.jsonl": _lines(row | {"response": row["output"]} for row in _HUMAN),
    "human.jsonl": _lines(_HUMAN),
    "corpus.jsonl": _lines({"text": row["output"]} for row in _HUMAN[:3]),
    "support-messages.csv": "\n".join(["text", *(row["instruction"] for row in _HUMAN)]),
    "my-trainer": '#!/bin/sh\ntest -s "${2%%:*}" && mkdir "$4"\n',
    "my-server": '#!/bin/sh\ntest -d "$3"\n',
}
# A folder is preferred to the Hugging Face id of the same name.
MODELS = ["HuggingFaceTB/SmolLM2-135M-Instruct", "Qwen/Qwen3-8B", "student"]


def save(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    if text.startswith("#!"):
        path.chmod(0o755)


def build(folder):
    """Leaves a finished run in `run`, beside the project."""
    project = shutil.copytree(ROOT / "examples/library", folder / "project")
    for name, text in FILES.items():
        save(project / name, text)
    shutil.copy(project / "library.py", project / "scenarios")
    weights = tiny.model(max_position_embeddings=4096)
    weights.lm_head.weight.data[weights.config.eos_token_id] *= 20  # so that it soon stops
    for name in MODELS:
        tiny.save(project / name, weights)
    simulate(project / "scenarios", tasks=32, sandbox="local", out=folder / "run")
    return folder


def answer(body):
    """Any model on a server. Only the one named `large` tries a call again."""
    if "response_format" in body:
        return desk.Model({"request": "yo, {loan}: how many days left"})(body)
    said = " ".join(each["content"] for each in body["messages"] if each["role"] == "user")
    if "weather" in said:
        return call("get_weather", city="Oslo")
    last = body["messages"][-1]
    if days := re.search(r'"days_left": (\d+)', last["content"]):
        return say(f"It has {days[1]} days left.")
    loan = re.search(r"L\d+", said, re.IGNORECASE)
    if loan and (last["role"] == "user" or body["model"] == "large"):
        return call("get_loan", loan_id=loan[0].upper())
    return say("Sorry, I could not look it up.")
