"""Chat messages as turns. Most formats wrap a list of these, in one dialect or another."""

import json
from typing import Any, Literal

from pydantic_core import from_json, to_json

from agentsynth.formats.log import CUT_OFF, NOT_A_TARGET, BadRecord, decoded, is_cut_off
from agentsynth.records import UNPARSED, Call, Json, Turn
from agentsynth.text.markup import decode_arguments, split_reasoning

Role = Literal["system", "user", "assistant", "tool"]

_ROLES: dict[str, Role] = {
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("assistant", "gpt", "agent", "ai", "model"), "assistant"),
    **dict.fromkeys(("tool", "function", "observation", "tool_response", "ipython"), "tool"),
}
_LOSS_FLAGS = ("weight", "loss", "train", "training")
MEDIA = ("images", "videos", "audios")
_OTHER_TEXTS = ("text", "parts", "message", "value", "output", "result")
_OTHER_CALLS = ("toolCalls", "tool_call", "function_calls", "functionCall")
_TEXT_PARTS = ("text", "input_text", "output_text", "refusal")


def message_list(value: Any) -> list[Json]:
    messages = decoded(value)
    if not isinstance(messages, list):
        raise BadRecord("bad_message", f"expected a list of messages, found {value!r:.80}")
    messages = [decoded(message) for message in messages]
    for index, message in enumerate(messages):
        if not isinstance(message, dict):
            raise BadRecord("bad_message", f"message {index} is not an object: {message!r:.80}")
    return messages


def with_system(system: Any, turns: list[Turn]) -> list[Turn]:
    """For formats that keep the system text beside the messages."""
    text = text_of(system)
    if not text or (turns and (turns[0].role, turns[0].content) == ("system", text)):
        return turns
    return [Turn(role="system", content=text), *turns]


def role_of(message: Json) -> str:
    return str(message.get("role")).strip().lower()


def read_message(message: Json) -> Turn:
    role = _ROLES.get(role_of(message))
    if role is None:
        raise BadRecord("bad_message", f"unknown role {message.get('role')!r:.80}")
    _refuse_losses(message, role)
    if role == "assistant":
        return _assistant_turn(message)
    if role == "tool":
        return Turn(
            role="tool",
            content=result_text(message.get("content")),
            call_id=str(message.get("tool_call_id") or ""),
            name=message.get("name") or "",
            error=bool(message.get("is_error") or message.get("error"))
            or message.get("status") == "error",
        )
    return Turn(role=role, content=text_of(message.get("content")))


def _refuse_losses(message: Json, role: Role) -> None:
    """Read without these fields, a message would seem to say less than it did."""
    if media := next((key for key in MEDIA if message.get(key)), None):
        raise BadRecord("not_text", f"a message has {media}")
    unread = list(_OTHER_TEXTS if message.get("content") is None else ())
    if role == "assistant" and not message.get("tool_calls"):
        unread += _OTHER_CALLS
    if key := next((key for key in unread if message.get(key)), None):
        known = "tool_calls" if key in _OTHER_CALLS else "content"
        raise BadRecord("bad_message", f"a message has `{key}`, and only `{known}` is read")


def _assistant_turn(message: Json) -> Turn:
    content = text_of(message.get("content") or message.get("refusal"))
    reasoning = message.get("reasoning_content") or message.get("reasoning") or ""
    if not reasoning and not _closes_thought_inside_call(content):
        reasoning, content = split_reasoning(content)
    calls = decoded(message.get("tool_calls")) or []
    if legacy := message.get("function_call"):
        calls = calls or [legacy]
    return Turn(
        role="assistant",
        content=content,
        reasoning=reasoning,
        calls=tuple(read_call(decoded(call)) for call in calls),
        flaw=NOT_A_TARGET if is_masked(message) else CUT_OFF if is_cut_off(message) else None,
    )


def _closes_thought_inside_call(content: str) -> bool:
    """An argument may hold `</think>`, which then ends no reasoning."""
    return not content.lstrip().startswith("<think>") and (
        0 <= content.find("<tool_call>") < content.find("</think>")
    )


def is_masked(message: Json) -> bool:
    return any(
        str(message[flag]).lower() in ("0", "0.0", "false")
        for flag in _LOSS_FLAGS
        if flag in message
    )


def read_call(call: Any) -> Call:
    """A call in OpenAI's nested form or the flat one. Undecodable arguments are kept as text."""
    function = call.get("function") or call if isinstance(call, dict) else None
    if not isinstance(function, dict) or not function.get("name"):
        raise BadRecord("bad_call", f"a call names no tool: {call!r:.120}")
    keys = ("arguments", "parameters", "args", "input")
    raw: Any = next((function[key] for key in keys if function.get(key) is not None), {})
    # Going through text refuses NaN, which would be stored as null.
    text = raw if isinstance(raw, str) else to_json(raw).decode()
    arguments = decode_arguments(text)
    return Call(
        id=str(call.get("id") or ""),
        name=function["name"],
        arguments={UNPARSED: text} if arguments is None else arguments,
    )


def calls_in_json(text: Any) -> tuple[Call, ...]:
    """The call, or list of calls, that a message's whole text spells."""
    try:
        value = from_json(text) if isinstance(text, str) else text
    except ValueError as error:
        raise BadRecord("bad_call", f"a call is not valid JSON: {text!r:.120}") from error
    return tuple(map(read_call, value if isinstance(value, list) else [value]))


def text_of(content: Any) -> str:
    """A message's text. Without its image or file, a reply to one would teach making things up."""
    if content is None or isinstance(content, str):
        return content or ""
    if not isinstance(content, list):
        raise BadRecord("bad_message", f"content is not text: {content!r:.80}")
    texts = []
    for part in content:
        kind = part.get("type", "text") if isinstance(part, dict) else None
        if isinstance(part, str):
            texts.append(part)
        elif kind in _TEXT_PARTS:
            texts.append(part["refusal" if kind == "refusal" else "text"])
        else:
            raise BadRecord("not_text", f"a message holds a part of type {kind!r:.80}")
    return "\n".join(texts)


def result_text(content: Any) -> str:
    """A tool's result, which some logs keep as the value that the tool returned."""
    if content is None or isinstance(content, str):
        return content or ""
    if isinstance(content, list) and content and all(map(_is_part, content)):
        return text_of(content)
    return json.dumps(content, ensure_ascii=False, default=str)


def _is_part(value: Any) -> bool:
    kinds = (*_TEXT_PARTS, "image", "image_url", "input_image", "input_audio", "document")
    return isinstance(value, dict) and value.get("type") in kinds
