"""Ids that come from nowhere. A call that guesses one and succeeds teaches guessing."""

import re
from collections.abc import Iterator
from itertools import pairwise

from agentsynth.records import Turn
from agentsynth.text.numbers import numbers
from agentsynth.text.words import fold

_ID_KEY = re.compile(r"(?:^|_)(?:ids?|uuid|sku|ref|reference|token)$|[a-z]I[dD]s?$")
_NUMBERED = re.compile(r"(?:order|account|tracking|ticket|flight|invoice|serial)_?(?:number|no)$")
_OPAQUE = re.compile(
    r"#?(?:(?=[A-Z]*\d+[A-Z]+\d|[A-Z]+\d{5})[A-Z\d]{6,}|[A-Za-z_]+[_-]\d{5,7}"
    r"|(?=.*[a-f])(?=.*\d)[\da-f]{8}(?:-?[\da-f]{4}){1,8})"
)
_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d{8}T\d{4}")
_ID_IN_PROSE = re.compile(
    r"(?:\b(?:ID|id|[Nn]umber|[Cc]ode|[Rr]eference)(?: is)?|号[是为]?)[:：*`\"' #]+"
    r"((?=[\w-]*\d)(?=[\w-]*[A-Z_])[A-Za-z\d][A-Za-z\d_-]{4,}[A-Za-z\d])"
)
_EXAMPLE = re.compile(r"e\.g\.|example|such as|like|例如|比如|```", re.IGNORECASE)
_PART = re.compile(r"[a-z]*\d[a-z\d]*")


def ungrounded_id(turn: Turn, sources: list[str]) -> str | None:
    """An id in the turn that none of `sources`, the texts it could be taken from, holds."""
    for value in _ids(turn):
        if not any(holds_id(text, value) for text in reversed(sources)) and not _derived(
            value, sources
        ):
            return value
    return None


def holds_id(text: str, value: str) -> bool:
    """7731 is not in 77310."""
    return any(
        not before[-1:].isdigit() and not after[:1].isdigit()
        for before, after in pairwise(text.split(value))
    )


def _ids(turn: Turn) -> Iterator[str]:
    for call in turn.calls:
        yield from _ids_in("", call.arguments)
    if (found := _ID_IN_PROSE.findall(turn.content)) and not _EXAMPLE.search(turn.content):
        yield from found


def _ids_in(key: str, value: object) -> Iterator[str]:
    if isinstance(value, dict):
        for inner_key, inner in value.items():
            yield from _ids_in(inner_key, inner)
    elif isinstance(value, list):
        for inner in value:
            yield from _ids_in(key, inner)
    elif isinstance(value, str | int) and 3 <= len(text := str(value)) <= 80:
        named = _ID_KEY.search(key) or _NUMBERED.search(key.lower())
        looks_it = (
            _PART.search(text.lower()) and " " not in text if named else _OPAQUE.fullmatch(text)
        )
        if looks_it and not _DATE.search(text):
            yield text


def _derived(value: str, sources: list[str]) -> bool:
    """Another spelling of what was said: "ORD-1042" for "order 1042", "AB12" for "ab 12"."""
    said, value = fold("\n".join(sources)), fold(value)
    spaced_out = "[ _#,-]*".join(re.findall(r"[^\W_]", value))
    if re.search(rf"(?<!\d){spaced_out}(?!\d)", said):
        return True
    number = re.fullmatch(r"#?[a-z]*[_-]?(\d{3,})", value)
    if number is None:
        return False
    read_out = " ".join(map(str, numbers(said)))  # "ten forty-two" gives "10 42"
    return bool(re.search(rf"\b{' ?'.join(number[1].lstrip('0') or '0')}\b", read_out))
