"""Hermes tags: calls, results and tool lists written into the text of any other format."""

import json
import re
from typing import Any

from agentsynth.formats.log import BadRecord, Log
from agentsynth.formats.messages import calls_in_json
from agentsynth.records import Call, Turn

_SPACE = re.compile(r"\s*")
_RESPONSE_SEAM = re.compile(r"\n?</tool_response>\s*<tool_response>\n?")
_WRAPPED_RESPONSES = re.compile(r"\s*<tool_response>\n?(.*?)\n?</tool_response>\s*", re.DOTALL)
# What the Qwen and Hermes templates write about tools. The next template will write its own.
_STOCK_INSTRUCTIONS = re.compile(
    r"(# Tools\s+You may call one or more functions|You are a function calling AI model)"
    r".*?\n</tool_call>",
    re.DOTALL,
)
_decode = json.JSONDecoder().raw_decode


def untag(log: Log) -> None:
    """Turn tags into calls, results and tools.

    In a log that also has structured calls, a tag is one that the server failed to parse. It stays
    in the text, where the gate finds it.
    """
    if not any(turn.calls for turn in log.turns):
        for turn in log.turns:
            if turn.role == "assistant" and "<tool_call>" in turn.content:
                turn.content, turn.calls = split_calls(turn.content)
        log.turns = _with_results_split(log.turns)
    if log.turns and log.turns[0].role == "system" and "<tools>" in log.turns[0].content:
        system = log.turns[0]
        if tools := _listed_tools(system.content):
            log.tools = log.tools or tools
            system.content = _STOCK_INSTRUCTIONS.sub("", system.content, count=1).strip()


def split_calls(text: str) -> tuple[str, tuple[Call, ...]]:
    """(prose, calls); the text is left whole if any of its calls is broken."""
    prose, calls, start = [], list[Call](), 0
    while (opening := text.find("<tool_call>", start)) >= 0:
        prose.append(text[start:opening].strip())
        values, start = _values_before("</tool_call>", text, opening + len("<tool_call>"))
        if not values:
            return text, ()
        try:
            calls += (call for value in values for call in calls_in_json(value))
        except BadRecord:
            return text, ()
    return "\n".join(filter(None, [*prose, text[start:].strip()])), tuple(calls)


def split_results(text: str) -> list[str]:
    """The results of parallel calls, which formats with one result per turn join with tags."""
    wrapped = _WRAPPED_RESPONSES.fullmatch(text) if "</tool_response>" in text[-64:] else None
    return _RESPONSE_SEAM.split(wrapped[1] if wrapped else text)


def _with_results_split(turns: list[Turn]) -> list[Turn]:
    split: list[Turn] = []
    for turn in turns:
        if turn.role in ("user", "tool") and turn.content.lstrip().startswith("<tool_response>"):
            split += (Turn(role="tool", content=text) for text in split_results(turn.content))
        else:
            split.append(turn)
    return split


def _listed_tools(system: str) -> list[Any]:
    for opening in re.finditer("<tools>", system):  # the prose names the tag before it is used
        values, _ = _values_before("</tools>", system, opening.end())
        if values:
            return values[0] if isinstance(values[0], list) else values
    return []


def _values_before(closing: str, text: str, start: int) -> tuple[list[Any], int]:
    """The JSON values up to a closing tag, and its end. The tag may also occur in a string."""
    values: list[Any] = []
    while True:
        start = _SPACE.match(text, start).end()  # type: ignore[union-attr]
        if text.startswith(closing, start):
            return values, start + len(closing)
        try:
            value, start = _decode(text, start)
        except ValueError:
            return [], start
        values.append(value)
