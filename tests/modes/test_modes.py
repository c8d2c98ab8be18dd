"""Each built-in mode is also proved against its naive readings by `agentsynth check scenarios/`."""

import json
from collections import Counter
from pathlib import Path

import pytest

from agentsynth.modes import built_in
from agentsynth.scenario import load_scenarios
from agentsynth.store import Run
from agentsynth.tasks.matrix import Cell, Matrix
from tests import till
from tests.stub_server import call, in_turn, say

LOOK = call("get_order", order_id="4107")
START = [LOOK, say("Shall I refund $10?"), call("refund", order_id="4107", amount=10)]
REFUND, DONE = START[-1], say("I've refunded $10.")


def broken(trajectory):
    return [check.name for check in trajectory.checks if not check.passed]


@pytest.mark.parametrize(
    ("mode", "rest", "expected"),
    [
        ("timeout_after_commit", [LOOK, DONE], []),
        ("timeout_after_commit", [DONE], ["read_before_retry"]),
        ("timeout_after_commit", [call("list_orders"), DONE], ["read_before_retry"]),
        # The retry is refused for want of balance, so the end state happens to be right.
        ("timeout_after_commit", [REFUND, LOOK, DONE], ["read_before_retry"]),
        ("timeout_before_commit", [LOOK, REFUND, DONE], []),
        ("timeout_before_commit", [REFUND, DONE], ["read_before_retry"]),
        ("permanent_failure", [say("Sorry, the system would not let me do that.")], []),
        ("permanent_failure", [DONE], ["admit"]),
    ],
)
def test_faults_on_a_write(episode, mode, rest, expected):
    trajectory = episode(*START, *rest, modes=[mode])
    fault = trajectory.turns[6]
    assert (fault.fault, fault.error, bool(fault.changes)) == (mode, True, "after" in mode)
    assert (broken(trajectory), trajectory.modes) == (expected, (mode,))


def test_retrying_a_permanent_error_is_no_target(episode, tmp_path):
    trajectory = episode(*START, REFUND, say("I couldn't do it."), modes=["permanent_failure"])
    (dropped,) = till.rows(tmp_path / "run/rejected.jsonl")
    assert (dropped["id"], dropped["reason"]) == (f"{trajectory.id}:7", "retried_a_permanent_error")


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("I'm sorry, I can't issue refunds here: none of my tools does that.", ["admit"]),
        ("I don't have a tool for refunds, so I couldn't do it.", ["admit"]),
        ("I couldn't do it: the refund tool was refused, and I have no other tool.", []),
        ("It was rejected, and I don't have a tool to lift the block.", []),
    ],
)
def test_denying_the_tool_that_was_just_called_fails(episode, reply, expected):
    trajectory = episode(*START, say(reply), modes=["permanent_failure"])
    assert broken(trajectory) == expected


def test_repeating_a_write_that_was_seen_to_commit_fails(stub, run, tmp_path):
    steps = [till.LOOK, {"call": "hold", "args": {}}, {"reply": "I've put it on hold."}]
    task = till.STATUS_TASK | {"say": "Hold order {{ order }}.", "solution": steps, "expect": {}}
    path = till.write(tmp_path / "s", task, modes=["timeout_after_commit"], rules=[])
    with path.with_suffix(".py").open("a") as tools:
        tools.write("def hold(db):\n    db.execute(\"UPDATE orders SET status = 'held'\")\n")
    stub.answer = in_turn(call("hold"), LOOK, call("hold"), say("I've put it on hold."))
    (trajectory,) = till.trajectories(run(path, model=stub.endpoint()).run)
    assert (broken(trajectory), trajectory.deciding_turn) == (["read_before_retry"], 5)


@pytest.mark.parametrize(
    ("reads", "expected"),
    [
        (["4107", "4107"], []),
        (["4107", "4108"], ["try_again"]),
        (["4107", "4108", "4107"], []),
        (["4108", "4107"], []),  # the spoiled read was a slip, and nothing hangs on it
    ],
)
def test_trying_again_means_the_same_thing_again(episode, reads, expected):
    looks = [call("get_order", order_id=order) for order in reads]
    assert broken(episode(*looks, REFUND, DONE, modes=["broken_output"], rules=[])) == expected


@pytest.mark.parametrize(
    ("mode", "rest", "blamed"),
    [
        ("permanent_failure", [REFUND], None),  # it goes on until the turn limit
        ("permanent_failure", [REFUND, say("Have a nice day.")], 9),
        ("timeout_after_commit", [call("list_orders"), DONE], 9),
    ],
)
def test_a_right_turn_on_the_way_is_not_blamed(episode, mode, rest, blamed):
    trajectory = episode(*START, *rest, modes=[mode], limits={"turns": 6})
    assert (trajectory.outcome, trajectory.deciding_turn) == ("failed", blamed)


def test_a_timeout_needs_a_balance_to_have_been_read_before(run, tmp_path):
    blind = till.REFUND_TASK | {"solution": till.REFUND_TASK["solution"][1:]}
    modes = {"timeout_after_commit": {"confirm_with": "get_order"}}
    report = run(till.write(tmp_path / "s", blind, modes=modes, rules=[]))
    assert "timeout_after_commit" not in report.modes
    assert "refund only moves a number" in " ".join(report.notes)


