"""ms-swift's agent rows, with a `loss` flag on everything that the assistant says."""

from agentsynth.export.example import Example
from agentsynth.export.trainers.base import Trainer, alternating_turns, json_text, with_thought
from agentsynth.records import Json, Turn


def _sft(example: Example) -> Json:
    messages = _prompt(example) + _messages(example.target, loss=True)
    tools = json_text(example.trajectory.tools)
    return {"messages": messages, "tools": tools, "meta": example.meta()}


def _dpo(example: Example) -> Json:
    # Not `rejected_response`, which replaces every turn since the user last spoke.
    row = _sft(example)
    rejected = _prompt(example) + _messages(example.sides()[1], loss=True)
    return row | {"rejected_messages": rejected, "rejected_tools": row["tools"]}


def _kto(example: Example) -> Json:
    return _sft(example) | {"label": example.desirable}


def _prompt(example: Example) -> list[Json]:
    messages = example.trajectory.messages(0)
    for index, turns in alternating_turns(example)[:-1]:
        for turn in turns:
            messages += _messages(turn, loss=index in example.targets)
    return messages


def _messages(turn: Turn, *, loss: bool) -> list[Json]:
    if turn.role != "assistant":
        role = "tool_response" if turn.role == "tool" else turn.role
        return [{"role": role, "content": turn.content}]
    text = with_thought(turn)
    said = [("assistant", text)] if text or not turn.calls else []
    said += (
        ("tool_call", json_text({"name": call.name, "arguments": call.arguments}))
        for call in turn.calls
    )
    return [{"role": role, "content": content, "loss": loss} for role, content in said]


TRAINER = Trainer(rows={"sft": _sft, "dpo": _dpo, "kto": _kto}, layout="turn_or_whole")
