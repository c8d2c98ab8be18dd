"""The numbers in a text, as values. They survive rewording and translation."""

import re

from agentsynth.text.words import fold

_ONES = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
_TEENS = "sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
NUMBER_WORDS: dict[str, float] = (
    {word: value for value, word in enumerate(f"zero {_ONES} {_TEENS}".split())}
    | {word: 10 * value for value, word in enumerate(_TENS.split(), 2)}
    | {"hundred": 100, "thousand": 1000, "million": 1e6, "dozen": 12, "half": 0.5}
    | {"twice": 2, "double": 2, "thrice": 3, "triple": 3, "third": 3, "quarter": 4, "fifth": 5}
)
_CHINESE = dict(zip("两二三四五六七八九十半", (2, 2, 3, 4, 5, 6, 7, 8, 9, 10, 0.5), strict=True))
_NUMBER = re.compile(
    r"(?P<digits>\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d*\.?\d+)"
    rf"|\b(?P<word>{'|'.join(NUMBER_WORDS)})(?:-(?P<unit>{'|'.join(_ONES.split()[:9])}))?\b"
    rf"|(?<!第)(?P<character>[{''.join(_CHINESE)}])"
)


def quantities(text: str) -> set[float]:
    """Leaves out 1, which is as often an article as a number."""
    values = set()
    for digits, word, unit, character in _NUMBER.findall(fold(text).replace("1/2", "0.5")):
        if digits:
            values.add(float(digits.replace(",", "")))
        else:
            values.add(_CHINESE.get(character) or NUMBER_WORDS[word] + NUMBER_WORDS.get(unit, 0))
    return values - {1}
