"""ToEdit itself: tokens that the model finds easy are drawn again from its likeliest."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from agentsynth.edit.documents import Change, Document, Passage
from agentsynth.edit.protection import REACH, Protection
from agentsynth.errors import BadInput
from agentsynth.gate.stage import lot
from agentsynth.models.scoring import Candidate, Scores
from agentsynth.records import digest

BINS = (0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.99, 1)


@dataclass(frozen=True, slots=True)
class Sampling:
    p: float = 0.99
    top_k: int = 8
    temperature: float = 1.5  # at 1, a token of probability 0.99 would change once in a hundred
    seed: int = 0

    def __post_init__(self) -> None:
        if not 0 < self.p <= 1:
            raise BadInput("--p is a probability above 0, such as 0.99.")
        if self.top_k < 2:
            raise BadInput("--top-k must be 2 or more: the likeliest is the token itself.")
        if not 0 < self.temperature < math.inf:
            raise BadInput("--temperature must be above 0, such as 1.5.")


@dataclass(slots=True)
class Tokens:
    """Counts over the prose that was scored. The others are all among the selected."""

    scored: int = 0
    selected: int = 0  # with a probability of at least p
    protected: int = 0
    changed: int = 0  # in the output
    undone: int = 0  # changed, and then put back
    histogram: list[int] = field(default_factory=lambda: [0] * (len(BINS) - 1))

    def add(self, row: "Tokens") -> None:
        """Count what `resample` found. What came of the changes is known only later."""
        self.scored += row.scored
        self.selected += row.selected
        self.protected += row.protected
        self.histogram = [a + b for a, b in zip(self.histogram, row.histogram, strict=True)]


def resample(document: Document, scores: Scores, sampling: Sampling) -> tuple[list[Change], Tokens]:
    """The draws depend on the seed and the document alone, not on its place or its neighbours."""
    key = digest([sampling.seed, document.text])
    changes: list[Change] = []
    tokens = Tokens()
    for passage in document.passages:
        selected = _select(passage, scores, sampling.p, tokens)
        if not selected:
            continue
        text, protection = passage.text, Protection(passage.text, document.values)
        edited, done = "", 0  # the last of the text so far, with its changes
        for index in selected:
            start, end = (int(at[index]) - passage.start for at in (scores.starts, scores.ends))
            # A token may take in the space before its passage.
            if start < 0 or index not in scores.candidates or protection.covers(start, end):
                tokens.protected += 1
                continue
            old = text[start:end]
            for new in _draws(scores.candidates[index], sampling.temperature, f"{key} {index}"):
                if new == old:
                    break
                before = (edited + text[max(done, start - REACH) : start])[-REACH:]
                if protection.permits(before, old, new, text[end : end + REACH]):
                    changes.append(Change(passage, start, end, new))
                    edited, done = before + new, end
                    break
    return changes, tokens


def _select(passage: Passage, scores: Scores, p: float, tokens: Tokens) -> list[int]:
    first = int(np.searchsorted(scores.ends, passage.start, "right"))
    last = int(np.searchsorted(scores.ends, passage.start + len(passage.text), "right"))
    logprobs = scores.logprobs[first:last]
    known = np.exp(logprobs[~np.isnan(logprobs)].astype(float))
    bins = np.bincount(np.searchsorted(BINS[1:-1], known, "right"), minlength=len(BINS) - 1)
    selected: list[int] = (first + np.flatnonzero(logprobs >= math.log(p))).tolist()
    tokens.histogram = (bins + tokens.histogram).tolist()
    tokens.scored += len(known)
    tokens.selected += len(selected)
    return selected


def _draws(candidates: list[Candidate], temperature: float, key: str) -> Iterator[str]:
    """Without replacement, so that taking the first permitted one is drawing from those alone."""
    left = list(candidates)
    while left:
        weights = [math.exp((each.logprob - left[0].logprob) / temperature) for each in left]
        point = lot("edit", f"{key} {len(left)}") * sum(weights)
        chosen = 0
        while chosen < len(left) - 1 and (point := point - weights[chosen]) >= 0:
            chosen += 1
        yield left.pop(chosen).text
