"""pass^k and pass@k, from each task's (passed, graded) rollouts."""

import math
from collections import Counter
from collections.abc import Iterable

_LONGEST_K = 16


def pass_hat_k(tasks: Iterable[tuple[int, int]]) -> dict[str, float]:
    """The chance that k rollouts of a task all pass, over the tasks that have k graded ones."""
    counts = Counter(tasks)
    chances = {}
    for k in range(1, min(max((graded for _, graded in counts), default=0), _LONGEST_K) + 1):
        enough = {(passed, graded): n for (passed, graded), n in counts.items() if graded >= k}
        total = sum(n * math.comb(p, k) / math.comb(g, k) for (p, g), n in enough.items())
        chances[str(k)] = total / sum(enough.values())
    return chances


def pass_at_k(tasks: Iterable[tuple[int, int]]) -> dict[str, float]:
    """The chance that at least one of k rollouts passes."""
    all_fail = pass_hat_k((graded - passed, graded) for passed, graded in tasks)
    return {k: 1 - chance for k, chance in all_fail.items()}
