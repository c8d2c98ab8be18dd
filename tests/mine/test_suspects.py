"""Counting suggests a cause only where chance would not."""

from dataclasses import dataclass
from random import Random

import pytest

from agentsynth.mine.chance import likely_cause
from agentsynth.mine.conditions import Condition
from agentsynth.mine.failures import Failures, chance_within
from agentsynth.mine.suspects import Observation, suspects

MODES = [Condition("mode", f"m{n}") for n in range(12)]
CHINESE = Condition("language", "zh")
REFUND, STATUS = Condition("task", "refund"), Condition("task", "status")


@dataclass
class Plain:
    facts: frozenset
    amounts: int = 0  # its one amount, if it has any

    def has(self, condition):
        if condition.kind != "slot":
            return condition in self.facts
        return condition.value <= self.amounts

    def thresholds(self):
        return [Condition("slot", "amount", ">=", self.amounts)] * bool(self.amounts)


def cause(seen):
    return likely_cause(seen, [], 0.05)


def suspected(seed, rate):
    rng = Random(seed)
    tasks = [
        Plain(frozenset([rng.choice(MODES), *[CHINESE] * rng.randint(0, 1)])) for _ in range(400)
    ]
    seen = [Observation(task, rng.random() < rate(task.facts)) for task in tasks]
    return cause(seen)


def test_failures_that_are_spread_evenly_seldom_get_a_cause():
    assert sum(bool(suspected(seed, lambda _: 0.2)) for seed in range(60)) <= 3


@pytest.mark.parametrize("real", [{MODES[0]}, {MODES[0], CHINESE}])
def test_a_cause_is_found_whole_and_with_nothing_added(real):
    found = [suspected(seed, lambda facts: 0.85 if real <= facts else 0.03) for seed in range(20)]
    assert found.count(real) >= 19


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
    assert suspects(seen, [each.traits for each in seen if each.failed])[:1] == [set(wide)] * len(
        wide
    )
    assert cause(seen) == {MODES[0]}


def test_no_mode_is_blamed_for_what_plain_tasks_do_too():
    def blames(rng):
        groups = [((), 60), *(([mode], 18) for mode in MODES)]
        seen = observed(*((f, sum(rng.random() < 0.5 for _ in range(n)), n) for f, n in groups))
        return bool(cause(seen))

    assert sum(blames(Random(seed)) for seed in range(200)) <= 4


def test_no_mode_is_blamed_because_its_other_tasks_failed_in_another_way():
    seen = observed(((), 20, 200), ([MODES[0]], 10, 12))
    assert cause(seen) == {MODES[0]}
    assert not likely_cause(seen, [Plain(frozenset([MODES[0]]))] * 88, 0.05)


def at_a_desk(seed, rate):
    """Four of the modes need an amount, which only refunds have."""
    rng = Random(seed)

    def task():
        if rng.random() < 0.5:
            return Plain(frozenset([STATUS, *rng.sample(MODES[4:], rng.randint(0, 1))]))
        return Plain(frozenset([REFUND, rng.choice(MODES[:6])]), rng.randint(2, 99))

    return cause([Observation(t, rng.random() < rate(t)) for t in (task() for _ in range(160))])


def test_no_amount_or_task_is_blamed_for_the_modes_that_go_with_it():
    def rate(task):
        return 0.05 if task.facts.isdisjoint(MODES[:4]) else 0.7

    assert sum(not at_a_desk(seed, rate) <= set(MODES[:4]) for seed in range(60)) <= 3


def test_no_amount_is_blamed_for_the_task_that_has_it():
    found = [at_a_desk(seed, lambda t: 0.5 if REFUND in t.facts else 0.05) for seed in range(60)]
    assert found.count({REFUND}) >= 50 and sum(not each <= {REFUND} for each in found) <= 3


def test_an_amount_that_matters_is_found():
    found = [at_a_desk(seed, lambda t: 0.85 if t.amounts >= 50 else 0.03) for seed in range(20)]
    assert sum([abs(c.value - 50) < 10 for c in each] == [True] for each in found) >= 19


def test_comparisons_with_their_own_rates_add_up():
    one = Failures(1, 1), Failures(0, 1)
    assert chance_within([one] * 3 + [(Failures(9, 9), Failures(2, 2))]) == pytest.approx(1 / 8)


def test_the_exact_test_gives_the_value_of_the_tea_tasting():
    assert Failures(3, 4).chance_of_exceeding(Failures(1, 4)) == pytest.approx(17 / 70)
