"""The words of a text that its sources do not account for, in English and Chinese."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path

import yaml

from agentsynth.text.numbers import numbers
from agentsynth.text.words import fold

_HAN = re.compile("[\u3400-\u9fff]+")
_WORD = re.compile(r"(?<![^\W_\u3400-\u9fff])[^\W\d_\u3400-\u9fff]{2,}(?![^\W_\u3400-\u9fff])")
_CONTRACTION = re.compile(r"\b(?:ca|wo|sha)n't|n't|'(?:s|d|m|ll|re|ve)\b")
_ENDING = re.compile(r"(?<=\w{3})(?:ies|ied|ing|ions?|ment|ly|ed|es|e|y|(?<!s)s)$")
_LONGEST_CHINESE = 4


def strange_words(text: str, sources: str, job: str) -> Iterator[str]:
    """Words that are not neutral, not in `sources`, and no synonym of a word in `job`."""
    text, sources, job = _CONTRACTION.sub("", fold(text)), fold(sources), fold(job)
    neutral, alike = _lists()
    named = _stems(job) | {sign for sign in _unspaced() if sign in job}
    known = neutral.union(_stems(sources), *(line for line in alike if not line.isdisjoint(named)))
    for word in _WORD.findall(text):
        if _stem(word) not in known and next(numbers(word), None) is None:
            yield word
    for run in _HAN.findall(text):
        rest = list(run)
        for start in range(len(run)):
            for end in range(start + 1, min(start + _LONGEST_CHINESE, len(run)) + 1):
                if (part := run[start:end]) in known or (len(part) > 1 and part in sources):
                    rest[start:end] = " " * len(part)
        # One character that is left over is mostly half of a word that is known.
        yield from (part for part in "".join(rest).split() if len(part) > 1)


def _stems(text: str) -> set[str]:
    return set(map(_stem, set(_WORD.findall(text))))


@lru_cache(maxsize=65536)
def _stem(word: str) -> str:
    return re.sub(r"([a-z])\1$", r"\1", _ENDING.sub("", _ENDING.sub("", word)))


@cache
def _lists() -> tuple[frozenset[str], list[frozenset[str]]]:
    lists = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text("utf-8"))
    neutral, *alike = (
        frozenset(map(_stem, line.split())) for line in (lists["neutral"], *lists["alike"])
    )
    return neutral, alike


@cache
def _unspaced() -> set[str]:
    """The synonyms that must be looked for inside a text: Chinese words, signs and codes."""
    return {word for line in _lists()[1] for word in line if not _WORD.fullmatch(word)}
