"""The test and its power, against other ways of computing them."""

import itertools

import numpy as np
import pytest
from scipy import stats

from agentsynth.regress.significance import (
    FALSE_ALARMS,
    Pair,
    adjusted_p_values,
    cautious_rate,
    p_value,
    power,
    recommended_episodes,
)

WORSE, BETTER, STEADY = Pair(1, 1, 0, 1), Pair(0, 1, 1, 1), [Pair(1, 1, 1, 1), Pair(0, 1, 0, 1)]


@pytest.mark.parametrize(("worse", "better"), [(5, 0), (12, 3), (3, 12), (260, 200)])
def test_with_one_rollout_it_is_mcnemars_test(worse, better):
    expected = stats.binomtest(better, worse + better, alternative="less").pvalue
    assert p_value([WORSE] * worse + [BETTER] * better + STEADY * 50) == pytest.approx(expected)


def test_with_several_rollouts_it_counts_every_way_to_deal_them():
    pairs = [Pair(3, 3, 1, 2), Pair(2, 3, 0, 2), Pair(2, 3, 0, 2), Pair(0, 1, 1, 3)]
    deals = []
    for pair in pairs:
        outcomes = np.arange(pair.graded_before + pair.graded) < pair.passed_before + pair.passed
        deals.append([sum(hand) for hand in itertools.combinations(outcomes, pair.graded)])
    totals = np.array([sum(each) for each in itertools.product(*deals)])
    assert p_value(pairs) == pytest.approx(np.mean(totals <= 2))


def test_a_drop_that_would_do_alone_is_not_enough_among_many_modes():
    others = {f"mode {n}": STEADY for n in range(9)}
    assert adjusted_p_values({"a": [WORSE] * 5}) == {"a": pytest.approx(1 / 32)}
    adjusted = adjusted_p_values({"a": [WORSE] * 5, "b": [WORSE] * 9} | others)
    assert [adjusted[name] for name in ("b", "a", "mode 0")] == pytest.approx(
        [11 / 512, 10 / 32, 1]
    )


@pytest.mark.parametrize(("episodes", "rate"), [(12, 0.6), (30, 1.0), (25, 0.3)])
def test_power_is_that_of_the_test_itself(episodes, rate):
    odds = [rate * (1.2 - rate), (1 - rate) * (rate - 0.2)]
    outcomes = [
        (worse, better, episodes - worse - better)
        for worse in range(episodes + 1)
        for better in range(episodes + 1 - worse)
        if p_value([WORSE] * worse + [BETTER] * better) * 3 <= FALSE_ALARMS
    ]
    expected = stats.multinomial.pmf(outcomes, episodes, [*odds, 1 - sum(odds)]).sum()
    assert power(episodes, 3, rate) == pytest.approx(expected)


def test_the_recommended_size_is_enough_at_every_rate_and_not_wasteful():
    size = recommended_episodes(17)
    assert min(power(size, 17, rate) for rate in np.linspace(0.2, 1, 17)) >= 0.9
    assert power(int(size * 0.9), 17) < 0.9


def test_few_outcomes_say_little_about_the_rate():
    assert cautious_rate(3, 3) == cautious_rate(0, 2) == 0.6
    assert cautious_rate(100, 100) == pytest.approx(0.963, abs=0.001)
    assert cautious_rate(0, 100) == 0.2
