"""ms-swift: OpenAI's messages, except that each call is a message of its own."""

from typing import Any

from agentsynth.formats.log import NOT_A_TARGET, Log, decoded
from agentsynth.formats.messages import (
    calls_in_json,
    is_masked,
    message_list,
    read_message,
    role_of,
    with_system,
)
from agentsynth.formats.preference import completed, pair
from agentsynth.records import Json, Turn


def recognises(record: Json) -> bool:
    messages = decoded(record.get("messages"))
    return isinstance(messages, list) and (
        bool(record.keys() & {"rejected_messages", "rejected_response"})
        or (isinstance(record.get("label"), bool) and "response" not in record)
        or any(isinstance(item, dict) and item.get("role") == "tool_call" for item in messages)
    )


def read(record: Json) -> list[Log]:
    system, tools = record.get("system"), record.get("tools") or record.get("functions")
    turns = with_system(system, _turns(record["messages"]))
    if record.get("rejected_messages"):
        return pair(Log([], tools), turns, with_system(system, _turns(record["rejected_messages"])))
    if rejected := record.get("rejected_response"):  # stands for all that follows the last request
        asked = max(
            (index + 1 for index, turn in enumerate(turns) if turn.role == "user"), default=0
        )
        reply = read_message({"role": "assistant", "content": rejected})
        return pair(Log(turns[:asked], tools), turns[asked:], [reply])
    if isinstance(record.get("label"), bool):
        return [completed(Log(turns[:-1], tools), turns[-1:])]
    return [Log(turns, tools)]


def _turns(messages: Any) -> list[Turn]:
    turns: list[Turn] = []
    for message in message_list(messages):
        if role_of(message) != "tool_call":
            turns.append(read_message(message))
            continue
        if not turns or turns[-1].role != "assistant":
            turns.append(Turn(role="assistant"))
        turns[-1].calls += calls_in_json(message.get("content"))
        if is_masked(message):
            turns[-1].flaw = NOT_A_TARGET
    return turns
