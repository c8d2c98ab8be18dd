"""What an edit may neither alter nor introduce. In doubt, text is protected: that costs little."""

import re
from collections.abc import Iterable, Iterator

from agentsynth.text.numbers import spell_english
from agentsynth.text.values import MONTHS

Span = tuple[int, int]

REACH = 80  # characters either side of an edit that it could make part of something else
_HAN = "\u3400-\u9fff"
_CARDINALS = "|".join(map(spell_english, [*range(20), *range(20, 100, 10)]))
_NUMBER = (
    rf"[\d０-９½¼¾]|\b(?:{_CARDINALS}|\w+tieth|hundred|thousand|\w+illion|dozen|grand|couple|pair|nil"
    r"|hal(?:f|ve)|quarter|once|twice|thrice|single|double|triple|minus|negative"
    r"|first|second|third|fifth|eighth|ninth|twelfth)(?:th|fold)?e?s?\b"
    r"|[零〇一二两三四五六七八九十百千万亿半双俩仨几负廿卅壹贰叁肆伍陆柒捌玖拾佰仟兩萬億]"
)
_FACT_WORDS = [
    # Negations, of a sentence and of a word.
    *"no not never none nothing nobody nowhere neither nor nope nah cannot without except".split(),
    *"hardly barely scarcely rarely seldom instead rather".split(),
    r"(?:do|does|did|is|are|was|were|has|have|had|ca|wo|ai|could|should|would)nt?",
    r"(?:un|non|dis|mis|anti|lack|fail|refus|den[iy])\w*|\w*less",
    r"i[nmlr]\w*(?:ble|ct|id|ent|ete|ate|ive|al|ar|ure|ite|er)(?:ly)?",
    # Consent, and what bounds a number.
    *"yes yeah yep ok okay sure".split(),
    *"more most least fewer over above below before after only all each every per".split(),
    # Dates, times and units, which may stand far from their number.
    *MONTHS,
    r"\w*day|tomorrow|tonight|noon|midnight|next|last",
    r"(?:\w*day|morning|afternoon|evening|\w*night|week|weekend|month|year|hour|minute)(?:s|ly)?",
    r"daily|annual(?:ly)?|decades?|centur(?:y|ies)|earl(?:y|ier)|later?|ago|[ap]m",
    r"(?:kilo|centi|milli|mega|giga|tera)?(?:met(?:er|re)|lit(?:er|re)|gram|byte|watt|second)s?",
    r"(?:dollar|cent|euro|pound|buck|mile|yard|kilo|ounce|ton|tonne|gallon|degree|percent)s?",
    r"yen|yuan|inch(?:es)?|foot|feet|[kcm]m|[km]g|ml|lbs?|oz|mph|[kmgt]b",
]
_FACTS = [
    re.compile(pattern)
    for pattern in (
        rf"(?ia)(?:{_NUMBER})(?:[ -]?(?:[a-z]+|[{_HAN}]))?",  # with its unit
        rf"(?ia)\b(?:{'|'.join(_FACT_WORDS)})\b",
        r"(?<![A-Za-z])(?:[A-Za-z]+['’][A-Za-z]+|[A-Z][A-Za-z]*)",  # don't, it's; names
        rf"[不没沒未无無别別勿非否莫甭禁拒][{_HAN}]?|[今明昨前后後去][天日年]|[上下][周午]",
        r"[早晚]上|[中傍凌][午晚晨]|[今明昨][早晚]|小时|分钟|星期.|公[里斤]|[厘毫][米升克]|美元|[秒天周月年元]",
    )
]
_WORD = re.compile(rf"[{_HAN}]|[A-Za-z]+")
_UNSPACED_ASCII = re.compile(r"[!-~]+")
# Numbers, ids, addresses, paths, slugs, camelCase and codes such as JFK.
_NOT_A_WORD = re.compile(r"[\d_@/#$%&+~^]|\w[.:-]\w|[A-Za-z][A-Z]")
_CODE = re.compile(
    r"(```|~~~).*?(?:\1|\Z)|`[^`\n]*`|<(code|pre|tool_call|tool_response)\b.*?(?:</\2>|\Z)",
    re.DOTALL,
)
_LINE = re.compile(r"[^\n]+")
_LINE_OF_CODE = re.compile(
    r"^(?:\t|  |\$ |#\w|//|\[(?:\W|$))|[{}=<>|\\]|\w[(\[]|;\s*$|\"\s*:| --?[A-Za-z]"
    r"|^(?:def|class|import|from \S+ import|return|sudo|pip|npm|git|cd|ls|rm|docker|curl)\b"
    r"|\b(?:SELECT|FROM|WHERE|INSERT|UPDATE|DELETE)\b|^(?:if|for|while|with|else|try)\b.*:$"
)
_ONLY_ENGLISH = frozenset("the and you your that this with it have what how please are can".split())
_FUNCTION_WORDS = _ONLY_ENGLISH | set("a an in on at as be by or i we to is of for my from".split())
_KANA = re.compile("[\u3040-\u30ff]")
_KINDS = [
    re.compile(kind)
    for kind in (" [A-Za-z]+", "[A-Za-z]+", f"[{_HAN}]+", "[,.;:!]", "[，。；：！、]")
]


