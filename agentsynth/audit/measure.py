"""A figure for each side, in the true split and in every shuffled one."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from agentsynth.audit.splits import Direction, Floats, Splits

_AT_ONCE = 50  # splits


@dataclass(frozen=True)
class Figure:
    title: str
    data: float
    reference: float
    gaps: Floats  # what is tested; it rises with `data`
    narrow: Direction = None  # the direction that means less variety
    is_share: bool = True
    only: Direction = None  # where the other direction is no finding

    @property
    def is_high(self) -> bool:
        return bool(self.gaps[0] > self.gaps.mean())


def in_parts(figure: Callable[[Splits], Floats], splits: Splits) -> Floats:
    """A figure needs a row of counts for each split, and all at once would fill the memory."""
    return np.concatenate(
        [figure(splits[at : at + _AT_ONCE]) for at in range(0, len(splits), _AT_ONCE)]
    )


def by_side(figure: Callable[[Splits], Floats], splits: Splits) -> tuple[float, float, Floats]:
    ours, theirs = in_parts(figure, splits), in_parts(figure, ~splits)
    return float(ours[0]), float(theirs[0]), ours - theirs


def by_rank(values: Floats, splits: Splits) -> tuple[float, float, Floats]:
    """Medians, tested by the sum of ranks, which no single extreme text can move far."""
    ordered = np.sort(values)
    ranks = np.searchsorted(ordered, values, "left") + np.searchsorted(ordered, values, "right")
    ours, theirs = (float(np.median(values[side])) for side in (splits[0], ~splits[0]))
    return ours, theirs, splits @ ranks.astype(float)


def trimmed(splits: Splits, sizes: Floats) -> Splits:
    """The wordier side keeps its first texts only: a smaller sample always looks more peaked."""
    before = np.cumsum(splits * sizes, axis=1) - sizes
    kept: Splits = splits & (before < (~splits @ sizes).clip(1)[:, None])
    return kept


def side_values(values: Floats, splits: Splits) -> Floats:
    """A row of the side's own values for each split."""
    return np.broadcast_to(values, splits.shape)[splits].reshape(len(splits), -1)


def count_matrix(rows: list[list[int]], width: int) -> csr_array:
    """How often each row names each column."""
    columns = np.array([column for row in rows for column in row], int)
    starts = np.cumsum([0, *map(len, rows)])
    matrix = csr_array((np.ones(len(columns), np.float32), columns, starts), (len(rows), width))
    matrix.sum_duplicates()
    return matrix


def sum_of_largest(counts: Floats, number: int) -> Floats:
    total: Floats = np.sort(counts, axis=1)[:, -number:].sum(axis=1, dtype=float)
    return total
