"""The test that calls a drop a regression, and how many episodes it needs to see one."""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import scipy  # loads `stats`, which takes a second, only when it is used
from numpy.typing import NDArray

FALSE_ALARMS = 0.05  # of unchanged runs, over all groups together
DROP, POWER = 0.2, 0.9  # a suite is large enough if it catches this drop this often
MAX_ERRORED = 0.05  # of a group's episodes
_NOISIEST = 0.5 + DROP / 2  # the pass rate from which that drop is hardest to see
_MOST_EPISODES = 1000


class Pair(NamedTuple):
    """One task's episodes, in the baseline and now."""

    passed_before: int
    graded_before: int
    passed: int
    graded: int


def p_value(pairs: Iterable[Pair]) -> float:
    """The chance of so few passes now, if each task's passes fell on either side at random.

    This is the exact one-sided Cochran-Mantel-Haenszel test, with a stratum for each task. With
    one rollout it is McNemar's. Tasks that always pass or always fail add no noise to it.
    """
    chances, observed = np.ones(1), 0
    for pair, tasks in Counter(pairs).items():
        passes = pair.passed_before + pair.passed
        if 0 < passes < pair.graded_before + pair.graded:
            alike = _passes_now(passes, pair.graded_before, pair.graded, tasks)
            chances = np.convolve(chances, alike)
            observed += pair.passed * tasks
    return min(1.0, float(chances[: observed + 1].sum()))


@lru_cache(maxsize=4096)
def _passes_now(passes: int, before: int, now: int, tasks: int) -> NDArray[np.float64]:
    """The distribution of the new side's passes, summed over `tasks` tasks with these counts."""
    if tasks == 1:
        return np.asarray(scipy.stats.hypergeom.pmf(np.arange(now + 1), before + now, passes, now))
    first, second = (_passes_now(passes, before, now, n) for n in (tasks // 2, tasks - tasks // 2))
    return np.convolve(first, second)


def adjusted_p_values(groups: Mapping[str, Iterable[Pair]]) -> dict[str, float]:
    """By Holm's method, which holds however the groups overlap."""
    ranked = sorted((p_value(pairs), name) for name, pairs in groups.items())
    adjusted, highest = {}, 0.0
    for rank, (p, name) in enumerate(ranked):
        adjusted[name] = highest = min(1.0, max(highest, p * (len(ranked) - rank)))
    return adjusted


def power(episodes: int, groups: int, rate: float = _NOISIEST) -> float:
    """The exact chance that a fall of DROP from `rate` is caught in one of so many groups.

    Every task is taken to pass at the same rate. Tasks that differ make the test more sensitive.
    """
    worse, better = rate * (1 - (rate - DROP)), (1 - rate) * (rate - DROP)
    changed = np.arange(1, episodes + 1)
    # The most tasks that may have got better, of those that changed, for an alarm to be raised.
    most_better = scipy.stats.binom.ppf(FALSE_ALARMS / groups, changed, 0.5) - 1
    caught = scipy.stats.binom.cdf(most_better, changed, better / (worse + better))
    return float(scipy.stats.binom.pmf(changed, episodes, worse + better) @ caught)


def cautious_rate(passed: int, graded: int) -> float:
    """Of the pass rates that these outcomes allow, the one at which the test has least power."""
    interval = scipy.stats.binomtest(passed, graded).proportion_ci(method="wilson")
    return float(max(DROP, min(max(_NOISIEST, interval.low), interval.high)))


def recommended_episodes(groups: int) -> int:
    """For each group: enough at any pass rate, even after the errors that a run may have."""
    enough = bisect_left(range(_MOST_EPISODES), True, key=lambda n: power(n, groups) >= POWER)
    return math.ceil(enough / (1 - MAX_ERRORED))
