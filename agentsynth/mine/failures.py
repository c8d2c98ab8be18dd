"""How many of some episodes failed, and whether that is more than elsewhere."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import comb, log
from typing import Self


@dataclass(frozen=True)
class Failures:
    failed: int = 0
    played: int = 0

    @classmethod
    def of(cls, failures: Sequence[bool]) -> Self:
        return cls(sum(failures), len(failures))

    @property
    def rate(self) -> float:
        return self.failed / max(self.played, 1)

    def __str__(self) -> str:
        return f"{self.failed} of {self.played}"

    def __sub__(self, part: Self) -> "Failures":
        return Failures(self.failed - part.failed, self.played - part.played)

    def log_likelihood(self) -> float:
        return sum(n * log(n / self.played) for n in (self.failed, self.played - self.failed) if n)

    def chance_of_exceeding(self, other: Self) -> float:
        """Fisher's exact test, one-sided: would equal rates give a gap as wide as this?"""
        return chance_within([(self, other)])


def chance_within(comparisons: Iterable[tuple[Failures, Failures]]) -> float:
    """Fisher's test over several comparisons at once, each of which may have its own rate."""
    chances, seen = {0: 1.0}, 0  # of each number of failures on the first sides
    for ours, theirs in comparisons:
        failed = ours.failed + theirs.failed
        ways = comb(ours.played + theirs.played, failed)
        summed: dict[int, float] = defaultdict(float)
        for count in range(max(failed - theirs.played, 0), min(failed, ours.played) + 1):
            chance = comb(ours.played, count) * comb(theirs.played, failed - count) / ways
            for before, so_far in chances.items():
                summed[before + count] += so_far * chance
        chances, seen = summed, seen + ours.failed
    return sum(chance for count, chance in chances.items() if count >= seen)
