"""Whether a text states a value: whole, and in any usual spelling."""

import re
from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from functools import lru_cache
from typing import Any

from agentsynth.text.numbers import numbers, spell_chinese
from agentsynth.text.words import fold

_ALPHANUMERIC = re.compile("[A-Za-z0-9]")
_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,17})(?:\.\d+)?")
_MONEY = re.compile(r"[$€£¥]?(\d{1,3}(?:,\d{3})+|\d+)(\.\d+)?")
_DATE = re.compile(r"(\d{4}-\d\d-\d\d)(?:[t ](\d\d:\d\d)(?::\d\d)?)?")
_TIME = re.compile(r"([01]?\d|2[0-3]):([0-5]\d)(?::00)?")
MONTHS = """January February March April May June July August September October November
December""".split()
MONTH_PATTERN = "|".join(f"{name[:3]}(?:{name[3:]})?" for name in map(str.lower, MONTHS))
# The digits of a date or time are not numbers in their own right: "March 10" does not say 10.
_CALENDAR = re.compile(
    rf"\b(?:{MONTH_PATTERN})\.? (?:[0-2]?\d|3[01])(?!,\d{{3}}\b|\.\d)"
    r"(?:st|nd|rd|th)?\b(?:,? \d{4})?"
    r"|(?:\d{4}年)?\d+月\d+[日号]|\b\d+ ?[ap]\.?m\b|^\s*\d{1,2}[.)、] ",
    re.MULTILINE,
)
# Chinese puts no space after a mark, so once folded, "4107：10" would read as one thing.
_MARK_BETWEEN_NUMBERS = re.compile(r"(?:(?<=\d)，|(?<=\d{3})：)(?=\d)")


def states(text: str, value: Any) -> bool:
    """Does `text` state `value`? A list or record is stated when all its parts are."""
    spaced = text if text.isascii() else _MARK_BETWEEN_NUMBERS.sub(" ", text)
    readings = [fold(each).replace("**", "").replace("`", "") for each in {text, spaced}]
    return all(any(_states(each, fold(part).strip()) for each in readings) for part in parts(value))


def shows(data: str, value: str) -> bool:
    """Like `states`, but also inside JSON, paths and longer names, as tools' results have them."""
    start = -1
    while (start := data.find(value, start + 1)) >= 0:
        end = start + len(value)
        if not _ALPHANUMERIC.search(data[max(start - 1, 0) : start] + data[end : end + 1]):
            return True
    return states(data, value)


def names_an_id(argument: str) -> bool:
    camel_case = argument.endswith(("Id", "Ids", "ID", "IDs"))
    return camel_case or argument.rpartition("_")[2] in ("id", "ids")


def parts(value: Any) -> Iterator[str]:
    """The scalars in a value, as text."""
    if isinstance(value, dict | list | tuple):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from parts(inner)
    elif value is not None:
        yield (
            f"{round(value, 9):f}".rstrip("0").rstrip(".")
            if isinstance(value, float)
            else str(value)
        )


def words_with_digits(text: str) -> set[str]:
    """The ids, amounts and dates in a text, as written."""
    return {
        word for word in re.findall(r"\w+(?:[-.:]\w+)*", text, re.ASCII) if re.search(r"\d", word)
    }


def without_calendar(text: str) -> str:
    return _CALENDAR.sub(" ", text)


def _states(text: str, value: str) -> bool:
    if (money := _MONEY.fullmatch(value)) and not value.startswith("0"):
        value = money[1].replace(",", "") + (money[2] or "")
    if _NUMBER.fullmatch(value):
        return Decimal(value) in numbers(without_calendar(text))
    if moment := _DATE.fullmatch(value):
        time_stated = moment[2] is None or _states(text, moment[2])
        return time_stated and bool(_pattern(moment[1]).search(text))
    return bool(_pattern(value).search(text))


@lru_cache(maxsize=4096)
def _pattern(value: str) -> re.Pattern[str]:
    if time := _TIME.fullmatch(value):
        return re.compile(_time_spellings(int(time[1]), int(time[2])))
    if _DATE.fullmatch(value):
        try:
            return re.compile(_date_spellings(date.fromisoformat(value)))
        except ValueError:
            pass
    value = value.removeprefix("#")
    body = r"[\s_-]+".join(map(re.escape, re.split(r"[\s_-]+", value)))
    before = r"(?<![a-z\d_])(?<![a-z\d][.@])" if re.match(r"[a-z\d]", value) else ""
    plural = "(?:e?s)?" if re.search("[a-z]{3}$", value) else ""
    after = r"(?![a-z\d_]|[.@][a-z\d])" if re.search(r"[a-z\d]$", value) else ""
    return re.compile(before + body + plural + after)


def _date_spellings(day: date) -> str:
    name = MONTHS[day.month - 1].lower()
    month = rf"{name[:3]}(?:{name[3:]}|t?\.?)"
    number = rf"0?{day.day}(?:st|nd|rd|th)?"
    year = rf"(?:,? {day.year}|(?!,? \d{{4}}))"
    spellings = [
        rf"{day.year}[-/.]0?{day.month}[-/.]0?{day.day}",
        rf"\b{month} (?:the )?{number}\b{year}",
        rf"{number} (?:of )?{month}(?![a-z]){year}",
        rf"(?<!/)0?{day.month}/0?{day.day}(?:/{day.year}|(?!/))",
        rf"(?:{day.year} ?年 ?|(?<!年))0?{day.month} ?月 ?0?{day.day} ?[日号]",
        rf"(?<!十){spell_chinese(day.month)}月{spell_chinese(day.day)}[日号]",
    ]
    if day.day > 12:  # otherwise the two orders cannot be told apart
        spellings.append(rf"{day.day}[/.]0?{day.month}[/.]{day.year}")
    return rf"(?<!\d)(?:{'|'.join(spellings)})(?!\d)"


def _time_spellings(hour: int, minute: int) -> str:
    dial, (half, other) = hour % 12 or 12, "ap" if hour < 12 else "pa"
    minutes = f"[:.]{minute:02}" if minute else "(?:[:.]00)?"
    han_hour = "两" if dial == 2 else spell_chinese(dial)
    han_minutes = {0: r"(?![半\d一二三四五十])", 30: "(?:半|30|三十)"}.get(
        minute, f"(?:0?{minute}|零?{spell_chinese(minute)})"
    )
    wrong_half = "(?<!下午)(?<!晚上)" if hour < 12 else "(?<!上午)(?<!早上)"
    spellings = [
        rf"{wrong_half}0?{hour}:{minute:02}(?! ?{other}\.?m)",
        rf"{dial}{minutes} ?{half}\.?m\b",
        # In "2:00-3:00 pm" the first time borrows the second's half of the day.
        rf"{dial}{minutes} ?(?:[-–]|to|and) ?\d+(?::\d\d)? ?{half}\.?m\b",
        rf"{wrong_half}(?<!十)(?:{hour}|{dial}|{han_hour}) ?[点时]{han_minutes}",
        rf"(?:{'上午|早上' if hour < 12 else '下午|晚上|中午'}) ?0?{dial}:{minute:02}",
    ]
    if (hour, minute) == (12, 0):
        spellings.append(r"\bnoon")
    return rf"(?<![\d:])(?:{'|'.join(spellings)})(?!\d)"
