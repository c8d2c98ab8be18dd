"""The measures that need only the words."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from typing import TypeVar

import numpy as np
from scipy.sparse import csr_array

from agentsynth.audit.measure import (
    Figure,
    by_rank,
    by_side,
    count_matrix,
    in_parts,
    side_values,
    sum_of_largest,
    trimmed,
)
from agentsynth.audit.results import OverUsed
from agentsynth.audit.splits import Floats, Pool, Splits, Test
from agentsynth.text.phrases import Text, whole_phrases, written

T = TypeVar("T", bound=Hashable)

TOP_NGRAMS = 40
_PHRASES, _SEEDS, _FEWEST_HOLDERS = 15, 400, 4


def lengths(pool: Pool) -> Floats:
    return np.array([len(text.tokens) for text in pool.texts], float)


def lexical_figures(pool: Pool) -> dict[str, Figure]:
    splits, words = pool.splits, lengths(pool)
    spread = by_side(lambda side: np.exp(side_values(np.log(words), side).std(axis=1)), splits)
    _, whole, _ = _shared([[text.tokens] for text in pool.texts])
    return {
        "length": Figure("Length, median words", *by_rank(words, splits), is_share=False),
        "length_spread": Figure("Length, geometric deviation", *spread, "low", is_share=False),
        "repeated": Figure("Texts that repeat another", *_repeated(whole, splits), "high"),
        **{f"distinct_{n}": _distinct(pool, n) for n in (1, 2, 3)},
        "top_bigrams": _top_bigrams(pool),
    }


def top_ngrams(texts: list[Text]) -> dict[str, dict[str, float]]:
    top = {}
    for n in (1, 2, 3):
        counts = Counter(gram for text in texts for gram in dict.fromkeys(text.grams(n)))
        top[str(n)] = {written(g): held / len(texts) for g, held in counts.most_common(TOP_NGRAMS)}
    return top


def _shared(features: Sequence[Iterable[T]], fewest: int = 2) -> tuple[list[T], csr_array, Floats]:
    """The features that several texts have, which texts have them, and how many others each has."""
    rows = [dict.fromkeys(each) for each in features]
    counts = Counter(feature for row in rows for feature in row)
    columns = {each: n for n, each in enumerate(f for f, held in counts.items() if held >= fewest)}
    kept = [[columns[feature] for feature in row if feature in columns] for row in rows]
    rest = np.array([len(row) - len(each) for row, each in zip(rows, kept, strict=True)], float)
    return list(columns), count_matrix(kept, len(columns)), rest


def _repeated(whole: csr_array, splits: Splits) -> tuple[float, float, Floats]:
    return by_side(lambda side: (side @ whole - 1).clip(0).sum(axis=1) / side.sum(axis=1), splits)


def _distinct(pool: Pool, n: int) -> Figure:
    """At an equal number of n-grams, since more text always repeats more.

    The wordier side gets its expected figure for a random share of its texts.
    """
    _, shared, unique = _shared([text.grams(n) for text in pool.texts])
    sizes = (lengths(pool) - n + 1).clip(0)

    def share(side: Splits) -> Floats:
        own = side @ sizes
        budget = np.minimum(own, sizes.sum() - own)
        kept = budget / own.clip(1)
        missed = (1 - kept[:, None]).astype(np.float32) ** (side @ shared)
        distinct: Floats = ((1 - missed).sum(axis=1) + kept * (side @ unique)) / budget.clip(1)
        return distinct

    return Figure(f"Distinct-{n}", *by_side(share, pool.splits), "low")


def _top_bigrams(pool: Pool) -> Figure:
    _, shared, unique = _shared([text.grams(2) for text in pool.texts])
    sizes = lengths(pool) - 1

    def share(side: Splits) -> Floats:
        side = trimmed(side, sizes)
        counts = side @ shared
        total: Floats = (counts.sum(axis=1) + side @ unique).clip(1)
        return sum_of_largest(counts, TOP_NGRAMS) / total

    return Figure(f"Bigrams among the top {TOP_NGRAMS}", *by_side(share, pool.splits), "high")


class Phrases:
    """The phrases that the data has in more texts than the reference has."""

    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        seeds = [sorted(text.seeds(2) | text.seeds(3)) for text in pool.texts]
        self._seeds, self._holders, _ = _shared(seeds, _FEWEST_HOLDERS)
        self._held: Floats = self._holders.sum(axis=0)

    def figure(self) -> Figure:
        """Tested by the most lopsided phrase of each split, which allows for having searched."""
        splits, size = self._pool.splits, len(self._pool.texts) / 2
        gaps = in_parts(lambda side: self._scores(side).max(axis=1, initial=0), splits)
        ours = theirs = 0.0
        if self._seeds:
            worst = self._scores(splits[:1]).argmax()
            ours = (splits[0] @ self._holders)[worst]
            theirs = self._held[worst] - ours
        title = "Texts with the most over-used phrase"
        return Figure(title, ours / size, theirs / size, gaps, "high", only="high")

    def over_used(self, test: Test, alpha: float) -> list[OverUsed]:
        """Those that pass the test, by the words spent on them: a formula before "in the"."""
        scores = self._scores(self._pool.splits[:1])[0]
        ranked = np.argsort(-scores, kind="stable")[:_SEEDS]
        chances = {self._seeds[n]: test.p("phrases", float(scores[n])) for n in ranked}
        seeds = sorted((seed for seed, p in chances.items() if p <= alpha), key=len, reverse=True)
        ours, theirs = self._pool.side(data=True), self._pool.side(data=False)
        found = []
        for seed, whole, phrase in whole_phrases(seeds, ours):
            share = sum(text.find(whole) >= 0 for text in theirs) / len(theirs)
            named = OverUsed(**phrase.model_dump(), reference_share=share, p=chances[seed])
            found.append(((phrase.share - share) * (len(whole) - 1), named))
        return [named for _, named in sorted(found, key=lambda each: -each[0])[:_PHRASES]]

    def _scores(self, side: Splits) -> Floats:
        """Standard deviations above an even split."""
        variance = self._held * (1 - self._held / side.shape[1])
        scores: Floats = (2 * (side @ self._holders) - self._held) / np.sqrt(variance.clip(1))
        return scores
