"""Words and pairs of words hashed into buckets: their concentration, and DSIR weights."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import connected_components

from agentsynth.audit.measure import (
    Figure,
    by_side,
    count_matrix,
    in_parts,
    sum_of_largest,
    trimmed,
)
from agentsynth.audit.splits import Floats, Pool, Splits
from agentsynth.text.phrases import BUCKETS, FULLEST_BUCKETS

_FOLDS = 5
_CURVE = range(20, 2001, 20)


class Buckets:
    def __init__(self, pool: Pool) -> None:
        self._splits = pool.splits
        counts = count_matrix([text.buckets() for text in pool.texts], BUCKETS)
        self._counts = counts[:, np.unique(counts.indices)]  # empty buckets only cost time
        # For the weights a feature counts once in a text, or one that loops would set them all.
        self._present = self._counts.sign()
        self._sizes: Floats = self._present.sum(axis=1)
        self._folds = self._with_their_twins() % _FOLDS
        self._true_weights = self._log_weights(pool.splits[:1])[0]
        self.weights_per_feature = self._true_weights / self._sizes

    def figures(self) -> dict[str, Figure]:
        def fullest(side: Splits) -> Floats:
            counts = self._filled(side)
            share: Floats = sum_of_largest(counts, FULLEST_BUCKETS) / counts.sum(axis=1)
            return share

        def gap(side: Splits) -> Floats:
            total: Floats = (self._log_weights(side) * (2 * side - 1)) @ self._sizes**-0.5
            return total

        true, gaps = self._splits[0], in_parts(gap, self._splits)
        ours, theirs = (float(np.median(self._true_weights[side])) for side in (true, ~true))
        title = f"Features in the {FULLEST_BUCKETS} fullest buckets"
        return {
            "fullest_buckets": Figure(title, *by_side(fullest, self._splits), "high"),
            "dsir": Figure(
                "DSIR log weight, median", ours, theirs, gaps, is_share=False, only="low"
            ),
        }

    def curve(self, data: bool) -> list[tuple[int, float]]:
        counts = self._filled(self._splits[:1] == data)[0]
        shares = np.sort(counts)[::-1].cumsum() / counts.sum()
        return [(0, 0), *((n, float(shares[:n][-1])) for n in _CURVE)]

    def effective_share(self) -> float:
        """Kish's effective sample size under the weights, as a share of the data."""
        logs = self._true_weights[self._splits[0]]
        weights = np.exp(logs - logs.max())
        return float(weights.sum() ** 2 / (weights**2).sum() / len(weights))

    def _filled(self, side: Splits) -> Floats:
        counts: Floats = trimmed(side, self._counts.sum(axis=1)) @ self._counts
        return counts

    def _with_their_twins(self) -> NDArray[np.int32]:
        """Groups in which each text has its nearest neighbour.

        Two answers to one question share its words. Scored by the other's counts, each would look
        like the opposite side, which hides any real difference.
        """
        size = len(self._sizes)
        rare = self._present * np.log(size / self._present.sum(axis=0).clip(1))
        rare = rare / np.sqrt((rare * rare).sum(axis=1)).clip(1e-9)[:, None]
        similarity = (rare @ rare.T).toarray()
        np.fill_diagonal(similarity, -1)
        nearest = count_matrix(similarity.argmax(axis=1)[:, None].tolist(), size)
        groups: NDArray[np.int32] = connected_components(nearest)[1]
        return groups

    def _log_weights(self, splits: Splits) -> Floats:
        """log p_reference(text) - log p_data(text), by the counts of the other folds."""
        weights = np.zeros(splits.shape)
        for fold in np.unique(self._folds):
            scored = self._folds == fold
            needed = np.unique(self._present[scored].indices)
            others, side = self._present[~scored][:, needed], splits[:, ~scored]
            counts, totals = side @ others, others.sum(axis=0)
            sizes = self._sizes[~scored]
            ours = counts / (side @ sizes).clip(1)[:, None]
            theirs = (totals - counts) / (~side @ sizes).clip(1)[:, None]
            # Both sides are drawn towards the same shares, so that neither gains by its size.
            pooled = (totals + 1) / (sizes.sum() + BUCKETS)
            ratio = np.log((theirs + pooled) / (ours + pooled))
            weights[:, scored] = ratio @ self._present[scored][:, needed].T
        return weights
