"""Building small conversations, and gating them in a real run."""

import json
from dataclasses import dataclass
from pathlib import Path

from agentsynth.gate import Gate, GateSettings
from agentsynth.gate.settings import STAGES
from agentsynth.records import Call, Change, Trajectory, Turn
from agentsynth.store import Run
from agentsynth.store.gatings import Gating, latest_gating

WROTE = (Change(table="orders", key="1042", before={"refunded": 0}, after={"refunded": 10}),)


def tool(name, **types):
    properties = {argument: {"type": kind} for argument, kind in types.items()}
    parameters = {"type": "object", "properties": properties, "required": list(types)}
    return {"type": "function", "function": {"name": name, "parameters": parameters}}


TOOLS = [tool("get_order", order_id="string"), tool("refund", order_id="string", amount="number")]


def user(text, **fields):
    return Turn(role="user", content=text, **fields)


def say(text, **fields):
    return Turn(role="assistant", content=text, **fields)


def call(name, arguments, result="ok", **fields):
    """An assistant's call and its result; `fields` are the result's."""
    made = Call(id="c1", name=name, arguments=arguments)
    answer = Turn(role="tool", content=result, call_id="c1", name=name, **fields)
    return [say("", calls=(made,)), answer]


def read(order="1042", result='{"status": "paid"}', **fields):
    return call("get_order", {"order_id": order}, result, **fields)


def refund(order="1042", amount=10, **fields):
    return call("refund", {"order_id": order, "amount": amount}, **fields)


def talk(name, *turns, **fields):
    flat = [turn for part in turns for turn in (part if isinstance(part, list) else [part])]
    defaults = {"task": name, "family": name, "outcome": "passed", "tools": TOOLS}
    return Trajectory(id=name, turns=flat, **defaults | fields)


def chat(name, question, answer="Noted.", **fields):
    return talk(
        name, user(question), say(answer), **{"tools": [], "outcome": "unverified"} | fields
    )


def rows(file):
    return [json.loads(line) for line in file.read_text("utf-8").splitlines()]


def write_rows(file, values):
    file.write_text("".join(json.dumps(value) + "\n" for value in values))
    return file


@dataclass
class Gated:
    folder: Path
    gating: Gating
    samples: list
    rejected: list

    @property
    def kept(self):
        return [sample["id"] for sample in self.samples]

    @property
    def reasons(self):
        return {drop["id"]: drop["reason"] for drop in self.rejected}

    @property
    def notes(self):
        return " ".join(self.gating.notes)


def gate(folder, trajectories=(), only=STAGES, plugins=(), **settings):
    """Add the trajectories to the run in `folder`, and gate it with `only` these stages."""
    skip = [stage for stage in STAGES if stage not in only]
    with Run.open(folder / "run", create=True) as run:
        for trajectory in trajectories:
            position = run.db.execute("SELECT count(*) FROM trajectories").fetchone()[0]
            run.add_trajectory(position, trajectory)
        run.commit()
        Gate(GateSettings(skip=skip, **settings), plugins).run(run)
        files = (rows(run.folder / name) for name in ("samples.jsonl", "rejected.jsonl"))
        gated = Gated(run.folder, latest_gating(run), *files)
    assert len(gated.samples) == gated.gating.kept
    assert len(gated.samples) + len(gated.rejected) == gated.gating.cut
    return gated
