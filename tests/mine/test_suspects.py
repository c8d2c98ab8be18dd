"""Counting suggests a cause only where chance would not."""

from dataclasses import dataclass
from random import Random

import pytest

from agentsynth.mine.conditions import Condition
from agentsynth.mine.failures import Failures
from agentsynth.mine.suspects import Observation, hidden_mode, suspect

MODES = [Condition("mode", f"m{n}") for n in range(12)]
CHINESE = Condition("language", "zh")


@dataclass
class Plain:
    facts: frozenset
    amounts = None

    def has(self, condition):
        return condition in self.facts

    def meets(self, conditions):
        return conditions <= self.facts

    def thresholds(self):
        return ()


def suspected(seed, rate):
    rng = Random(seed)
    tasks = [
        Plain(frozenset([rng.choice(MODES), *[CHINESE] * rng.randint(0, 1)])) for _ in range(400)
    ]
    seen = [Observation(task, rng.random() < rate(task.facts)) for task in tasks]
    return suspect(seen, [each.traits for each in seen if each.failed])


def test_failures_that_are_spread_evenly_seldom_get_a_suspect():
    assert sum(bool(suspected(seed, lambda _: 0.2)) for seed in range(60)) <= 3


@pytest.mark.parametrize("cause", [{MODES[0]}, {MODES[0], CHINESE}])
def test_a_cause_is_found_whole_and_with_nothing_added(cause):
    found = [suspected(seed, lambda facts: 0.85 if cause <= facts else 0.03) for seed in range(20)]
    assert found.count(cause) >= 19


def observed(*groups):
    """Each group is (facts, failed, played)."""
    return [
        Observation(Plain(frozenset(facts)), number < failed)
        for facts, failed, played in groups
        for number in range(played)
    ]


@pytest.mark.parametrize(
    "others",
    [
        [((), 2, 30), *(([mode], 17, 18) for mode in MODES[1:])],
        [((), 0, 150), ([CHINESE], 60, 120)],
    ],
    ids=["other modes", "a wider cause"],
)
def test_a_mode_is_found_beside_others_that_fail_in_the_same_way(others):
    wide = [CHINESE] * (len(others) == 2)
    seen = observed(([MODES[0], *wide], 18, 18), *others)
    counted = suspect(seen, [each.traits for each in seen if each.failed])
    assert counted == set(wide)
    assert hidden_mode(seen, counted) == {MODES[0]}


def test_no_mode_is_blamed_for_what_plain_tasks_do_too():
    def blames(rng):
        groups = [((), 60), *(([mode], 18) for mode in MODES)]
        seen = observed(*((f, sum(rng.random() < 0.5 for _ in range(n)), n) for f, n in groups))
        return bool(hidden_mode(seen, frozenset()))

    assert sum(blames(Random(seed)) for seed in range(200)) <= 4


def test_the_exact_test_gives_the_value_of_the_tea_tasting():
    assert Failures(3, 4).chance_of_exceeding(Failures(1, 4)) == pytest.approx(17 / 70)
