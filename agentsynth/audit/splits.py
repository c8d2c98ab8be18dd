"""Two samples of equal size, and the permutation test that compares them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from agentsynth.text.phrases import Text

Floats = NDArray[np.float64]
Splits = NDArray[np.bool_]  # a row for each split of the texts; True stands for the data's side
Direction = Literal["low", "high"] | None

SHUFFLES = 999
_ROUNDING = 1e-5


@dataclass(frozen=True)
class Pool:
    """The texts of both sides in a random order, so that their order tells nothing."""

    texts: list[Text]
    splits: Splits  # the true one first

    @classmethod
    def of(cls, strata: Sequence[tuple[list[Text], list[Text]]], seed: int) -> "Pool":
        """Each stratum has as many texts of the data as of the reference, in every split."""
        rng = np.random.default_rng(abs(seed))
        texts, parts = [], []
        for ours, theirs in strata:
            texts += ours + theirs
            labels = np.tile(np.arange(2 * len(ours)) < len(ours), (SHUFFLES + 1, 1))
            labels[1:] = rng.permuted(labels[1:], axis=1)
            parts.append(labels)
        order = rng.permutation(len(texts))
        return cls([texts[n] for n in order], np.hstack(parts)[:, order])

    def side(self, data: bool) -> list[Text]:
        return [text for text, ours in zip(self.texts, self.splits[0], strict=True) if ours == data]


class Test:
    """Westfall and Young's max-T: one rate of false alarms for all the measures together.

    If the sides are alike, the true split is just one of the random ones. So a measure differs
    only if it is further out than the furthest measure is in nearly all of those.
    """

    def __init__(self, measures: dict[str, tuple[Floats, Direction]]) -> None:
        """Each measure's gap in every split, and the direction that alone counts, if any."""
        self._measures = measures
        distances = [self._distance(name, gaps) for name, (gaps, _) in measures.items()]
        self._furthest = np.max(distances, axis=0)

    def p(self, name: str, gap: float) -> float:
        """The adjusted p-value of a gap on that measure's scale."""
        distance = self._distance(name, np.array(gap))
        return float(np.mean(self._furthest >= distance - _ROUNDING))

    def _distance(self, name: str, value: Floats) -> Floats:
        gaps, only = self._measures[name]
        distance: Floats = (value - gaps.mean()) / max(float(gaps.std()), _ROUNDING)
        return {"low": -distance, "high": distance, None: np.abs(distance)}[only]
