"""Mining a simulated run."""

import re
import shutil
from itertools import count

import pytest

from agentsynth.check import check
from agentsynth.errors import BadInput, InfrastructureError
from agentsynth.mine import mine, spawn_variants
from agentsynth.progress import Progress
from agentsynth.store import Run
from agentsynth.store.groups import latest_groups
from agentsynth.store.reviews import Review, add_reviews
from tests import till
from tests.mine import desk
from tests.stub_server import say

GIVES_UP = {"mode": ["transient_error"], "language": ["zh"]}
NO_YES = "Writes without a yes to what it does"
SMALL = {"variants": 4, "sandbox": "local"}


@pytest.fixture(scope="module")
def mined(weak_run, weak_model, tmp_path_factory):
    home = tmp_path_factory.mktemp("mined")
    run = shutil.copytree(weak_run, home / "run")
    weak_model.requests.clear()
    mining = mine(run, out=home / "out", model=weak_model.endpoint(), **SMALL)
    return mining, run, home / "out", list(weak_model.requests)


def titled(mining, title):
    (group,) = [group for group in mining.groups if group.title == title]
    return group


def tasks_of(folder):
    with Run.open(folder) as run:
        return [run.task(name) for name in run.task_positions()]


def orders(tasks):
    return {request.slots["order"] for task in tasks for request in task.requests}


def test_each_weakness_gets_one_group_and_a_confirmed_cause(mined):
    mining, run, _, requests = mined
    causes = {
        group.title: (group.cause.conditions, group.cause.confirmed) for group in mining.groups
    }
    assert causes == {
        "Goes on without retrying a failed call": (GIVES_UP, True),
        NO_YES: ({"tool": ["refund"], "slot": ["amount >= 20"]}, True),
    }
    failed = sorted(each.id for each in till.trajectories(run) if each.outcome == "failed")
    assert sorted(m.trajectory for group in mining.groups for m in group.members) == failed
    assert {request["temperature"] for request in requests} == {0.3}  # the run's own
    with Run.open(run) as opened:
        assert latest_groups(opened) == mining.groups
        for member in titled(mining, NO_YES).members:
            turn = opened.trajectory(member.trajectory).turns[member.turn]
            assert turn.calls[0].name == "refund"


def test_a_wording_does_not_hide_the_task_and_language_that_it_stands_for(stub, run, tmp_path):
    def answer(body):
        asked = next(each["content"] for each in body["messages"] if each["role"] == "user")
        return say("不知道。") if "状态" in asked else desk.model(body)

    stub.answer = answer
    status = desk.TASKS["status"] | {"say": desk.TASKS["status"]["say"][:3]}
    refund = desk.TASKS["held_refund"] | {
        "say": [*desk.ASKS_FOR_A_REFUND, "订单{{ order }}退{{ amount }}。"],
        "solution": [till.LOOK, {"reply": ["It is held.", "订单是held。"]}],
    }
    plain = {"difficulty": {"single": 0, "compound": 0}}
    path = desk.write(tmp_path / "s", tasks={"status": status, "other": refund}, mix=plain)
    played = run(path, model=stub.endpoint(), tasks=40).run
    (group,) = mine(played, out=tmp_path / "out", model=stub.endpoint(), **SMALL).groups
    assert group.cause.conditions == {"task": ["till/status"], "language": ["zh"]}


def test_a_reproducer_has_nothing_but_the_cause(mined):
    smallest = titled(mined[0], "Goes on without retrying a failed call").reproducer
    assert smallest.case["modes"] == ["transient_error"] and "persona" not in smallest.case
    assert (smallest.case["language"], smallest.failed, smallest.played) == ("zh", 4, 4)


