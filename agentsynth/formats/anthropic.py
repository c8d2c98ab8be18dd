"""Anthropic's Messages API: conversations, and requests logged with their responses."""

import json
from typing import Any

from agentsynth.formats.log import CUT_OFF, BadRecord, Log, as_context, decoded, stated_facts
from agentsynth.formats.messages import message_list, read_message, role_of, text_of, with_system
from agentsynth.formats.openai import request_of
from agentsynth.records import Json, Turn

_OWN_BLOCKS = ("tool_use", "tool_result", "thinking", "redacted_thinking")


def recognises(record: Json) -> bool:
    messages = decoded(request_of(record).get("messages"))
    if not isinstance(messages, list):
        return False
    response = decoded(record.get("response"))
    return (isinstance(response, dict) and response.get("type") in ("message", "error")) or any(
        isinstance(block, dict) and block.get("type") in _OWN_BLOCKS
        for message in messages
        if isinstance(message, dict) and isinstance(message.get("content"), list)
        for block in message["content"]
    )


def read(record: Json) -> list[Log]:
    request = request_of(record)
    turns: list[Turn] = []
    for message in message_list(request["messages"]):
        _extend(turns, message)
    turns = with_system(request.get("system"), turns)
    log = Log(turns, request.get("tools"), facts=stated_facts(request))
    if "response" in record:
        as_context(turns)
        response = decoded(record["response"])
        if not isinstance(response, dict) or "content" not in response:
            log.error = f"the request got no reply: {response!r:.200}"
            return [log]
        reply = {"role": "assistant"} | response
        if turns and [turn.message() for turn in _turns(reply)] == [turns[-1].message()]:
            turns.pop()  # it was logged after the reply had been appended
        _extend(turns, reply)
        log.stop_reason = response.get("stop_reason") or ""
        if log.stop_reason not in ("", "end_turn", "tool_use", "stop_sequence"):
            turns[-1].flaw = CUT_OFF
    return [log]


def _extend(turns: list[Turn], message: Json) -> None:
    """The API reads consecutive assistant messages as one, which is how a reply is prefilled."""
    for turn in _turns(message):
        if turns and turns[-1].role == turn.role == "assistant":
            start = turns.pop()
            turn.content = start.content + turn.content
            turn.reasoning = start.reasoning + turn.reasoning
            turn.calls = start.calls + turn.calls
        turns.append(turn)


def _turns(message: Json) -> list[Turn]:
    blocks = message.get("content")
    if not isinstance(blocks, list):
        return [read_message(message)]
    results, calls, thoughts, rest = [], [], [], []
    for block in blocks:
        match block["type"]:
            case "tool_result":
                results.append(_result(block))
            case "tool_use":
                calls.append(block)
            case "thinking" | "redacted_thinking":
                thoughts.append(block.get("thinking", ""))
            case "server_tool_use" | "mcp_tool_use":
                raise BadRecord(
                    "provider_tool",
                    f"the provider ran {block.get('name')!r:.80} in the middle of a reply,"
                    " which no other model can do",
                )
            case _:
                rest.append(_readable(block))
    if results and not rest:
        return results
    said = {"content": rest, "tool_calls": calls, "reasoning": "\n".join(filter(None, thoughts))}
    return [*results, read_message(message | said | {"role": role_of(message)})]


def _result(block: Json) -> Turn:
    content = block.get("content")
    return Turn(
        role="tool",
        content=text_of(list(map(_readable, content)) if isinstance(content, list) else content),
        call_id=block.get("tool_use_id") or "",
        error=bool(block.get("is_error")),
    )


def _readable(block: Json) -> Any:
    """The text of a block that is text under another name; any other block as it is."""
    if block["type"] == "document" and block["source"]["type"] == "text":
        return block["source"]["data"]
    if block["type"] == "tool_reference":
        return json.dumps(block, ensure_ascii=False)
    return block
