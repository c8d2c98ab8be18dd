"""Texts in, scored tokens out: windows, spans and candidates are the same for every prior."""

import math
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from agentsynth.models.endpoint import Endpoint
from agentsynth.models.scoring.prior import Prior, Reading, Tokens
from agentsynth.models.scoring.served import ServedPrior
from agentsynth.models.scoring.spans import Offsets, locate
from agentsynth.models.sharing import keep_loaded
from agentsynth.progress import SILENT, Progress
from agentsynth.text.markup import valid_unicode

WINDOW = 2048
_CHARACTERS_PER_TOKEN = 4
_NOT_TEXT = re.compile(r"\ufffd|^(<.+>|\[[A-Z_/]+\])\Z")  # part of a character; control tokens


class Candidate(NamedTuple):
    text: str
    logprob: float


@dataclass(frozen=True, slots=True)
class Scores:
    """Token i is `text[starts[i]:ends[i]]`, exactly so where `whole[i]`.

    Tokens that split a character each span all of it, and are not whole.
    """

    text: str
    starts: Offsets
    ends: Offsets
    whole: NDArray[np.bool_]
    logprobs: NDArray[np.float32]  # the first is NaN if the model has no start token
    candidates: dict[int, list[Candidate]]  # for whole tokens only; likeliest first


class Scorer:
    def __init__(self, prior: Prior, window: int = WINDOW) -> None:
        self.prior = prior
        plain, marked = (prior.tokenize(["a b"], special)[0] for special in (False, True))
        self._byte_level = "Ġ" in "".join(plain.pieces)
        self._anchor = plain.ids[0]
        self._start = marked.ids[: marked.ids.index(self._anchor)]
        # A server insists on room for one token more.
        self._width = min(window, prior.context - 1) - len(self._start)
        self._texts: dict[int, str] = {}

    def score(
        self, texts: Iterable[str], top_k: int = 0, threshold: float = 0.0
    ) -> Iterator[Scores]:
        """Lazily, in order. Tokens with a probability of at least `threshold` get candidates.

        Of the `top_k`, those that are not text (control tokens, parts of characters) are left out.
        """
        floor = math.log(threshold) if threshold else -math.inf
        for group in _groups(texts, self.prior.tokens_at_once * _CHARACTERS_PER_TOKEN):
            tokenized = self.prior.tokenize([valid_unicode(text) for text in group])
            plans = [list(_windows(len(tokens.ids), self._width)) for tokens in tokenized]
            windows = [
                self._start + tokens.ids[begin:end]
                for tokens, plan in zip(tokenized, plans, strict=True)
                for begin, _, end in plan
            ]
            readings = self.prior.read(windows, top_k, floor)
            self._learn({id for each in readings for top in each.top.values() for id, _ in top})
            remaining = iter(readings)
            for text, tokens, plan in zip(group, tokenized, plans, strict=True):
                yield self._join(text, tokens, zip(plan, islice(remaining, len(plan)), strict=True))

    def _join(
        self, text: str, tokens: Tokens, parts: Iterable[tuple[tuple[int, int, int], Reading]]
    ) -> Scores:
        starts, ends, whole = locate(text, tokens.pieces, self._byte_level)
        logprobs = np.empty(len(tokens.ids), np.float32)
        candidates = {}
        for (begin, new, end), reading in parts:
            shift = begin - len(self._start)
            logprobs[new:end] = reading.logprobs[new - shift :]
            for position, top in reading.top.items():
                if (index := position + shift) >= new and whole[index]:
                    candidates[index] = [
                        Candidate(self._texts[id], logprob)
                        for id, logprob in top
                        if self._texts[id]
                    ]
        return Scores(text, starts, ends, whole, logprobs, candidates)

    def _learn(self, ids: set[int]) -> None:
        """Each token is decoded after another, since alone it may lose its leading space."""
        if unknown := list(ids - self._texts.keys()):
            decoded = self.prior.decode([[self._anchor, id] for id in unknown])
            for id, pair in zip(unknown, decoded, strict=True):
                text = pair.partition("a")[2]
                self._texts[id] = "" if _NOT_TEXT.search(text) else text


@contextmanager
def open_scorer(
    endpoint: Endpoint, progress: Progress = SILENT, window: int = WINDOW
) -> Iterator[Scorer]:
    if endpoint.backend == "hf":
        progress.start(f"Loading {endpoint.model}")
        from agentsynth.models.scoring.local import LocalPrior

        yield Scorer(LocalPrior(endpoint.source), window)
    else:
        with keep_loaded(endpoint):
            yield Scorer(ServedPrior(endpoint, progress), window)


def _windows(length: int, width: int) -> Iterator[tuple[int, int, int]]:
    """(begin, first new token, end). A later window rereads a quarter of its width as context."""
    done = 0
    while done < length:
        begin = max(0, done - math.ceil(width / 4))
        end = min(begin + width, length)
        yield begin, done, end
        done = end


def _groups(texts: Iterable[str], characters: int) -> Iterator[list[str]]:
    group, size = [], 0
    for text in texts:
        group.append(text)
        size += len(text) + 1
        if size >= characters:
            yield group
            group, size = [], 0
    if group:
        yield group
