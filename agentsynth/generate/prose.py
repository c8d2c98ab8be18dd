"""What a model's own words may not hold: any value that did not come from execution."""

import re
from collections.abc import Collection

from agentsynth.generate.placeholders import listed, mentioned, own_words
from agentsynth.generate.refusal import Refusal
from agentsynth.text.numbers import loose_numbers
from agentsynth.text.printable import printable
from agentsynth.text.slots import language_of
from agentsynth.text.values import MONTHS, words_with_digits
from agentsynth.text.words import names, words

LANGUAGES = {"en": "English", "zh": "Chinese"}
_LONGEST = 600  # characters
_TIMES = re.compile(
    rf"\b(?:{'|'.join(month for month in MONTHS if month != 'May')})\b"
    r"|(?i:\b(?:(?:mon|tues|wednes|thurs|fri|satur|sun|yester)day|tomorrow|fortnight"
    r"|(?:a|an|another|next|last) (?:hour|day|week|month|year))\b)"
    r"|[明后昨前]天|[下上]个?(?:周|星期|月)|(?:周|星期)[一二三四五六日天]"
)
_UNIT = re.compile(r"(?:^|_)(day|week|month|year|hour|minute|second|night)s$")
_ADDRESS = re.compile(r"\S+@\S+|https?:\S+|www\.\S+")
_NOT_PROSE = re.compile(r"[{}<>\[\]`]|\b[a-z]+_[a-z_]+\b")


def vet(what: str, text: str, allowed: Collection[str], language: str, known: str) -> None:
    """`known` is text of the scenario's author, whose names and numbers may be repeated."""
    if unknown := [name for name in mentioned(text) if name not in allowed]:
        advice = f"The {what} cannot use {listed(unknown)}. It may use: {listed(allowed)}."
        raise Refusal("unknown_value", advice)
    own = own_words(text)
    if len(text) > _LONGEST or not words(own) or printable(text) != text:
        raise Refusal("not_prose", f"Write the {what} as one or two plain sentences.")
    if (code := _NOT_PROSE.search(own)) and code[0] not in known:
        advice = f"The {what} has `{code[0]}`. Use plain words, and only {listed(allowed)}."
        raise Refusal("not_prose", advice)
    if invented := invented_value(own, known):
        advice = f"The {what} makes up `{invented}`. Remove it, or use one of {listed(allowed)}."
        raise Refusal("invented_value", advice)
    if language_of(own) != language:
        raise Refusal("wrong_language", f"Write the {what} in {LANGUAGES[language]}.")
    for name in mentioned(text) if language == "en" else ():
        # A model takes {days} to hold its own unit, and writes what renders as "extend it by 7".
        if (unit := _UNIT.search(name)) and unit[1] not in own.lower():
            advice = f"{{{name}}} is a bare number. Write `{{{name}}} {unit[1]}s` in the {what}."
            raise Refusal("missing_value", advice)


def invented_value(text: str, known: str) -> str:
    """A number, id, date, address or name that `text` has and `known` lacks."""
    found = [
        *(each for each in _ADDRESS.findall(text) + _TIMES.findall(text) if each not in known),
        *sorted(words_with_digits(text) - words_with_digits(known)),
        *map(
            str, sorted(loose_numbers(text) - loose_numbers(known) - {1})
        ),  # "one" is a pronoun too
        *sorted(names(text) - {*words(known), "id", "ids", "ok", "asap"}),
    ]
    return found[0] if found else ""


def require(what: str, text: str, needed: Collection[str]) -> None:
    if lacking := [name for name in needed if name not in mentioned(text)]:
        raise Refusal("missing_value", f"The {what} must contain {listed(lacking)}.")
