"""What adaptive sampling keeps and spends, at the per-task pass rates of real runs.

    python benchmarks/sampling.py DATA

Each task passes at random, at its rate, and `Sampling` decides when it has had enough rollouts.
Both ways of sampling read the same sequence of outcomes, and keep at most the quota of each task.
"""

import argparse
import json
from collections import defaultdict
from pathlib import Path

import numpy as np
from gate_data import TAU_BENCH
from scipy import optimize, stats

from agentsynth.simulate.sampling import Sampling

ROLLOUTS, QUOTA = 8, 2
FIXED = Sampling(rollouts=ROLLOUTS, keep=QUOTA, fixed=True)
ADAPTIVE = Sampling(rollouts=ROLLOUTS, keep=QUOTA)


def recorded(path: Path) -> tuple[np.ndarray, np.ndarray]:
    """The passes and the trials of each task."""
    rewards = defaultdict(list)
    for run in json.loads(path.read_bytes()):
        rewards[run["task_id"]].append(run["reward"] == 1)
    return np.array([[sum(each), len(each)] for each in rewards.values()]).T


def smoothed(
    passes: np.ndarray, trials: np.ndarray, runs: int, rng: np.random.Generator
) -> np.ndarray:
    """Rates drawn from each task's posterior: 0 of 4 does not show that a task never passes."""
    fit = optimize.minimize(
        lambda x: -stats.betabinom.logpmf(passes, trials, *np.exp(x)).sum(), [0, 0]
    )
    a, b = np.exp(fit.x)
    return rng.beta(a + passes, b + trials - passes, (runs, len(passes)))


def sample(sampling: Sampling, outcomes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The passes and rollouts of each task. The last axis of `outcomes` is that of its rollouts."""
    wants_another = np.vectorize(sampling.wants_another)
    wanted = np.fromfunction(wants_another, (outcomes.shape[-1] + 1,) * 2, dtype=int)
    passed = outcomes[..., : sampling.first_batch].sum(-1)
    played = np.full_like(passed, sampling.first_batch)
    for rollout in range(sampling.first_batch, outcomes.shape[-1]):
        going = wanted[passed, played]
        passed, played = passed + going * outcomes[..., rollout], played + going
    assert not wanted[passed, played].any(), "a task wants more rollouts than were simulated"
    return passed, played


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--runs", type=int, default=2000)
    arguments = parser.parse_args()

    rng = np.random.default_rng(0)
    passes, trials = recorded(arguments.data / TAU_BENCH)
    print(f"{len(passes)} tasks; those with 0, 1, ... passes: {np.bincount(passes).tolist()}")
    print("| Rates | Sampling | Rollouts | Kept | Share of rollouts | Reported pass rate | True |")
    for name, rates in {
        "recorded": np.tile(passes / trials, (arguments.runs, 1)),
        "smoothed": smoothed(passes, trials, arguments.runs, rng),
    }.items():
        outcomes = rng.random((*rates.shape, 4 * ROLLOUTS)) < rates[..., None]
        for label, sampling in ("fixed", FIXED), ("adaptive", ADAPTIVE):
            passed, played = sample(sampling, outcomes)
            spent, kept = played.sum(1).mean(), np.minimum(passed, QUOTA).sum(1).mean()
            print(
                f"| {name} | {label} | {spent:.1f} | {kept:.1f}"
                f" | {spent / (ROLLOUTS * len(passes)):.1%}"
                f" | {outcomes[..., : sampling.first_batch].mean():.1%} | {rates.mean():.1%} |"
            )


if __name__ == "__main__":
    main()