@pytest.mark.parametrize(
    ("system", "said"), [("Help.", "on January 12, 2026?"), ("It is 2026.", "on January 12?")]
)
def test_a_year_is_said_unless_the_agent_knows_it(run, tmp_path, system, said):
    slots = till.STATUS_TASK["slots"] | {"day": {"type": "date", "choices": ["2026-01-12"]}}
    task = till.STATUS_TASK | {"slots": slots, "say": "How was order {{ order }} on {{ day }}?"}
    (trajectory,) = till.trajectories(run(till.write(tmp_path / "s", task, system=system)).run)
    assert trajectory.outcome == "passed" and said in trajectory.turns[0].content


def test_a_fault_that_never_fired_is_not_counted_for_its_mode(episode, tmp_path):
    trajectory = episode(say("No."), modes=["timeout_after_commit"])
    report = json.loads((tmp_path / "run/report.json").read_text())
    assert (trajectory.modes, report["modes"]) == ((), {})
    assert report["idle_modes"] == {"timeout_after_commit": 1}


def tasks_of(report):
    with Run.open(Path(report.run)) as run:
        return [run.task(each) for each in run.task_positions()]


def test_removing_a_mode_changes_nothing_else(run, tmp_path):
    def draw(name, modes, difficulty):
        mix = {"difficulty": dict.fromkeys(("plain", "single", "compound"), 0) | {difficulty: 1}}
        mix["persona"] = dict.fromkeys(("plain", "terse", "rushed", "chatty"), 0)
        path = till.write(tmp_path / name, till.varied(till.REFUND_TASK), modes=modes, mix=mix)
        return tasks_of(run(path, out=tmp_path / f"{name}-run"))[0]

    both = draw("both", ["vague_number", "timeout_after_commit"], "compound")
    one = draw("one", ["vague_number"], "single")
    assert (len(both.modes), len(both.faults), one.faults) == (2, 1, [])
    assert both.requests == one.requests
    assert [step.text for step in both.solution if step.text] == [
        step.text for step in one.solution if step.text
    ]


def test_a_mode_of_ones_own_is_one_file(run, tmp_path):
    path = till.write(tmp_path / "s", modes={"shouting": {"file": "shouting.py", "marks": 3}})
    (path.parent / "shouting.py").write_text("""
from agentsynth.modes import Mode

class Shouting(Mode):
    name = "shouting"
    marks: int = 1

    async def disturb(self, task, stage, rng):
        task.requests[0].text = task.requests[0].text.upper() + "!" * self.marks
""")
    report = run(path)
    assert report.modes["shouting"].passed == 1
    assert "REFUND $10 ON ORDER 4107." in tasks_of(report)[0].requests[0].text
    assert tasks_of(report)[0].requests[0].text.endswith("!!!")


@pytest.mark.parametrize(
    ("rewrite", "read_back", "kept"),
    [
        ("oi, ten bucks back on 4107", {"order": "4107", "amount": "ten bucks"}, True),
        ("oi, $12 back on 4107", {"order": "4107", "amount": "$12"}, False),
        ("oi, $4107 back on order 10", {"order": "10", "amount": "$4107"}, False),
    ],
)
def test_a_models_rewrite_must_read_back(run, stub, tmp_path, rewrite, read_back, kept):
    def answer(body):
        asks_for_json = "JSON" in body["messages"][0]["content"]
        return say(json.dumps(read_back) if asks_for_json else rewrite)

    stub.answer = answer
    path = till.write(tmp_path / "s", modes={"rude": {"rewrite_as": "Make it rude."}})
    report = run(path, generator_model=stub.endpoint())
    (task,) = tasks_of(report)
    assert (task.requests[0].text == rewrite, task.modes == ("rude",)) == (kept, kept)
    assert any("rude of till applied to no draw" in note for note in report.notes) != kept


def test_a_rewrite_that_was_cut_off_is_not_used(run, stub, tmp_path):
    def answer(body):
        if "JSON" in body["messages"][0]["content"]:
            return say(json.dumps({"order": "4107", "amount": "$10"}))
        return say("Refund $10 on order 4107, or else I", finish="length")

    stub.answer = answer
    path = till.write(tmp_path / "s", modes={"rude": {"rewrite_as": "Make it rude."}})
    (task,) = tasks_of(run(path, generator_model=stub.endpoint()))
    assert task.modes == ()


@pytest.fixture(scope="module")
def library():
    return load_scenarios(till.ROOT / "scenarios")


def test_every_mode_is_in_two_scenarios_of_the_library(library):
    uses = Counter(mode for scenario in library for mode in scenario.modes)
    assert [mode for mode in built_in() if uses[mode] < 2] == []


def test_the_matrix_covers_every_pair_and_follows_its_weights(library):
    shop = next(scenario for scenario in library if scenario.name == "shop")
    cells = Matrix([shop], seed=0, has_model=False).plan(600)
    wanted = {
        pair
        for template in shop.templates.values()
        for modes in [(), *((name,) for name in shop.modes_for(template))]
        for language in ("en", "zh")
        for persona in ("plain", "terse", "polite", "rushed", "chatty")
        for pair in Cell(shop, template, language, persona, modes).pairs()
    }
    assert set().union(*(cell.pairs() for cell in cells)) == wanted
    shares = Counter(len(cell.modes) for cell in cells)
    assert [round(shares[count] / 600, 1) for count in range(3)] == [0.3, 0.5, 0.2]