def test_variants_fail_and_their_twins_pass_and_held_out_ones_give_no_samples(
    mined, weak_model, weak_run, run, tmp_path
):
    mining, _, out, _ = mined
    moved = shutil.copytree(out, tmp_path / "elsewhere")
    again = tmp_path / "run"
    run(moved, model=weak_model.endpoint(), tasks=None)
    tasks = {task.id: task for task in tasks_of(again)}
    assert len(tasks) == sum(g.training_cases + g.held_out_cases for g in mining.groups)
    outcomes = {(tasks[t.task].lineage["role"], t.outcome) for t in till.trajectories(again)}
    assert outcomes == {("variant", "failed"), ("reproducer", "failed"), ("twin", "passed")}
    contrasts = {task.lineage.get("contrast") for task in tasks.values()}
    assert {"without language zh", "without mode transient_error"} <= contrasts
    assert {"without slot amount >= 20", "across a policy's limit"} <= contrasts

    held_out = [task for task in tasks.values() if task.split == "held_out"]
    training = [task for task in tasks.values() if task.split == "train"]
    assert all(group.held_out_cases for group in mining.groups)
    assert orders(held_out).isdisjoint(orders(training))
    assert {t.family for t in held_out}.isdisjoint(t.family for t in tasks_of(weak_run))

    failed = {each.task for each in till.trajectories(weak_run) if each.outcome == "failed"}
    variants = [task for task in tasks.values() if task.lineage["role"] == "variant"]
    parents = {task.id: task for task in tasks_of(weak_run) if task.id in failed}
    assert len(variants) >= 8 and orders(variants).isdisjoint(orders(parents.values()))
    for task in variants:
        parent = parents[task.lineage["parent"].removesuffix("-0")]
        marks = [bool(re.search("查一下|it broke", t.requests[0].text)) for t in (task, parent)]
        assert marks[0] != marks[1]

    # Mining that run in turn leaves its held-out failures alone.
    second = mine(again, out=tmp_path / "second", **SMALL)
    members = {m.trajectory.removesuffix("-0") for g in second.groups for m in g.members}
    assert members and members.isdisjoint(task.id for task in held_out)
    assert f"{len(held_out)} episodes were left out: held out for regression." in second.notes
    with pytest.raises(BadInput, match="held out"):
        spawn_variants(again, f"{held_out[0].id}-0", tmp_path / "third")


def test_the_folder_passes_check(mined):
    report = check(mined[2], sandbox="local")
    assert report.passed and report.tasks["till"] == len(desk.cases(mined[2]))


def test_without_a_model_causes_are_unconfirmed_and_mining_again_adds_nothing(own_run, tmp_path):
    mining = mine(own_run, out=tmp_path / "out", **SMALL)
    assert GIVES_UP in [group.cause.conditions for group in mining.groups]
    assert all(str(group.cause).endswith("(unconfirmed)") for group in mining.groups)
    assert "--model" in mining.not_run[0]
    written = (tmp_path / "out/till/till.yaml").read_text()
    assert mine(own_run, out=tmp_path / "out", **SMALL) == mining
    assert (tmp_path / "out/till/till.yaml").read_text() == written


def test_a_cause_that_does_not_recur_is_dropped(own_run, stub, tmp_path):
    def mended(body):
        for message in body["messages"]:
            message["content"] = re.sub("[\u4e00-\u9fff]", "", message["content"] or "")
        return desk.model(body)

    stub.answer = mended
    mining = mine(own_run, out=tmp_path / "out", model=stub.endpoint(), variants=1, sandbox="local")
    group = titled(mining, "Goes on without retrying a failed call")
    assert str(group.cause) == "no cause found" and group.reproducer.failed == 0
    assert not group.training_cases and titled(mining, NO_YES).training_cases


def test_one_value_of_a_slot_can_be_the_cause(stub, run, tmp_path):
    unlucky = []

    def superstitious(body):
        order = re.search(r"\d{4}", body["messages"][0]["content"])[0]
        unlucky.append(order)
        return say("Never.") if order == unlucky[0] else desk.model(body)

    stub.answer = superstitious
    scenario = desk.write(
        tmp_path / "scenarios", tasks={"status": desk.TASKS["status"]}, failure_modes={}
    )
    folder = run(scenario, model=stub.endpoint()).run
    mining = mine(folder, out=tmp_path / "out", model=stub.endpoint(), variants=1, sandbox="local")
    assert [str(group.cause) for group in mining.groups] == [f"slot order = {unlucky[0]}"]


