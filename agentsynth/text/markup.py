"""The markup that models write around reasoning and tool calls."""

import re
from typing import Any

from pydantic_core import from_json

from agentsynth.records import Json

_ECHO = re.compile(r"<tool_response>.*?(?:</tool_response>|\Z)", re.DOTALL)
_CALL_AS_TEXT = re.compile(
    r"</?tool_calls?>|\[TOOL_CALLS\]|<\|python_tag\|>|<function=|<functioncall>|<\|tool_call"
    r"""|\{\s*["']name["']\s*:\s*["'][\w.-]+["']\s*,\s*["'](?:arguments|parameters)["']\s*:"""
)


def valid_unicode(text: str) -> str:
    """Replace lone surrogates, which JSON can spell and UTF-8 cannot."""
    return text.encode("utf-8", "replace").decode()


def split_reasoning(content: str) -> tuple[str, str]:
    """(reasoning, rest). The opening tag may be missing: templates put it in the prompt."""
    reasoning, closed, rest = content.partition("</think>")
    if closed:
        return reasoning.strip().removeprefix("<think>").strip(), rest.lstrip()
    if content.lstrip().startswith("<think>"):
        return content.strip().removeprefix("<think>").strip(), ""
    return "", content


def decode_arguments(raw: object) -> Json | None:
    """The object in an object, in JSON text or in JSON text encoded twice; else None."""
    for _ in range(2):
        if isinstance(raw, str):
            try:
                raw = from_json(raw.strip() or "{}", allow_inf_nan=False)
            except ValueError:
                return None
    return raw if isinstance(raw, dict) else None


def without_echo(content: str) -> str:
    """Small models repeat a tool's result, tags and all. That tells the user nothing."""
    return _ECHO.sub("", content).strip()


def json_or_text(text: str) -> Any:
    """A tool's result as data, where it is JSON."""
    try:
        return from_json(text, allow_inf_nan=False)
    except ValueError:
        return text


def json_list(text: str) -> list[Any] | None:
    value = json_or_text(text)
    return value if isinstance(value, list) else None


def call_written_as_text(content: str) -> str | None:
    """The start of a tool call that was left in a message's text, if there is one."""
    found = _CALL_AS_TEXT.search(content)
    return content[found.start() : found.start() + 120] if found else None
