"""Pass rates by arm, and paired differences with their 95% intervals."""

import numpy as np

Outcomes = dict[str, list[dict]]  # by arm
PAIRS = (("3", "2"), ("4", "2"), ("4", "3"))
RESAMPLES = 10_000


def _difference(first: np.ndarray, second: np.ndarray) -> str:
    """By the bootstrap over tasks, each of which both arms played."""
    gains = 100 * (first - second)
    means = np.random.default_rng(0).choice(gains, (RESAMPLES, len(gains))).mean(axis=1)
    low, high = np.percentile(means, [2.5, 97.5])
    return f"{gains.mean():+.0f} ({low:+.0f}, {high:+.0f})"


def header(arms: Outcomes) -> str:
    names = ["Tasks", "n", *(f"Arm {arm}" for arm in arms), *(f"{a} − {b}" for a, b in PAIRS)]
    return f"| {' | '.join(names)} |\n|---{'|--:' * (len(names) - 1)}|"


def row(name: str, arms: Outcomes, tasks: list[str]) -> str:
    by_task = {arm: {each["task"]: each["passed"] for each in found} for arm, found in arms.items()}
    passed = {arm: np.array([int(by_task[arm][task]) for task in tasks]) for arm in arms}
    rates = (f"{each.mean():.0%}" for each in passed.values())
    differences = (_difference(passed[a], passed[b]) for a, b in PAIRS)
    return f"| {' | '.join([name, str(len(tasks)), *rates, *differences])} |"


def by_mode(arms: Outcomes) -> str:
    modes = {each["task"]: each["modes"] for each in arms["4"]}
    groups = {
        "all": list(modes),
        "plain": [task for task in modes if not modes[task]],
        "with a failure mode": [task for task in modes if modes[task]],
    }
    for mode in sorted({mode for each in modes.values() for mode in each}):
        groups[f"`{mode}`"] = [task for task in modes if mode in modes[task]]
    return "\n".join([header(arms), *(row(name, arms, tasks) for name, tasks in groups.items())])
