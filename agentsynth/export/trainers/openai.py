"""OpenAI's fine-tuning files. They have no place for reasoning or metadata."""

from agentsynth.export.example import Example
from agentsynth.export.trainers.base import Trainer, json_text
from agentsynth.records import Json, Turn


def _sft(example: Example) -> Json:
    return _request(example, example.turns, weighted=True)


def _dpo(example: Example) -> Json:
    chosen, rejected = example.sides()
    return {
        "input": _request(example, example.context, weighted=False),
        "preferred_output": [_message(chosen, example)],
        "non_preferred_output": [_message(rejected, example)],
    }


def _request(example: Example, turns: list[Turn], *, weighted: bool) -> Json:
    messages = example.trajectory.messages(0)
    for index, turn in enumerate(turns):
        messages.append(_message(turn, example))
        if weighted and turn.role == "assistant":
            messages[-1]["weight"] = int(index in example.targets)
    tools = example.trajectory.tools
    return {"messages": messages, "tools": tools} if tools else {"messages": messages}


def _message(turn: Turn, example: Example) -> Json:
    message = turn.message()
    message.pop("name", None)
    if message.pop("reasoning_content", None):
        example.losses.add("reasoning_removed")
    for call in message.get("tool_calls", ()):
        call["function"]["arguments"] = json_text(call["function"]["arguments"])
    return message


TRAINER = Trainer(
    rows={"sft": _sft, "dpo": _dpo},
    masking_advice="Use a trainer that honours `weight`: turns of weight 0 must not be learnt.",
    layout="turn_or_whole",
)
