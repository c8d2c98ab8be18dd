"""The dates, times, codes and numbers of a text, in one spelling each and in their order."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from agentsynth.text.numbers import numerals
from agentsynth.text.values import MONTH_PATTERN, MONTHS
from agentsynth.text.words import fold

_MONTHS = [name[:3].lower() for name in MONTHS]
_DAY = r"\d\d?(?=(?:st|nd|rd|th)?\b(?![:.,]\d))"
_FIGURE = re.compile(
    r"(?P<counter>^ *\d\d?[.)、] )"
    r"|(?P<date>\d{4}-(?P<m1>\d\d)-(?P<d1>\d\d)t?"
    r"|(?:\d{4} ?年)?(?P<m2>\d\d?) ?月 ?(?P<d2>\d\d?) ?[日号]"
    rf"|\b(?:(?P<m3>{MONTH_PATTERN})\.? (?P<d3>{_DAY})[a-z]*"
    rf"|(?P<d4>{_DAY})[a-z]* (?:of )?(?P<m4>{MONTH_PATTERN})\b)(?:,? \d{{4}})?)"
    r"|(?P<time>(?P<hour>\d\d?)"
    r"(?::(?P<minute>\d\d)(?::\d\d)?(?: ?[ap]m\b)?| ?[ap]m\b|点(?P<past>半|\d\d)?))"
    r"|(?P<code>\b(?=[a-z\d]*\d[a-z])(?=[a-z\d]*[a-z]\d)[a-z\d]+|\b[a-z]+\d+)"
    r"|(?P<number>\d+(?:,\d{3})*(?:\.\d+)?)",
    re.MULTILINE | re.ASCII,
)


class Figure(NamedTuple):
    kind: str
    value: object


def without_figures(text: str) -> str:
    return _FIGURE.sub(" ", fold(text))


def figures(text: str) -> Iterator[tuple[Figure, str]]:
    """Each with its spelling. A date has no year here, and a time no half of the day."""
    for found in _FIGURE.finditer(fold(text)):
        if found["date"]:
            month, day = (next(filter(None, (found[f"{x}{n}"] for n in "1234"))) for x in "md")
            number = int(month) if month.isdigit() else _MONTHS.index(month[:3]) + 1
            value: object = (number, int(day))
        elif found["time"]:
            minute = found["minute"] or found["past"] or 0
            value = (int(found["hour"]) % 12, 30 if minute == "半" else int(minute))
        else:
            value = found["code"] or next(numerals(found[0]), None)
        if not found["counter"]:
            yield Figure(found.lastgroup or "", value), found[0]
