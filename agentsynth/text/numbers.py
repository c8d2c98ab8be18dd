"""Numbers as people write them, in English and Chinese: reading them and spelling them."""

import re
from collections.abc import Iterator
from decimal import Decimal

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
fifteen sixteen seventeen eighteen nineteen""".split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_VALUES = dict(zip(_SMALL + _TENS, [*range(20), *range(20, 100, 10)], strict=True))
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 1000, "grand": 1000, "million": 10**6}
_HAN_DIGITS = "零一二三四五六七八九"
_HAN_VALUES = {digit: value for value, digit in enumerate(_HAN_DIGITS)} | {"两": 2, "〇": 0}
_HAN_SCALES = {"十": 10, "百": 100, "千": 1000, "万": 10**4, "亿": 10**8}

_BELOW_100 = rf"(?:(?:{'|'.join(_TENS)})(?:[ -](?:{'|'.join(_SMALL[1:10])}))?|{'|'.join(_SMALL)})\b"
_SCALE = rf"(?:{'|'.join(_SCALES)})\b"
_WORDS = re.compile(
    rf"\b(?:{_BELOW_100}|a(?= {_SCALE}))(?: {_SCALE}(?:(?: and)? {_BELOW_100})?)*"
    # "One" is a pronoun as often as a number.
    r"(?<!\bthe one)(?<!\bwhich one)(?<!\bthis one)(?<!\bthat one)(?<!\bno one)(?! moment)"
)
_HAN = re.compile(
    r"(?!十分[抱感遗重高])"  # "very sorry"
    r"(?<![第周期唯统\d])[零〇一二两三四五六七八九十][零〇一二两三四五六七八九十百千万亿]*(?![下些定起直般旦样切共])"
)
# Not a part of an id (W-1042, a1), a date, a time or a version.
_DIGITS = re.compile(
    r"(?=[-−负\d])"  # for speed alone: most places fail this one test
    r"(?<![a-z\d_])(?<![a-z\d][-/])(?<!\d[.:])(?P<minus>[-−负](?=[$€£¥]?\d)[$€£¥]?)?"
    r"(?P<digits>\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?P<fraction>\.\d+)?"
    r"(?:(?P<scale>k\b| ?thousand| ?million| ?[千万亿])|(?!\d|[-/:.]\d|_|[a-z]+\d))"
)
_ROUND = {"k": 1000} | _SCALES | _HAN_SCALES
_LABEL = re.compile(
    r"(\b(?!(?:and|the|are|was|were|now|for|than|with)\b)[a-z]{3,}|\bto|[\u3400-\u9fff]{2}(?<![是为了]))"
    r"(?:[ \"':#*=$€£¥是为了]|\b(?:is|are|was|were|now|of)\b)*$"
)


def numerals(text: str) -> Iterator[Decimal]:
    """The numbers written in digits, in lower-case text."""
    return map(_read_digits, _DIGITS.finditer(text))


def labelled_numerals(text: str) -> Iterator[tuple[str, Decimal]]:
    """Each numeral with the stem of the word that leads up to it, in lower-case prose or JSON."""
    for found in _DIGITS.finditer(text):
        if label := _LABEL.search(text, max(found.start() - 40, 0), found.start()):
            yield label[1][:4], _read_digits(found)


def numbers(text: str) -> Iterator[Decimal]:
    """The numbers written in digits or in words, in lower-case text."""
    yield from numerals(text)
    yield from (Decimal(_read_english(words)) for words in _WORDS.findall(text))
    yield from (Decimal(_read_chinese(characters)) for characters in _HAN.findall(text))


def loose_numbers(text: str) -> set[Decimal]:
    """Every number that can be seen in a text, the parts of ids, dates and lists included."""
    runs = re.findall(r"\d+", text) + re.findall(r"\d+\.\d+", text)
    return {*map(Decimal, runs), *map(abs, numbers(text.lower()))}


def _read_digits(found: re.Match[str]) -> Decimal:
    value = Decimal(found["digits"].replace(",", "") + (found["fraction"] or ""))
    value *= _ROUND[found["scale"].strip()] if found["scale"] else 1
    return -value if found["minus"] else value


def _read_english(phrase: str) -> int:
    total = group = 0
    for word in re.split("[ -]", phrase):
        if word not in _SCALES:
            group += _VALUES.get(word, 0)
        elif _SCALES[word] < 1000:
            group = (group or 1) * _SCALES[word]
        else:
            total, group = total + (group or 1) * _SCALES[word], 0
    return total + group


def _read_chinese(characters: str) -> int:
    if not _HAN_SCALES.keys() & set(characters):
        return int("".join(str(_HAN_VALUES[each]) for each in characters[:30]))
    total = group = digit = 0
    for character in characters:
        if character in _HAN_VALUES:
            digit = _HAN_VALUES[character]
        elif _HAN_SCALES[character] < 10**4:
            group, digit = group + (digit or 1) * _HAN_SCALES[character], 0
        else:
            total, group, digit = total + (group + digit) * _HAN_SCALES[character], 0, 0
    # In 三千五 the last digit counts in the next unit down: 3,500, not 3,005.
    return total + group + digit * max(_HAN_SCALES.get(characters[-2:-1], 1) // 10, 1)


def spell_english(number: int) -> str:
    for name, joint in (("million", " "), ("thousand", " "), ("hundred", " and ")):
        count, rest = divmod(number, _SCALES[name])
        if count:
            return f"{spell_english(count)} {name}" + (joint + spell_english(rest) if rest else "")
    if number < 20:
        return _SMALL[number]
    return _TENS[number // 10 - 2] + (f"-{_SMALL[number % 10]}" if number % 10 else "")


def spell_chinese(number: int, *, leading: bool = True) -> str:
    for name in "亿万千百十":
        count, rest = divmod(number, _HAN_SCALES[name])
        if count:
            head = "两" if count == 2 and name != "十" else spell_chinese(count)
            if leading and name == "十" and count == 1:
                head = ""
            gap = "零" if rest < _HAN_SCALES[name] // 10 else ""
            return head + name + (gap + spell_chinese(rest, leading=False) if rest else "")
    return _HAN_DIGITS[number]