class Values:
    """The values of a conversation's calls and results, whose words its prose must keep."""

    def __init__(self, values: Iterable[str] = ()) -> None:
        distinct = set(values)
        spaced = re.sub("(?<=[a-z])(?=[A-Z])", " ", "\n".join(distinct))
        self.stems = set(map(_stem, set(_WORD.findall(spaced.lower())) - _FUNCTION_WORDS))
        # Where a value is quoted whole, its small words and its stops count too.
        self.phrases = {value.strip().lower() for value in distinct if _WORD.search(value)}


class Protection:
    """Of one passage of prose."""

    def __init__(self, text: str, values: Values) -> None:
        self._stems = values.stems
        lowered = text.lower()
        self._phrases = [
            re.compile(rf"(?<![a-z]){re.escape(phrase)}(?![a-z])", re.IGNORECASE)
            for phrase in values.phrases
            if phrase in lowered
        ]
        self._fixed = bytearray(len(text))
        spans = [*_code(text), *self._facts(text)] if _is_understood(text) else [(0, len(text))]
        for start, end in spans:
            self._fixed[start:end] = b"\1" * (end - start)
        self._text = text

    def covers(self, start: int, end: int) -> bool:
        return 1 in self._fixed[start:end] or _kind(self._text[start:end]) is None

    def permits(self, before: str, old: str, new: str, after: str) -> bool:
        """May `new` stand for `old`? A word piece can make a fact of its neighbours: no|w, no|t."""
        return _kind(old) is _kind(new) and self._stated(before + old + after) == self._stated(
            before + new + after
        )

    def _stated(self, text: str) -> list[str]:
        return [text[start:end] for start, end in self._facts(text)]

    def _facts(self, text: str) -> Iterator[Span]:
        for pattern in (*_FACTS, *self._phrases):
            yield from (found.span() for found in pattern.finditer(text))
        yield from (m.span() for m in _UNSPACED_ASCII.finditer(text) if _NOT_A_WORD.search(m[0]))
        yield from (m.span() for m in _WORD.finditer(text) if _stem(m[0]) in self._stems)


def _code(text: str) -> Iterator[Span]:
    yield from (found.span() for found in _CODE.finditer(text))
    yield from (line.span() for line in _LINE.finditer(text) if _LINE_OF_CODE.search(line[0]))


def _is_understood(text: str) -> bool:
    """We know the numbers and negations of English and Chinese only."""
    found = _WORD.findall(text.lower())
    is_chinese = not all(map(str.isascii, found)) and not _KANA.search(text)
    return is_chinese or not _ONLY_ENGLISH.isdisjoint(found)


def _kind(token: str) -> re.Pattern[str] | None:
    """A word gives way only to a word, and a stop to a stop, so that layout stays as it is."""
    return next((kind for kind in _KINDS if kind.fullmatch(token)), None)


def _stem(word: str) -> str:
    """The same for "refund", "refunds" and "refunded"."""
    return word.lower().rstrip("esd")
