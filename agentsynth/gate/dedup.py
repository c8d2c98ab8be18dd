"""Exact and near duplicates. A sample goes only for the sake of one that was kept."""

import operator
import re
import zlib
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any

from agentsynth.gate.decisions import Decision, Decisions, same_subject
from agentsynth.gate.settings import DedupSettings
from agentsynth.gate.shelf import Shelf
from agentsynth.gate.stage import Candidates, Defect, Stage, Verdict
from agentsynth.text.words import fold, sentences, words

# A few samples under one guard are compared directly, which is exact and needs no signature. A
# crowd is searched through MinHash: at a similarity of 0.7, these bands miss 1 pair in 700.
CROWD = 100
BANDS, ROWS = 24, 4
PER_BAND = 8
SHORT_SENTENCE = 60  # characters

_COURTESY = re.compile(
    r"\b(?:please|kindly|thanks?(?: you)?(?: so much| very much| a lot)?|hi(?: there)?|hello|hey"
    r"|just|sure|of course|certainly|ok|okay)\b|请问|请|麻烦|谢谢|[你您]好|一下"
)


class Dedup(Stage):
    name = "dedup"

    def __init__(self, settings: DedupSettings) -> None:
        self._threshold = settings.threshold
        self._decisions = Decisions()
        self._kept = Shelf()
        self._crowded: set[int] = set()

    def check(self, batch: list[Candidates]) -> Iterator[Verdict]:
        for candidates in batch:
            for decision in self._decisions.of(candidates):
                if defect := self._duplicate(decision):
                    yield decision.id, defect

    def _duplicate(self, decision: Decision) -> Defect | None:
        """Name the kept sample that this one repeats, or keep it."""
        if same := self._kept.find(decision.exact, 1):
            return Defect("exact_duplicate", f"the same as {same[0].id}")
        if decision.guard in self._crowded:
            keys = _bands(decision)
            peers = list(dict.fromkeys(p for key in keys for p in self._kept.find(key, PER_BAND)))
        else:
            keys = [decision.guard]
            peers = self._kept.find(decision.guard, CROWD)
        for peer in peers:
            score = _similarity(decision, peer, self._threshold)
            if score >= self._threshold and same_subject(decision, peer):
                return Defect("near_duplicate", f"{score:.0%} like {peer.id}")
        self._kept.add(decision, [decision.exact, *keys])
        if decision.guard not in self._crowded and len(peers) + 1 == CROWD:
            self._crowded.add(decision.guard)
            for peer in (*peers, decision):
                self._kept.add(peer, _bands(peer))
        return None


def _similarity(one: Decision, other: Decision, enough: float) -> float:
    """That of the least similar part, so that a long shared part cannot hide a short one."""
    score = 1.0
    for text, other_text in zip(one.texts, other.texts, strict=True):
        score = min(score, _likeness(text, other_text))
        if score < enough:
            return score
    return min(score, _likeness(*own_sentences(one.prompt, other.prompt)))


def own_sentences(text: str, other: str) -> tuple[str, str]:
    """Each text without the sentences that both have, such as the template around a question."""
    ours, theirs = sentences(text), sentences(other)
    shared = set(ours) & set(theirs)
    own = (
        " ".join(s for s in ours if s not in shared),
        " ".join(s for s in theirs if s not in shared),
    )
    return own if all(map(_shingles, own)) else (text, other)


def _likeness(text: str, other: str) -> float:
    if text == other:
        return 1.0
    ours, theirs = _shingles(text), _shingles(other)
    if not ours and not theirs:  # only courtesies or symbols: "hello" is not "thanks"
        return float(words(text) == words(other) != [])
    shared = len(ours & theirs)
    return max(shared / (len(ours) + len(theirs) - shared), _but_for_one_word(text, other))


def _but_for_one_word(text: str, other: str) -> float:
    """In a short sentence, one long word holds half of the trigrams."""
    if max(len(text), len(other)) > SHORT_SENTENCE:
        return 0
    ours, theirs = words(text), words(other)
    if len(ours) != len(theirs) or len(ours) < 5 or sum(map(operator.ne, ours, theirs)) != 1:
        return 0
    return (len(ours) - 1) / (len(ours) + 1)


@lru_cache(maxsize=2048)
def _shingles(text: str) -> frozenset[str]:
    plain = " ".join(words(_COURTESY.sub(" ", fold(text))))
    padded = f" {plain} " if plain else ""
    return frozenset(padded[start : start + 3] for start in range(len(padded) - 2))


def _bands(decision: Decision) -> list[int]:
    """LSH keys, which only samples under the same guard can share."""
    minhash = _empty_minhash().copy()
    minhash.update_batch(
        [s.encode() for s in _shingles(decision.target) | _shingles(decision.prompt)]
    )
    bands = minhash.hashvalues.reshape(BANDS, ROWS).tolist()
    return [hash((decision.guard, number, *band)) for number, band in enumerate(bands)]


@cache
def _empty_minhash() -> Any:
    from datasketch import MinHash  # takes a second to import, and most runs never get here

    return MinHash(num_perm=BANDS * ROWS, hashfunc=zlib.crc32)
