"""Drawing a turn: its reasoning, words, calls or result, and what it changed."""

import json
import re
from collections.abc import Iterator

from rich.text import Text

from agentsynth.records import Call, Change, Turn
from agentsynth.review.style import (
    BLUE,
    CYAN,
    GREEN,
    MUTED,
    RED,
    VIOLET,
    YELLOW,
    line,
    text,
    wrap,
)

_ROLE_COLOURS = {"user": YELLOW, "assistant": BLUE, "tool": MUTED, "system": MUTED}
_JSON_TOKEN = re.compile(r'("(?:[^"\\]|\\.)*+")(\s*:)?|-?\b\d[\d.]*\b|\b(?:true|false|null)\b')
_RESULT_LINES, _SPEECH_LINES, _CHANGES_SHOWN = 5, 40, 6


def draw_heading(index: int, turn: Turn) -> Text:
    return line(
        (f"{index} ", MUTED),
        (turn.role, f"bold {_ROLE_COLOURS[turn.role]}"),
        (f" {turn.name}" if turn.name else "", MUTED),
        (" error" * turn.error, RED),
        (" truncated" * turn.truncated, YELLOW),
        (f"  ◆ injected by {turn.fault}" if turn.fault else "", f"bold {VIOLET}"),
    )


def draw_body(turn: Turn, width: int) -> Iterator[Text]:
    if turn.hint:
        yield from clipped(f"hidden hint: {turn.hint}", width, VIOLET)
    if turn.reasoning:
        yield from clipped(turn.reasoning, width, f"italic {MUTED}")
    if turn.role == "tool":
        colour = VIOLET if turn.fault else RED if turn.error else MUTED
        yield from clipped(turn.content, width, colour)
    elif turn.content.strip():
        limit = _RESULT_LINES if turn.role == "system" else _SPEECH_LINES
        yield from clipped(turn.content, width, limit=limit)
    for call in turn.calls:
        lines = clipped(_call_text(call), width, MUTED, _SPEECH_LINES, is_json=True)
        lines[0].stylize(f"bold {CYAN}", 0, len(call.name))
        yield from lines
    yield from draw_changes(list(turn.changes or ()), width, _CHANGES_SHOWN)


def draw_changes(changes: list[Change], width: int, limit: int) -> Iterator[Text]:
    from agentsynth.verify.state import describe

    for change in changes[:limit]:
        sign = "+" if change.before is None else "-" if change.after is None else "~"
        yield from clipped(f"{sign} {describe(change)}", width, RED if sign == "-" else GREEN)
    if len(changes) > limit:
        yield line((f"… and {len(changes) - limit:,} more changes", MUTED))


def clipped(
    content: str, width: int, style: str = "", limit: int = _RESULT_LINES, *, is_json: bool = False
) -> list[Text]:
    """At most `limit` lines. Only that much of the text is ever looked at."""
    content = content.strip()
    shown = text(content[: limit * width], style)
    lines = wrap(highlighted(shown) if is_json or looks_like_json(content) else shown, width)
    if len(lines) > limit or len(content) > limit * width:
        more = f"… enter shows all {len(content):,} characters"
        return [*lines[:limit], line((more, f"italic {MUTED}"))]
    return lines


def looks_like_json(content: str) -> bool:
    return content.startswith(("{", "["))


def highlighted(content: Text) -> Text:
    for token in _JSON_TOKEN.finditer(content.plain):
        if not token[2]:  # keys stay quiet
            content.stylize(GREEN if token[1] else YELLOW, *token.span())
    return content


def full_text(turn: Turn) -> str:
    changes = (change.model_dump_json() for change in turn.changes or ())
    parts = (turn.hint, turn.reasoning, turn.content, *map(_call_text, turn.calls), *changes)
    return "\n\n".join(filter(None, parts))


def _call_text(call: Call) -> str:
    return f"{call.name} {json.dumps(call.arguments, ensure_ascii=False)}"
