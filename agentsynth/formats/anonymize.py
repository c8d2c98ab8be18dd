"""Replacing personal data with stand-ins of the same shape, the same one wherever it occurs."""

import hmac
import json
import random
import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from agentsynth.formats.log import decoded
from agentsynth.records import Trajectory

_EMAIL = (
    r"(?<![A-Za-z0-9._%+-])[A-Za-z0-9._%+-]{1,64}@[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)*\.[A-Za-z]{2,}"
)
_NUMBERS = "|".join(
    (
        r"(?:\+1[ .-]?)?(?:\(\d{3}\) ?|\d{3}[ .-])\d{3}[ .-]\d{4}",  # North American phone
        r"\+\d{1,3}[ -]?\d(?:[ -]?\d){6,12}",  # international phone
        r"1[3-9]\d[ -]?\d{4}[ -]?\d{4}",  # Chinese mobile
        r"\d{6}(?:19|20)\d\d[01]\d[0-3]\d{4}[\dXx]",  # Chinese resident id
        r"\d{3}-\d\d-\d{4}",  # US social security number
        r"[3-6]\d{3}(?:[ -]?\d{4}){3}|3[47]\d\d[ -]?\d{6}[ -]?\d{5}",  # payment card
    )
)
# Not `\b`: it finds no boundary beside Chinese text or an underscore.
_NUMBER = rf"(?=[\d(+])(?<![A-Za-z0-9])(?<!\d\.)(?:{_NUMBERS})(?![A-Za-z0-9]|\.\d)"
_NUMBER_ONLY = re.compile(f"({_NUMBER})")
_EMAIL_OR_NUMBER = re.compile(f"({_EMAIL}|{_NUMBER})")

_NAME_FIELD = re.compile(
    r"(first|last|middle|full|given|family|sur|customer|passenger|recipient|contact)_?name|姓名"
)
_ADDRESS_FIELD = re.compile(
    r"(street_?|shipping_?|billing_?|home_?)?address(_?line)?_?1?|street|地址"
)
# Not what follows the street's name, which prose shortens to "Rd" and a call spells out.
_STREET = re.compile(r"\d+ [a-z]{2,}|.*[\u4e00-\u9fff].{4,}")
_ACCOUNT_FIELD = re.compile(r"user_?(id|name)|login")
_PHONE_FIELD = re.compile(r"(phone|mobile|telephone)(_?number)?|电话|手机号?")
_PERSON_MARKS = {"email", "phone", "phone_number", "dob", "date_of_birth"}
_ALSO_A_WORD = re.compile(
    "an|art|best|bill|black|book|brown|can|chase|chip|day|do|gift|grant|gray|green|he|king|long"
    "|mark|max|may|new|page|park|price|rose|so|to|white|will|young"
)
_WORD = re.compile(r"[^\W\d_]{2,}")
_SYLLABLES = [consonant + vowel for consonant in "bdfklmnrstvz" for vowel in "aeiou"]
_HAN = "安白陈方高何江林孟宁秦任苏唐文夏杨叶云周"


