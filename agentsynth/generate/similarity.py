"""ROUGE-L, by which Self-Instruct tells a new request from one that it already has."""

import re
from collections.abc import Iterable
from functools import lru_cache

from agentsynth.generate.placeholders import PLACEHOLDER
from agentsynth.text.words import words

TOO_CLOSE = 0.7


def rouge_l(first: str, second: str) -> float:
    """The F-measure of the longest common subsequence of words. All values count as one word."""
    ours, theirs = _words(first), _words(second)
    lengths = [0] * (len(theirs) + 1)
    for word in ours if not set(ours).isdisjoint(theirs) else ():
        diagonal = 0
        for at, other in enumerate(theirs, 1):
            longest = diagonal + 1 if word == other else max(lengths[at], lengths[at - 1])
            diagonal, lengths[at] = lengths[at], longest
    return 2 * lengths[-1] / max(len(ours) + len(theirs), 1)


def too_close(text: str, others: Iterable[str], limit: float = TOO_CLOSE) -> str | None:
    """The first of `others` that reaches the limit."""
    ours = _words(text)
    for other in others:
        theirs = _words(other)
        at_most = sum(map(set(theirs).__contains__, ours))
        if 2 * at_most >= limit * (len(ours) + len(theirs)) and rouge_l(text, other) >= limit:
            return other
    return None


@lru_cache(maxsize=1 << 16)
def _words(text: str) -> list[str]:
    return ["0" if re.search(r"\d", word) else word for word in words(PLACEHOLDER.sub(" 0 ", text))]
