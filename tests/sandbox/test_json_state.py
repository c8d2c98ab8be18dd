"""The changes found in a JSON state, against a comparison of whole deep copies."""

import contextlib
import copy
import heapq
import json
import operator
import pickle
from collections import Counter, OrderedDict
from random import Random

import pytest

from agentsynth.sandbox.worker.json_state import LARGE, JsonState, _as_rows
from agentsynth.sandbox.worker.rows import differences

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
        "single": "x" * LARGE,
    }


def containers(value):
    if isinstance(value, dict | list):
        yield value
        for inner in value.values() if isinstance(value, dict) else value:
            yield from containers(inner)


def mutate(rng, db, held, from_c):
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
            lambda: from_c and type(target) is dict and dict.__setitem__(target, key, value),
            lambda: type(target) is Counter or target.update({key: value}),
            lambda: type(target) is Counter or operator.ior(target, {key: value}),
            lambda: key in target and operator.delitem(target, key),
            lambda: len(target) > 1 and target.popitem(),
            lambda: target.setdefault(key, value),
            lambda: target.pop(key, None),
            lambda: operator.setitem(target, second, target.pop(key, None)),
            lambda: operator.setitem(target, key, copy.deepcopy(target.get(key))),
            lambda: target is db or target.clear(),
        ]
    else:
        writes = [
            lambda: from_c and list.append(target, value),
            lambda: target.append(value),
            lambda: target.extend([value]),
            lambda: target and target.remove(target[-1]),
            lambda: target.sort(key=repr),
            lambda: len(target) < 3 and operator.imul(target, 2),
            lambda: operator.delitem(target, slice(1, 2)),
            lambda: rng.choice([target.reverse, target.clear])(),
            lambda: target.insert(0, value),
            lambda: operator.iadd(target, [value]),
            lambda: operator.setitem(target, slice(0, 1), [value]),
            lambda: target and target.pop(rng.randrange(len(target))),
            lambda: from_c and {*map(type, target)} <= {int} and heapq.heappush(target, -1),
            lambda: rng.shuffle(target),
        ]
    rng.choice(writes)()


def in_order(changes):
    return sorted(changes, key=operator.itemgetter("table", "key"))


@pytest.mark.parametrize("from_c", [False, True])
@pytest.mark.parametrize("seed", range(2))
def test_every_change_is_found_and_no_other(seed, from_c):
    rng, found = Random(seed), 0
    for _ in range(60):
        state, held = JsonState(starting_state(rng), {"kit": "import heapq" * from_c}), []
        assert (type(state.db["keyed"]["k0"]) is dict) == from_c
        state.db["twin"] = state.db[rng.choice(["keyed", "listed"])]
        for _ in range(4):  # as a setup hook
            mutate(rng, state.db, held, from_c)
        state.watch()
        for _ in range(20):
            before = copy.deepcopy(state.db)
            for _ in range(rng.randrange(4)):
                mutate(rng, state.db, held, from_c)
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


def large_state(source=""):
    rows = {"r": {"items": [3, {"n": 1}], "tags": {"a": []}}}
    state = JsonState({"t": rows, "padding": "x" * LARGE}, {"kit": source, "helpers": ""})
    state.watch()
    return state


@pytest.mark.parametrize(
    "source",
    [
        "from heapq import heapify, heappush; heappush(row['tags']['a'], 1)",
        "dict.update(row, x=1)",
        "list.append(row['items'], 1)",
        "base = dict; base.clear(row)",
        "type({}).clear(row)",
        "row.__init__(x=1)",
        "row.__class__.__mro__[-2].clear(row)",
        "getattr(dict, 'clear')(row)",
        "exec('x = 1', row)",
        "class Record: pass\nrecord = Record(); record.__dict__ = row; record.x = 1",
        "import operator; operator.iconcat(row['items'], [1])",
        "import helpers, json; row['items'][1]['n'] += len(dict.fromkeys('ab'))",
    ],
)
def test_a_write_is_found_however_the_code_makes_it(source):
    state = large_state(source)
    exec(source.replace("helpers, ", ""), {"row": state.db["t"]["r"]})
    assert [change["key"] for change in state.changes()] == ["r"]


@pytest.mark.parametrize("kind", [dict, list])
def test_no_method_writes_without_notice(kind):
    """Tries each that this version of Python has, so that a new one cannot go unguarded."""
    arguments = [(), (0,), (3,), ("tags",), (0, 5), ("x", 5), ([("x", 5)],)]
    wrote = set()
    for name in vars(kind).keys() - {"__init__"}:
        for given in arguments:
            state = large_state()
            row = state.db["t"]["r"]
            before, target = copy.deepcopy(row), row if kind is dict else row["items"]
            with contextlib.suppress(TypeError, LookupError, ValueError, AttributeError):
                getattr(target, name)(*given)
            assert bool(state.changes()) == (row != before), name
            wrote.update([name] * (row != before))
    assert len(wrote) >= 8


def test_guarded_rows_behave_as_plain_ones():
    state = large_state()
    row, plain = state.db["t"]["r"], {"items": [3, {"n": 1}], "tags": {"a": []}}
    assert type(row) is not dict and row == plain
    assert (repr(row), json.dumps(row)) == (repr(plain), json.dumps(plain))
    for duplicate in (copy.deepcopy(row), pickle.loads(pickle.dumps(row))):
        assert duplicate == plain and {*map(type, containers(duplicate))} == {dict, list}
    for duplicate in (copy.copy(row), row.copy(), row | {}, row["items"][:], row.fromkeys("a")):
        duplicate.clear()
    assert state.changes() == [] and row == plain
    with pytest.raises(AttributeError, match="'dict' object has no attribute 'name'"):
        row.name = 1
