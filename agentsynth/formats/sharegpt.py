"""ShareGPT, with the calls, preferences and labels that LLaMA-Factory adds to it."""

from typing import Any

from agentsynth.formats.hermes import split_calls, split_results
from agentsynth.formats.log import Log
from agentsynth.formats.messages import (
    calls_in_json,
    message_list,
    read_message,
    role_of,
    with_system,
)
from agentsynth.formats.preference import completed, pair
from agentsynth.records import Json, Turn


def recognises(record: Json) -> bool:
    return "conversations" in record or "conversation" in record


def read(record: Json) -> list[Log]:
    turns = _turns(record.get("conversations", record.get("conversation")))
    turns = with_system(record.get("system"), turns)
    log = Log(turns, record.get("tools"))
    if record.get("chosen"):
        return pair(log, _turns([record["chosen"]]), _turns([record["rejected"]]))
    if "kto_tag" in record:
        return [completed(Log(turns[:-1], log.tools), turns[-1:])]
    return [log]


def _turns(items: Any) -> list[Turn]:
    turns: list[Turn] = []
    for item in message_list(items):
        message = {"role": item.get("from"), "content": item.get("value")} | item
        if role_of(message) == "function_call":
            turns.append(_call_turn(message))
            continue
        turn = read_message(message)
        if turn.role == "tool" and turns and len(turns[-1].calls) > 1:
            turns += (turn.model_copy(update={"content": r}) for r in split_results(turn.content))
        else:
            turns.append(turn)
    return turns


def _call_turn(message: Json) -> Turn:
    value = message["content"]
    if not isinstance(value, str) or value.lstrip().startswith(("{", "[{")):
        turn = read_message(message | {"role": "assistant", "content": ""})
        turn.calls = calls_in_json(value)
        return turn
    turn = read_message(message | {"role": "assistant"})
    prose, calls = split_calls(turn.content)
    turn.content, turn.calls = (prose, calls) if calls else ("", calls_in_json(turn.content))
    return turn
