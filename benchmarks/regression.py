"""How often `regress` raises a false alarm, and how often it catches a 20-point drop in one mode.

    python benchmarks/regression.py

Seeded simulation of suites of the recommended size, judged by the command's own test. A task has
a pass rate of its own, and a run draws its outcomes at that rate, for the baseline and again.
"""

import argparse
from collections.abc import Callable

import numpy as np

from agentsynth.regress.significance import (
    DROP,
    FALSE_ALARMS,
    Pair,
    adjusted_p_values,
    recommended_episodes,
)

Rates = Callable[[np.random.Generator, int], np.ndarray]
AGENTS: dict[str, Rates] = {
    "every task at 60%": lambda _, tasks: np.full(tasks, 0.6),
    "every task at 90%": lambda _, tasks: np.full(tasks, 0.9),
    "easy and hard tasks": lambda rng, tasks: rng.beta(0.9, 0.6, tasks),
}
# Failure modes with `plain`, rollouts, and the share of tasks that have a second mode.
SUITES = [(1, 1, 0), (4, 1, 0), (16, 1, 0), (16, 4, 0), (16, 1, 0.3)]
BASELINES = 100


class Suite:
    def __init__(self, modes: int, rollouts: int, compound: float, agent: Rates) -> None:
        self.rng, self.rollouts = np.random.default_rng(0), rollouts
        self.per_mode = -(-recommended_episodes(modes + 1) // rollouts)
        # A compound task takes a place in two modes, so each still has `per_mode` tasks.
        shared = int(compound / (1 + compound) * self.per_mode)
        own = self.per_mode - shared
        tasks = modes * own
        self.members = {
            f"mode {n}": np.arange(n * own, n * own + self.per_mode) % tasks for n in range(modes)
        } | {"all": np.arange(tasks)}
        self.rates = agent(self.rng, tasks)
        self.dropped = self.rates.copy()
        first = self.members["mode 0"]
        self.dropped[first] *= 1 - DROP / self.rates[first].mean()

    def baseline(self, rollouts: int) -> np.ndarray:
        """For each task, the Pair that each number of passes in a later run would make."""
        later = range(self.rollouts + 1)
        pairs = np.empty((rollouts + 1, len(later)), object)
        for before, now in np.ndindex(pairs.shape):
            pairs[before, now] = Pair(before, rollouts, now, self.rollouts)
        return pairs[self.rng.binomial(rollouts, self.rates)]

    def alarms(self, rates: np.ndarray, baseline: np.ndarray | None = None) -> set[str]:
        baseline = self.baseline(self.rollouts) if baseline is None else baseline
        pairs = baseline[np.arange(len(rates)), self.rng.binomial(self.rollouts, rates)]
        p_values = adjusted_p_values({name: pairs[at] for name, at in self.members.items()})
        return {name for name, p in p_values.items() if p <= FALSE_ALARMS}


def reused_baselines(suite: Suite, rollouts: int, runs: int) -> str:
    """A committed baseline is drawn once. One that was lucky makes later runs look worse."""
    shares = []
    for _ in range(BASELINES):
        baseline = suite.baseline(rollouts)
        shares.append(np.mean([bool(suite.alarms(suite.rates, baseline)) for _ in range(runs)]))
    median, high = np.quantile(shares, [0.5, 0.9])
    return f"median {median:.1%}, 9 in 10 at most {high:.1%}, worst {max(shares):.1%}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=2000)
    runs = parser.parse_args().runs

    print("| Modes | Rollouts | Compound | Tasks a mode | Agent | False alarms | Caught |")
    for modes, rollouts, compound in SUITES:
        for name, agent in AGENTS.items():
            suite = Suite(modes, rollouts, compound, agent)
            false = sum(bool(suite.alarms(suite.rates)) for _ in range(runs))
            caught = sum("mode 0" in suite.alarms(suite.dropped) for _ in range(runs))
            print(
                f"| {modes} | {rollouts} | {compound:.0%} | {suite.per_mode} | {name}"
                f" | {false / runs:.1%} | {caught / runs:.1%} |"
            )
    noisiest = Suite(16, 1, 0, AGENTS["every task at 60%"])
    for rollouts in 1, 4:
        shares = reused_baselines(noisiest, rollouts, runs // 20)
        print(f"False alarms of each of {BASELINES} baselines with {rollouts} rollouts: {shares}")


if __name__ == "__main__":
    main()
