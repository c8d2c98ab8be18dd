"""How many of some episodes failed, and whether that is more than elsewhere."""

from collections.abc import Sequence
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
        failed = self.failed + other.failed
        ways = sum(
            comb(self.played, ours) * comb(other.played, failed - ours)
            for ours in range(self.failed, failed + 1)
        )
        return ways / comb(self.played + other.played, failed)