class Anonymizer:
    """Finds contact and account numbers by their shape, and the rest by the fields that hold them.

    A name that appears in no call or result is not found.
    """

    def __init__(self, key: str) -> None:
        self._key = key.encode()

    def trajectory(self, trajectory: Trajectory) -> Trajectory:
        """Replace the personal data in a trajectory, in place."""
        replace = self._replacer(trajectory)
        trajectory.system, trajectory.error = replace(trajectory.system), replace(trajectory.error)
        for turn in trajectory.turns:
            turn.reasoning = replace(turn.reasoning)
            turn.content = _in_content(turn.content, replace)
            for call in turn.calls:
                call.arguments = _in_values(call.arguments, replace)
        trajectory.task, trajectory.family = replace(trajectory.task), replace(trajectory.family)
        source = trajectory.source or {}
        for key in source.keys() & {"user", "conversation"}:
            source[key] = self._token(source[key])
        if trajectory.family.startswith(("conversation/", "opening/")):
            trajectory.family = f"conversation/{self._token(trajectory.family)}"
        return trajectory

    def _replacer(self, trajectory: Trajectory) -> Callable[[str], str]:
        known: dict[str, str] = {}
        for turn in trajectory.turns:
            for value in (decoded(turn.content), *(call.arguments for call in turn.calls)):
                known.update(self._stand_ins(value))
            if turn.role == "user":  # a call may carry a typed number without its spacing
                for number in _NUMBER_ONLY.findall(turn.content):
                    digits = re.sub(r"\D", "", number)
                    known[digits] = self._digits(digits)
        longest_first = sorted(known, key=len, reverse=True)
        names = re.compile("|".join(map(_spelling, longest_first)), re.IGNORECASE)

        def replace(text: str) -> str:
            # Between the shapes, never inside their stand-ins, look for what the fields held.
            parts = (_EMAIL_OR_NUMBER if "@" in text else _NUMBER_ONLY).split(text)
            parts[1::2] = map(self._by_shape, parts[1::2])
            lowered = text.lower()
            if any(original in lowered for original in known):
                parts[::2] = [names.sub(partial(_in_its_case, known), gap) for gap in parts[::2]]
            return "".join(parts)

        return replace

    def _by_shape(self, text: str) -> str:
        if "@" in text:
            return f"{self._word(text.lower())}{self._token(text.lower())[:4]}@example.com"
        return self._digits(text)

    def _stand_ins(self, value: Any) -> Iterator[tuple[str, str]]:
        """(lower-cased original, stand-in) for every personal field, at any depth."""
        if isinstance(value, list):
            for item in value:
                yield from self._stand_ins(item)
        elif isinstance(value, dict):
            for key, item in value.items():
                if not isinstance(item, str):
                    yield from self._stand_ins(item)
                elif len(text := item.strip().lower()) > 1 and "@" not in text:
                    is_person = key == "name" and bool(value.keys() & _PERSON_MARKS)
                    yield from self._field("full_name" if is_person else key.lower(), text)

    def _field(self, key: str, text: str) -> Iterator[tuple[str, str]]:
        if _NAME_FIELD.fullmatch(key):
            yield from ((word, self._word(word).title()) for word in _WORD.findall(text))
        elif _ACCOUNT_FIELD.fullmatch(key) and len(text) > 4:
            yield text, self._words(text).lower()
        elif _ADDRESS_FIELD.fullmatch(key) and (street := _STREET.match(text)):
            yield street[0], self._digits(self._words(street[0]))
        elif _PHONE_FIELD.fullmatch(key) and len(text) > 6:
            yield text, self._digits(text)

    def _words(self, text: str) -> str:
        return _WORD.sub(lambda found: self._word(found[0]).title(), text)

    def _word(self, word: str) -> str:
        dice = self._dice(word)
        if _is_han(word):
            return "".join(dice.choices(_HAN, k=len(word)))
        return "".join(dice.choices(_SYLLABLES, k=3))

    def _digits(self, text: str) -> str:
        """Other digits, drawn from the right so that a country code or spacing changes nothing."""
        digits = re.sub(r"\D", "", text)
        dice = self._dice(digits[-10:])
        fresh = [dice.choice("123456789") for _ in digits[-10:]]
        head = list(digits[:-10]) if len(digits) <= 13 else dice.choices("3456", k=len(digits) - 10)
        supply = iter(head + fresh)
        return re.sub(r"\d", lambda _: next(supply), text)

    def _token(self, text: str) -> str:
        return hmac.digest(self._key, text.encode(), "sha256").hex()[:16]

    def _dice(self, text: str) -> random.Random:
        return random.Random(self._token(text))


def _in_its_case(stand_ins: dict[str, str], found: re.Match[str]) -> str:
    text = found[0]
    stand_in = stand_ins.get(text.lower(), text)
    if not text.islower():
        return stand_in.upper() if text.isupper() else stand_in
    # "Will" is a name and "will" is not, except alone or inside an id such as will_smith_12.
    around = found.string[max(found.start() - 1, 0) : found.end() + 1]
    is_prose = "_" not in around and text != found.string
    return text if is_prose and _ALSO_A_WORD.fullmatch(text) else stand_in.lower()


def _is_han(text: str) -> bool:
    return any("\u4e00" <= character <= "\u9fff" for character in text)


def _spelling(text: str) -> str:
    if _is_han(text):
        return re.escape(text)
    edge = "[a-z]" if text.isalpha() else "[a-z0-9]"
    return f"(?<!{edge}){re.escape(text)}(?!{edge})"


def _in_content(content: str, replace: Callable[[str], str]) -> str:
    """JSON is changed value by value, since its escapes hide names and its keys are not data."""
    value = decoded(content)
    if isinstance(value, str):
        return replace(content)
    changed = _in_values(value, replace)
    return content if changed == value else json.dumps(changed, ensure_ascii=False)


def _in_values(value: Any, replace: Callable[[str], str]) -> Any:
    if isinstance(value, str):
        return replace(value)
    if isinstance(value, list):
        return [_in_values(item, replace) for item in value]
    if isinstance(value, dict):
        return {
            key if key.isidentifier() and not key[-1].isdigit() else replace(key): _in_values(
                item, replace
            )
            for key, item in value.items()
        }
    if type(value) is int and value >= 10**10:
        return int(replace(str(value)))
    return value
