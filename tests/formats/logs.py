"""Small logs to import."""

import json
from dataclasses import dataclass

from agentsynth.formats import import_logs
from agentsynth.records import Drop, Trajectory
from agentsynth.store import Run
from agentsynth.store.imports import import_drops

WEATHER = {"name": "weather", "description": "Forecast.", "parameters": {"type": "object"}}
TOOLS = [{"type": "function", "function": WEATHER}]


def said(role, content, **fields):
    return {"role": role, "content": content, **fields}


def calling(*arguments, ids=None, content=None):
    calls = [
        {"id": call_id, "type": "function", "function": {"name": "weather", "arguments": value}}
        for call_id, value in zip(ids or [None] * len(arguments), arguments, strict=True)
    ]
    return said("assistant", content, tool_calls=calls)


def chat(question="Hello", answer="Hi.", **fields):
    return {"messages": [said("user", question), said("assistant", answer)], **fields}


def jsonl(*records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def outline(trajectory):
    return [
        (turn.role, turn.content, *((call.name, call.arguments) for call in turn.calls))
        for turn in trajectory.turns
    ]


def targets(trajectory):
    return [turn.content for turn in trajectory.turns if turn.role == "assistant" and not turn.flaw]


@dataclass
class Imported:
    trajectories: list[Trajectory]
    drops: list[Drop]

    @property
    def only(self):
        assert self.drops == []
        (trajectory,) = self.trajectories
        return trajectory


def import_into(folder, *paths, **options):
    with Run.open(folder, create=True) as run:
        import_logs(run, paths, **options)
        return Imported(list(run.trajectories()), list(import_drops(run)))
