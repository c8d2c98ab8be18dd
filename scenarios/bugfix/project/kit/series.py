"""Summaries of lists of numbers. None of them changes its argument."""


def median(values: list[int]) -> float:
    """The middle value, or the mean of the middle two. The list is not empty, and in any order."""
    ordered = sorted(values)
    middle = len(ordered) // 2
    return (ordered[middle] + ordered[-middle - 1]) / 2


def window_sums(values: list[int], width: int) -> list[int]:
    """The sum of each run of `width` neighbours, from left to right."""
    starts = range(len(values) - width + 1)
    return [sum(values[start : start + width]) for start in starts]


def without_repeats(values: list[int]) -> list[int]:
    """Each value once, in the order of first appearance."""
    return list(dict.fromkeys(values))