def test_the_budget_of_episodes_holds(own_run, weak_model, tmp_path):
    weak_model.requests.clear()
    mining = mine(
        own_run,
        out=tmp_path / "out",
        model=weak_model.endpoint(),
        episodes=9,
        variants=1,
        sandbox="local",
    )
    opening = [
        r for r in weak_model.requests if all(m["role"] != "assistant" for m in r["messages"])
    ]
    assert 0 < len(opening) <= 9 and "--episodes" in mining.not_run[0]
    assert not any(group.cause.confirmed for group in mining.groups)


def test_experiments_count_up_to_their_budget_and_say_how_long_it_may_take(
    own_run, weak_model, tmp_path, monkeypatch
):
    class Seen(Progress):
        def __init__(self):
            self.phases, self.notes = [], []

        def start(self, label, total=None):
            self.phases.append([label, total])

        def advance(self, count=1, status=""):
            self.phases[-1].append(count)

        def note(self, text):
            self.notes.append(text)

    monkeypatch.setattr("agentsynth.mine.lab.monotonic", count(step=480).__next__)
    seen, model = Seen(), weak_model.endpoint()
    mining = mine(own_run, out=tmp_path / "out", model=model, episodes=20, progress=seen, **SMALL)
    ((_, total, *steps),) = [each for each in seen.phases if each[0].startswith("Experiments")]
    assert (total, set(steps)) == (20, {1})
    assert f"Experiments took {len(steps)} episodes; 0 errored." in mining.notes
    first = "Played 8 of at most 20 episodes (--episodes). At this pace the rest take up to 12 min."
    assert first in seen.notes


def test_a_model_that_is_down_confirms_and_clears_nothing(own_run, stub, tmp_path):
    stub.answer = lambda _: (503, "down")
    with pytest.raises(InfrastructureError, match="503"):
        mine(own_run, out=tmp_path / "out", model=stub.endpoint(), **SMALL)
    assert not (tmp_path / "out").exists()


def test_a_rejected_pass_is_a_bad_case(run, tmp_path):
    folder = tmp_path / "run"
    run(desk.write(tmp_path / "scenarios"), tasks=3)
    assert mine(folder, out=tmp_path / "out", **SMALL).groups == []
    assert not (tmp_path / "out").exists()
    first, second, _ = (each.id for each in till.trajectories(folder))
    with Run.open(folder, write=True) as opened:
        add_reviews(opened, [Review(f"{first}:1", False, "rude"), Review(f"{second}:1", True)])
    (group,) = mine(folder, out=tmp_path / "out", **SMALL).groups
    assert [(m.trajectory, m.turn, m.detail) for m in group.members] == [(first, 1, "rude")]
    assert group.training_cases


def test_spawning_adds_to_a_folder(weak_run, tmp_path):
    one, other = [each for each in till.trajectories(weak_run) if each.outcome == "failed"][:2]
    spawn_variants(weak_run, one.id, tmp_path, **SMALL)
    before = desk.cases(tmp_path)
    with Run.open(weak_run) as run:
        group = spawn_variants(run, other.id, tmp_path, **SMALL)
    kept, added = desk.cases(tmp_path)[: len(before)], desk.cases(tmp_path)[len(before) :]
    assert kept == before and len(added) == group.training_cases + group.held_out_cases
    variants = [case for case in added if case.lineage["role"] == "variant"]
    assert [(c.task, c.lineage["parent"]) for c in variants] == [(other.template, other.id)] * 4
    with pytest.raises(BadInput, match="no trajectory"):
        spawn_variants(weak_run, "nothing", tmp_path)
