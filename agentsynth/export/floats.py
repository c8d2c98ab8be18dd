"""Getting numbers through the JSON reader of `datasets` unchanged.

It uses pandas' ujson, which reads 0.3 as 3 * 0.1, or 0.30000000000000004. Nearly every float has
another spelling, such as 30e-2, that both it and any correct reader get right.
"""

import json
import math
import re
from decimal import Decimal
from functools import lru_cache

from agentsynth.records import Json

NUMBER_AT_RISK = "number_altered_by_datasets"

_STRING_OR_NUMBER = re.compile(r'"(?:[^"\\]++|\\.)*+"|(-?\d[\d.eE+-]*)')
_MOST_DIGITS = 18  # ujson gathers them in 64 bits
_MOST_DECIMALS = 15


class Unspellable(ValueError):
    """No spelling of a number survives."""


def exact_json(message: Json) -> str:
    text = json.dumps(message, ensure_ascii=False)
    if "tool_calls" not in message:
        return text
    return _STRING_OR_NUMBER.sub(lambda found: _spelling(found[1]) if found[1] else found[0], text)


def survives_as_written(value: object) -> bool:
    """For a JSONL file, whose numbers `datasets` reads, rounds to ten places and reads again."""
    numbers = filter(None, _STRING_OR_NUMBER.findall(json.dumps(value)))
    return all(_read_rightly(number) and len(number.partition(".")[2]) <= 10 for number in numbers)


def _read_rightly(number: str) -> bool:
    whole, _, decimals = number.lstrip("-").partition(".")
    if "e" in number or len(whole) > _MOST_DIGITS or len(decimals) > _MOST_DECIMALS:
        return False
    return not decimals or int(whole) + int(decimals) * float(f"1e-{len(decimals)}") == abs(
        float(number)
    )


@lru_cache(maxsize=4096)
def _spelling(number: str) -> str:
    if _read_rightly(number):
        return number
    if number.lstrip("-").isdigit():
        if -(2**63) <= int(number) < 2**63:
            return number
        raise Unspellable(number)
    sign, digits, exponent = Decimal(number).as_tuple()
    value, mantissa = abs(float(number)), int("".join(map(str, digits)))
    for zeros in range(_MOST_DIGITS - len(digits) + 1):
        power = int(exponent) - zeros
        for nudge in sorted(range(-40, 41), key=abs):
            spelt = mantissa * 10**zeros + nudge
            if float(f"{spelt}e{power}") == value == spelt * math.pow(10, power):
                return f"{'-' if sign else ''}{spelt}e{power}"
    raise Unspellable(number)
