"""Chat messages as servers send and expect them."""

import json
from typing import Any

from agentsynth.models.replies import Reply
from agentsynth.records import UNPARSED, Call, Json, Turn, Usage
from agentsynth.text.markup import decode_arguments, split_reasoning, valid_unicode

MAX_ARGUMENT_CHARACTERS = 1_000_000
KEPT_OF_MALFORMED = 2_000
_GAVE_UP = ("abort", "error", "insufficient_system_resource")
_OUT_OF_ROOM = ("model_length", "max_tokens")  # other servers' words for "length"


def wire_message(message: Json, for_openai: bool) -> Json:
    wire = dict(message)
    if for_openai:
        wire.pop("reasoning_content", None)
    elif "reasoning_content" in wire:
        wire["reasoning"] = wire["reasoning_content"]  # vLLM and Ollama; llama.cpp reads the other
    if "tool_calls" in wire:
        wire["tool_calls"] = [
            call | {"function": _with_text_arguments(call["function"])}
            for call in wire["tool_calls"]
        ]
    return wire


def _with_text_arguments(function: Json) -> Json:
    return function | {"arguments": json.dumps(function["arguments"], ensure_ascii=False)}


def read_reply(answer: Any, author: str) -> Reply:
    choice = answer["choices"][0]
    finish = choice.get("finish_reason")
    if finish in _GAVE_UP:
        raise ValueError("the server gave up on the request")
    if not (finish or any(choice["message"].values())):
        raise ValueError("nothing shows that the model chose to be silent")
    turn = read_turn(choice["message"], author)
    return Reply(turn, "length" if finish in _OUT_OF_ROOM else finish or "stop", read_usage(answer))


def read_usage(answer: Any) -> Usage:
    usage = answer.get("usage") or {}
    return Usage(
        prompt_tokens=usage.get("prompt_tokens") or 0,
        completion_tokens=usage.get("completion_tokens") or 0,
    )


def read_turn(message: Json, author: str) -> Turn:
    content = message.get("content") or message.get("refusal") or ""
    if isinstance(content, list):
        content = "".join(part.get("text", "") for part in content)
    inline_reasoning, content = split_reasoning(valid_unicode(content))
    reasoning = message.get("reasoning") or message.get("reasoning_content") or inline_reasoning
    return Turn(
        role="assistant",
        author=author,
        content=content.strip(),
        reasoning=valid_unicode(reasoning).strip(),
        calls=tuple(_read_call(call["function"]) for call in message.get("tool_calls") or ()),
    )


def _read_call(function: Json) -> Call:
    """The id is left for the episode to give: servers' ids are random, reused or missing."""
    raw = function.get("arguments")
    text = valid_unicode(raw if isinstance(raw, str) else json.dumps({} if raw is None else raw))
    arguments = decode_arguments(text) if len(text) <= MAX_ARGUMENT_CHARACTERS else None
    return Call(
        id="",
        name=valid_unicode(function.get("name") or "unnamed")[:100],
        arguments={UNPARSED: text[:KEPT_OF_MALFORMED]} if arguments is None else arguments,
    )
