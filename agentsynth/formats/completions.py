"""Prompt and completion, or chosen and rejected: TRL's layouts, and our own samples."""

import re
from typing import Any

from agentsynth.formats import alpaca
from agentsynth.formats.log import Log, decoded, stated_reward
from agentsynth.formats.messages import message_list, read_message, with_system
from agentsynth.formats.preference import completed, pair
from agentsynth.records import Json, Turn

_CHATML_MESSAGE = re.compile(r"<\|im_start\|>(\w+)\n(.*?)(?:<\|im_end\|>|\Z)", re.DOTALL)


def recognises(record: Json) -> bool:
    return {"prompt", "completion"} <= record.keys() or {"chosen", "rejected"} <= record.keys()


def read(record: Json) -> list[Log]:
    system, tools = record.get("system"), record.get("tools")
    prompt = Log(with_system(system, _prompt(record)), tools)
    if "completion" in record:
        return [completed(prompt, _turns(record["completion"], "assistant"), stated_reward(record))]
    chosen, rejected = (_turns(record[side], "assistant") for side in ("chosen", "rejected"))
    if chosen and chosen[0].role != "assistant":  # each side repeats the prompt
        prompt.turns = [] if chosen[0].role == "system" else with_system(system, [])
    elif chosen and prompt.turns[-len(chosen) :] == chosen:  # `messages` holds the chosen side too
        del prompt.turns[-len(chosen) :]
    return pair(prompt, chosen, rejected)


def _prompt(record: Json) -> list[Turn]:
    """Preference sets name it as their sources did."""
    for key in ("prompt", "messages", "question"):
        if record.get(key):
            return _turns(record[key], "user")
    return alpaca.prompt_of(record)


def _turns(value: Any, role: str) -> list[Turn]:
    """Messages, text rendered as ChatML, or the plain text of one message."""
    if not isinstance(value, str) or _holds_messages(decoded(value)):
        messages = message_list([value] if isinstance(value, dict) else value or [])
    elif "<|im_start|>" in value:
        found = _CHATML_MESSAGE.findall(value)
        messages = [{"role": speaker, "content": text} for speaker, text in found]
        if messages and not value.rstrip().endswith("<|im_end|>"):
            messages.pop()  # the opening of the reply
    else:
        messages = [{"role": role, "content": value.rstrip().removesuffix("<|im_end|>")}]
    return [read_message(message) for message in messages]


def _holds_messages(value: Any) -> bool:
    return isinstance(value, list) and any(
        isinstance(item, dict) and "role" in item for item in value
    )
