"""Phrases that many texts share, and where they come from. Needs no model and no array library."""

import math
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise

from agentsynth.records import Record
from agentsynth.text.words import UNSPACED, fold

Gram = tuple[str, ...]

BUCKETS = 10_000
FULLEST_BUCKETS = 100
VALUE = "#"  # stands for any number, id or address: another order number is no new wording
LONGEST_TEXT = 4000  # characters that are counted

_VALUE = re.compile(
    r"https?://[!-~]+|[\w.+-]{1,64}@[\w.-]+|(?<![\w-])[\w-]*\d(?:[\w-]|[.,:/]\d)*", re.ASCII
)
_TOKEN = re.compile(rf"[{UNSPACED}{VALUE}]|[^\W_{UNSPACED}]+(?:'[a-z]+)?")
_TOKEN_OR_MARK = re.compile(rf"{_TOKEN.pattern}|\S")
_UNSPACED = re.compile(f"[{UNSPACED}]")
_NEEDLESS_SPACE = re.compile(f" (?=[{UNSPACED}])|(?<=[{UNSPACED}]) ")
_AGREEING = 0.8  # of a phrase's texts, for it to grow by a word or to count as explained
_LONGEST_PHRASE, _SEEDS_TRIED = 24, 400
_MOST_SOURCES, _FEWEST_OF_A_SOURCE = 3, 3


@dataclass(frozen=True)
class Text:
    text: str
    sources: tuple[str, ...] = ()  # the task template, persona and modes that may have worded it

    @cached_property
    def tokens(self) -> Gram:
        return tuple(_TOKEN.findall(self._folded))

    @cached_property
    def unspaced(self) -> bool:
        """Is it Chinese, or in another script whose tokens are characters?"""
        return len(_UNSPACED.findall(self.text[:LONGEST_TEXT])) > len(self.tokens) / 5

    def grams(self, size: int) -> Iterator[Gram]:
        return zip(*(self.tokens[start:] for start in range(size)), strict=False)

    def buckets(self) -> list[int]:
        """Its words and punctuation marks, and the pairs of them, hashed as in DSIR."""
        tokens = _TOKEN_OR_MARK.findall(self._folded)
        features = (*tokens, *map(" ".join, pairwise(tokens)))
        return [zlib.crc32(feature.encode(errors="replace")) % BUCKETS for feature in features]

    def seeds(self, words: int) -> set[Gram]:
        """The starts of phrases. It takes more characters than words to say something."""
        grams = self.grams(words + self.unspaced)
        return {gram for gram in grams if gram.count(VALUE) * 2 < len(gram)}

    def find(self, phrase: Gram) -> int:
        """The index of the phrase's first token, or -1."""
        at = self._spaced.find(f" {' '.join(phrase)} ")
        return at if at < 0 else self._spaced.count(" ", 0, at)

    @cached_property
    def _folded(self) -> str:
        return _VALUE.sub(VALUE, fold(self.text[:LONGEST_TEXT]).replace(VALUE, " "))

    @cached_property
    def _spaced(self) -> str:
        return f" {' '.join(self.tokens)} "


class Phrase(Record):
    text: str
    share: float  # of the texts
    sources: list[str]  # empty where the data names none, or no few explain the phrase

    def cited(self) -> str:
        return f'"{self.text}"' + f" ({', '.join(self.sources)})" * bool(self.sources)


def written(phrase: Gram) -> str:
    return _NEEDLESS_SPACE.sub("", " ".join(phrase))


def whole_phrases(
    seeds: Iterable[Gram], texts: Sequence[Text]
) -> Iterator[tuple[Gram, Gram, Phrase]]:
    """(seed, the seed grown as far as its texts agree, its record), skipping pieces of others."""
    named: set[tuple[int, int]] = set()  # (text, token)
    everywhere = Counter(source for text in texts for source in text.sources)
    for seed in islice(seeds, _SEEDS_TRIED):
        starts = {n: at for n, text in enumerate(texts) if (at := text.find(seed)) >= 0}
        known = sum(
            (n, at) in named or (n, at + len(seed) - 1) in named for n, at in starts.items()
        )
        if 2 * known >= len(starts):
            continue
        phrase, starts = _grown(seed, starts, texts)
        named.update((n, at + step) for n, at in starts.items() for step in range(len(phrase)))
        sources = _sources([texts[n] for n in starts], everywhere, len(texts))
        share = len(starts) / len(texts)
        yield seed, phrase, Phrase(text=written(phrase), share=share, sources=sources)


def _grown(
    phrase: Gram, starts: dict[int, int], texts: Sequence[Text]
) -> tuple[Gram, dict[int, int]]:
    enough = _AGREEING * len(starts)
    for left in (False, True):
        while len(phrase) < _LONGEST_PHRASE:
            offset = -1 if left else len(phrase)
            beside = {
                n: texts[n].tokens[at + offset]
                for n, at in starts.items()
                if 0 <= at + offset < len(texts[n].tokens)
            }
            word, count = (Counter(beside.values()).most_common(1) or [("", 0)])[0]
            if count < enough:
                break
            phrase = (word, *phrase) if left else (*phrase, word)
            starts = {n: starts[n] - left for n, each in beside.items() if each == word}
    return phrase, starts


def _sources(holders: list[Text], everywhere: Counter[str], texts: int) -> list[str]:
    """The few sources that most holders have, too often for it to be chance."""
    chosen: list[str] = []
    left = holders
    while len(chosen) < _MOST_SOURCES and len(left) > (1 - _AGREEING) * len(holders):
        counts = Counter(source for text in left for source in text.sources)
        surprises = (
            (count * math.log(count / len(left) * texts / everywhere[name]), name)
            for name, count in counts.items()
            if count >= _FEWEST_OF_A_SOURCE
        )
        surprise, name = max(surprises, default=(0, ""))
        if surprise < math.log(len(everywhere) or 1) or not name:
            break
        chosen.append(name)
        left = [text for text in left if name not in text.sources]
    if 2 * len(left) < len(holders):
        return chosen
    return [name for name in holders[0].sources[:1] if all(name in t.sources for t in holders)]
