"""The changes found in a JSON state, against a comparison of whole deep copies."""

import copy
import heapq
import json
import operator
from collections import Counter, OrderedDict
from random import Random

import pytest

from agentsynth.sandbox.worker.databases import JsonState, _as_rows, differences

KEYS = ("a", "b", "c", "id", "new")
SCALARS = (0, 2, 2.5, "", "2", "x", None, False)


def made_up(rng, depth):
    kind = rng.randrange(3) if depth else 0
    if kind == 0:
        return rng.choice(SCALARS)
    inner = [made_up(rng, depth - 1) for _ in range(rng.randrange(4))]
    return inner if kind == 1 else dict(zip(rng.sample(KEYS, len(inner)), inner, strict=True))


def starting_state(rng):
    return {
        "keyed": {f"k{n}": {"a": made_up(rng, 2), "b": [n]} for n in range(4)},
        "listed": [{"id": n, "a": made_up(rng, 2)} for n in range(4)],
        "unkeyed": [made_up(rng, 2) for _ in range(3)],
        "single": 1,
    }


def containers(value):
    if isinstance(value, dict | list):
        yield value
        for inner in value.values() if isinstance(value, dict) else value:
            yield from containers(inner)


def mutate(rng, db, held):
    """`held` is what a toolkit keeps between calls, in the state or since removed from it."""
    held += rng.choices(list(containers(db)), k=2)
    target, other = rng.choice(held), rng.choice(held)
    would_loop = any(each is target for each in containers(other))
    fresh = rng.choice([made_up(rng, 2), made_up(rng, 2), OrderedDict(a=[]), Counter(a=1)])
    value = fresh if would_loop or rng.random() < 0.6 else other
    if isinstance(target, dict):
        key, second = rng.choices([*target, *KEYS], k=2)
        writes = [
            lambda: operator.setitem(target, key, value),
            lambda: dict.__setitem__(target, key, value) if type(target) is dict else None,
            lambda: target.setdefault(key, value),
            lambda: target.pop(key, None),
            lambda: operator.setitem(target, second, target.pop(key, None)),
            lambda: operator.setitem(target, key, copy.deepcopy(target.get(key))),
            lambda: target is db or target.clear(),
        ]
    else:
        writes = [
            lambda: list.append(target, value),
            lambda: target.insert(0, value),
            lambda: operator.iadd(target, [value]),
            lambda: operator.setitem(target, slice(0, 1), [value]),
            lambda: target and target.pop(rng.randrange(len(target))),
            lambda: all(type(each) is int for each in target) and heapq.heappush(target, -1),
            lambda: rng.shuffle(target),
        ]
    rng.choice(writes)()


def in_order(changes):
    return sorted(changes, key=operator.itemgetter("table", "key"))


@pytest.mark.parametrize("seed", range(4))
def test_every_change_is_found_and_no_other(seed):
    rng, found = Random(seed), 0
    for _ in range(60):
        state, held = JsonState(starting_state(rng)), []
        state.db["twin"] = state.db[rng.choice(["keyed", "listed"])]
        for _ in range(4):  # as a setup hook
            mutate(rng, state.db, held)
        state.watch()
        for _ in range(20):
            before = copy.deepcopy(state.db)
            for _ in range(rng.randrange(4)):
                mutate(rng, state.db, held)
            expected = [
                change
                for name in before | state.db
                for change in differences(
                    name, _as_rows(before.get(name)), _as_rows(state.db.get(name))
                )
            ]
            assert in_order(state.changes()) == in_order(expected)
            found += len(expected)
    assert found > 500


def test_tools_get_the_fixture_as_plain_and_separate_values():
    text = '{"t": {"a": [1, 1.0, true, "1", 0.0, -0.0, "\\ud800"], "b": [], "c": [], "d": {}}}'
    db = JsonState(json.loads(text)).db
    assert json.dumps(db) == text
    assert {type(each) for each in containers(db)} == {dict, list}
    assert db["t"]["b"] is not db["t"]["c"]
