"""LLaMA-Factory's ShareGPT rows, and their entries in dataset_info.json."""

from agentsynth.export.example import Example, LeftOut
from agentsynth.export.trainers.base import (
    Objective,
    Trainer,
    alternating_turns,
    json_text,
    with_thought,
)
from agentsynth.records import Json, Turn

_SPEAKERS = {"user": "human", "assistant": "gpt", "tool": "observation"}
_BETWEEN_RESULTS = "\n</tool_response>\n<tool_response>\n"  # as Qwen's template would have it


def _sft(example: Example) -> Json:
    # LLaMA-Factory ignores `weight`. It is there so that importing the file finds the target.
    items = [
        _item(turns) | {"weight": int(index in example.targets)}
        for index, turns in alternating_turns(example)
    ]
    trajectory = example.trajectory
    return {
        "conversations": items,
        "system": trajectory.system,
        "tools": json_text([tool["function"] for tool in trajectory.tools]),
        "meta": example.meta(),
    }


def _dpo(example: Example) -> Json:
    row = _sft(example)
    row["conversations"].pop()
    chosen, rejected = example.sides()
    return row | {"chosen": _item([chosen]), "rejected": _item([rejected])}


def _kto(example: Example) -> Json:
    return _sft(example) | {"kto_tag": example.desirable}


def _item(turns: list[Turn]) -> Json:
    turn = turns[0]
    if not turn.calls:
        return {
            "from": _SPEAKERS[turn.role],
            "value": _BETWEEN_RESULTS.join(map(with_thought, turns)),
        }
    calls = [{"name": call.name, "arguments": call.arguments} for call in turn.calls]
    # The calls are found by a regular expression, which must not stop at a tag in an argument.
    value = json_text(calls if len(calls) > 1 else calls[0]).replace("<", "\\u003c")
    text = with_thought(turn)
    if "<tool_call>" in text:
        raise LeftOut(
            "tag_beside_call", "LLaMA-Factory would read <tool_call> in the text as a call"
        )
    if turn.content:
        value = f"\n<tool_call>{value}</tool_call>"
    return {"from": "function_call", "value": text + value}


def _entry(file_name: str, objective: Objective) -> Json:
    columns = {"messages": "conversations", "system": "system", "tools": "tools"}
    entry: Json = {"file_name": file_name, "formatting": "sharegpt", "columns": columns}
    if objective == "dpo":
        entry["ranking"] = True
        columns |= {"chosen": "chosen", "rejected": "rejected"}
    elif objective == "kto":
        columns["kto_tag"] = "kto_tag"
    return entry


TRAINER = Trainer(
    rows={"sft": _sft, "dpo": _dpo, "kto": _kto},
    advice="Set cutoff_len to fit the longest row: the default cuts rows at 2,048 tokens.",
    masking_advice="Train with `mask_history: true`. Without it LLaMA-Factory learns every earlier"
    " turn too, including those that the gate dropped.",
    index=("dataset_info.json", _entry),
)
