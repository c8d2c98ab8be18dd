"""Finding evaluation items that were reworded or translated.

Cosine alone confuses an item with others on its topic. So the score also counts the numbers and
names that two texts share or do not, and discounts a text that is close to many items at once.
"""

import re
from dataclasses import dataclass

import numpy as np

from agentsynth.gate.embeddings import Embeddings
from agentsynth.gate.encoders import Vectors
from agentsynth.gate.evaluation import Item
from agentsynth.text.numbers import numbers
from agentsynth.text.words import fold, names, words

CANDIDATES = 10
UNRELATED = 0.35  # the cosine of texts that merely share a genre
CROWDING = 0.5
SHARED_NUMBERS, OTHER_NUMBERS = 0.3, 0.1
ENOUGH_NUMBERS = 2.5
NAMES = 0.08
SAME_TEXT = 0.95  # a cosine that needs no other evidence
SHORTEST = 4  # words; "yes, please" is a neighbour of too much
PER_PRODUCT = 512
MULTIPLES = {"half": 0.5, "半": 0.5, "twice": 2, "double": 2, "thrice": 3, "triple": 3}


@dataclass(frozen=True, slots=True)
class Neighbour:
    item: Item
    cosine: float
    score: float
    shared: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class _Details:
    values: set[float]
    names: set[str]
    words: set[str]

    @classmethod
    def of(cls, text: str) -> "_Details":
        said = set(words(text))
        values = {
            *map(float, numbers(fold(text))),
            *(MULTIPLES[w] for w in said & MULTIPLES.keys()),
        }
        return cls(values - {1}, names(text), said)  # "one" is as often an article as a number


class NeighbourIndex:
    def __init__(self, questions: dict[str, Item], embeddings: Embeddings) -> None:
        """`questions` holds each item under the text to embed for it."""
        self._embeddings = embeddings
        texts = [text for text in questions if self.can_compare(text)]
        self._items = [questions[text] for text in texts]
        self._details = [_Details.of(text) for text in texts]
        self._vectors = embeddings.of(texts)

    def can_compare(self, text: str) -> bool:
        return len(words(text)) >= SHORTEST and self._embeddings.understands(text)

    def nearest(self, texts: list[str]) -> dict[str, Neighbour]:
        """The best-scoring item for each text that can be compared."""
        texts = [text for text in dict.fromkeys(texts) if self._items and self.can_compare(text)]
        found: dict[str, Neighbour] = {}
        for start in range(0, len(texts), PER_PRODUCT):
            part = texts[start : start + PER_PRODUCT]
            cosines = self._embeddings.of(part) @ self._vectors.T
            found |= {text: self._best(text, row) for text, row in zip(part, cosines, strict=True)}
        return found

    def _best(self, text: str, cosines: Vectors) -> Neighbour:
        count = min(CANDIDATES, len(cosines))
        nearest = np.argpartition(-cosines, count - 1)[:count]
        others = np.sort(cosines[nearest])[:-1]
        crowding = CROWDING * float((others - UNRELATED).clip(min=0).sum()) / (CANDIDATES - 1)
        details = _Details.of(text)
        neighbours = []
        for at in nearest:
            cosine = float(cosines[at])
            evidence, shared = _evidence(details, self._details[at])
            score = cosine + evidence - (0 if cosine >= SAME_TEXT else crowding)
            neighbours.append(Neighbour(self._items[at], cosine, score, shared))
        return max(neighbours, key=lambda neighbour: neighbour.score)


def passages(text: str) -> list[str]:
    """A message and its paragraphs, since an item may be a small part of a long one."""
    paragraphs = [part.strip() for part in re.split(r"\n\s*\n", text)]
    return [text, *paragraphs] if len(paragraphs) > 1 else [text]


def _evidence(one: _Details, other: _Details) -> tuple[float, tuple[str, ...]]:
    values = one.values & other.values
    people = (one.names & other.words) | (other.names & one.words)
    evidence = 0.0
    if every := one.values | other.values:
        agreement = _weight(values) / _weight(every)
        evidence += SHARED_NUMBERS * agreement**2 * min(_weight(values) / ENOUGH_NUMBERS, 1)
        evidence -= OTHER_NUMBERS * (1 - agreement)
    if one.names and other.names:
        evidence += NAMES * (2 * len(people) / len(one.names | other.names) - 1)
    return evidence, (*(f"{value:g}" for value in sorted(values)), *sorted(people))


def _weight(values: set[float]) -> float:
    """Small numbers meet by chance."""
    return sum(0.5 if value <= 10 else 1 for value in values)
