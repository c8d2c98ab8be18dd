"""Variants go where the failures are, and crowd nothing out."""

from collections import Counter

import pytest

from agentsynth.mine import mine
from agentsynth.mine.allocation import allocate
from agentsynth.mine.conditions import Condition
from agentsynth.mine.leads import Lead, cause_of, group_of
from tests.mine import desk
from tests.stub_server import say


def lead(bad_cases, state="unconfirmed"):
    conditions = frozenset([Condition("mode", "m")] * state.endswith("confirmed"))
    group = group_of("t", [], cause_of(conditions, [], confirmed=state == "confirmed"))
    return Lead(group, [None] * bad_cases, conditions, by_chance=state == "chance")


@pytest.mark.parametrize(
    ("leads", "expected"),
    [
        ([lead(60), lead(30), lead(10)], [180, 90, 30]),
        ([lead(98), lead(1), lead(1, "confirmed")], [294, 25, 50]),
        ([lead(10), lead(10, "no cause")], [60, 60]),
        ([lead(3, "no cause"), lead(1, "no cause")], [6, 2]),
        ([lead(5), lead(50, "chance"), lead(0)], [100]),
        ([], []),
    ],
)
def test_shares_follow_the_bad_cases_down_to_a_floor(leads, expected):
    assert [count for _, count in allocate(leads, 100)] == expected


def test_variants_of_a_task_have_modes_as_uniform_draws_do(run, stub, tmp_path):
    def fails_at_status(body):
        return desk.model(body) if "$" in body["messages"][0]["content"] else say("No.")

    stub.answer = fails_at_status
    tasks = {name: desk.TASKS[name] for name in ("status", "held_refund")}
    mix = {"difficulty": {"plain": 1, "single": 3, "compound": 0}}
    scenario = desk.write(tmp_path / "s", tasks=tasks, mix=mix)
    folder = run(scenario, model=stub.endpoint(), tasks=40).run
    mining = mine(folder, out=tmp_path / "out", sandbox="local")
    assert {"task": ["till/status"]} in [group.cause.conditions for group in mining.groups]
    training = [case for case in desk.cases(tmp_path / "out") if case.split == "train"]
    modes = Counter(mode for case in training for mode in case.modes or ["plain"])
    assert len(modes) == 3 and modes["plain"] < len(training) / 2
    (printed,) = [note for note in mining.notes if note.startswith("Training cases by mode")]
    assert all(f"{name} {count} (" in printed for name, count in modes.items())
