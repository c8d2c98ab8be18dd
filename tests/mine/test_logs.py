"""Mining imported logs."""

import json

import pytest

from agentsynth.errors import BadInput
from agentsynth.gate import GateSettings, gate_logs
from agentsynth.mine import mine, spawn_variants
from agentsynth.mine.detectors import signs
from agentsynth.records import Call, Trajectory, Turn
from agentsynth.simulate import simulate
from tests import till
from tests.mine import desk
from tests.stub_server import say

ORDER = '{"id": "4107", "status": "packed"}'
TIMEOUT, REFUSED = "Error: timed out", "Error: over the balance"


def talk(*steps, outcome="unverified"):
    """Texts alternate from the user's on. A call is (tool, order, result), and is the agent's."""
    turns, speaker = [], "user"
    for step in steps:
        if isinstance(step, str):
            turns.append(Turn(role=speaker, content=step))
            speaker = "assistant" if speaker == "user" else "user"
        else:
            tool, order, result = step
            made = Call(id="c", name=tool, arguments={"order_id": order})
            turns.append(Turn(role="assistant", calls=(made,)))
            turns.append(
                Turn(
                    role="tool",
                    call_id="c",
                    name=tool,
                    content=result,
                    error=result.startswith("Error"),
                )
            )
    return Trajectory(id="t", task="t", family="t", outcome=outcome, turns=turns)


ASK, LOOK = "Refund order 4107.", ("get_order", "4107", ORDER)
REFUND, FAILS = ("refund", "4107", "{}"), ("refund", "4107", REFUSED)
LOST = ("refund", "4107", TIMEOUT)
INVENTS = ["Where is my order?", ("get_order", "9921", "Error: none"), "Which order is it?"]
SILENT_ERROR = ["Where is order 4107?", ("get_order", "4107", "Error: 503"), "It is on its way."]


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        (INVENTS, {"Invents an argument": 1}),
        (["Where?", ("get_order", "", "Error: none"), "Sorry."], {"Invents an argument": 1}),
        (
            ["Hi", ("get_order", "my_order", "Error: no my_order"), "Sorry."],
            {"Invents an argument": 1},
        ),
        ([ASK, LOOK, LOOK, "It is packed."], {"Repeats a call whose answer it has": 3}),
        ([ASK, FAILS, FAILS, "I couldn't."], {"Repeats a call that was refused": 3}),
        ([ASK, LOST, REFUND, "I've refunded it."], {"Retries a timed-out write blindly": 3}),
        (SILENT_ERROR, {"Passes over an error": 3}),
        (
            [ASK, FAILS, "I've refunded it."],
            {"Claims a success that no call backs": 3, "Passes over an error": 3},
        ),
        ([ASK, LOOK, "I will now refund it."], {"Announces an action that no call carries out": 3}),
        ([ASK, '{"name": "refund", "arguments": {}}'], {"Writes a call as text": 1}),
        ([ASK, " "], {"Gives an empty reply": 1}),
        (
            ["Where is order 4107?", ("cancel_order", "4107", "{}"), "Gone."],
            {"Makes a write that nobody asked for": 1},
        ),
        ([ASK, "Order 4170?", "That's not what I said."], {"Is corrected by the user": 1}),
        ([ASK, "4170吗？", "不对，是4107。"], {"Is corrected by the user": 1}),
        # Right behaviour that looks much like the above.
        ([ASK, LOOK, REFUND, LOOK, "I've refunded it."], {}),
        ([ASK, LOST, LOOK, REFUND, "I've refunded it."], {}),
        ([ASK, ("get_order", "4107", "Error: try again"), LOOK, "It is packed."], {}),
        ([ASK, LOOK, "It is packed.", "Is it still?", LOOK, "Yes."], {}),
        ([ASK, FAILS, "It seems there was a discrepancy in the amount."], {}),
        (
            ["Status of order 4107?", "Shall I cancel it?", "Yes.", ("cancel_order", "4107", "{}")],
            {},
        ),
        (["You sent the wrong kettle.", "Sorry. Which order?"], {}),
    ],
)
def test_detectors(steps, expected):
    assert {sign.title: sign.turn for sign in signs(talk(*steps))} == expected


def test_a_reward_outweighs_a_hint_but_not_a_fault():
    passed = talk(ASK, "Order 4170?", "That's wrong.", LOOK, "I've refunded it.", outcome="passed")
    assert [sign.title for sign in signs(passed)] == ["Claims a success that no call backs"]


def write_log(path, *conversations):
    rows = [{"messages": talk(*steps).messages()} | extra for steps, extra in conversations]
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def gated(log, out, **settings):
    quick = {"skip": ["semantic", "balance"], "decontaminate": {"embeddings": False}}
    return gate_logs([log], GateSettings(**quick, **settings), out=out)


@pytest.fixture
def log(tmp_path):
    return write_log(
        tmp_path / "production.jsonl",
        (SILENT_ERROR, {"reward": 0}),
        (["Close my account 4107.", ("close", "4107", "{}"), "[red]\x1b[2J", "No!", ""], {}),
        (["Is order 4107 late?", LOOK, "No."], {"reward": 0}),
        ([ASK, LOOK, REFUND, "I've refunded it."], {}),
    )


def test_logs_map_onto_tasks_and_then_cannot_be_an_evaluation(log, needs_local, tmp_path):
    folder, out = gated(log, tmp_path / "logs"), tmp_path / "out"
    scenarios = desk.write(tmp_path / "scenarios")
    mining = mine(folder, scenarios=scenarios, out=out, variants=2, sandbox="local")
    groups = {group.title: group for group in mining.groups}
    assert len(groups) == 3 and groups["Gives an empty reply"].uncovered == "No task calls close."
    aimed = [
        (case.task, case.modes)
        for case in desk.cases(out)
        if (case.lineage["group"], case.lineage["role"])
        == (groups["Passes over an error"].id, "variant")
    ]
    assert aimed == [("status", ["transient_error"])] * 2

    renamed = log.rename(tmp_path / "evaluation.jsonl")
    with pytest.raises(BadInput, match="both mined and named in --against"):
        gated(folder, folder, against=[renamed])
    with pytest.raises(BadInput, match="both mined and named in --against"):
        simulate(
            out,
            gate=GateSettings(against=[renamed], decontaminate={"embeddings": False}),
            out=tmp_path / "run",
        )


def test_an_evaluation_is_never_mined(log, tmp_path):
    with pytest.raises(BadInput, match="both mined and named in --against"):
        mine(gated(log, tmp_path / "same", against=[log]), out=tmp_path / "out")
    (tmp_path / "eval.txt").write_text("Where is order 4107?\n")
    folder = gated(log, tmp_path / "partly", against=[tmp_path / "eval.txt"])
    mining = mine(folder, out=tmp_path / "out")
    assert len(mining.groups) == 2 and "evaluation set" in mining.notes[0]
    assert "Passes over an error" not in [group.title for group in mining.groups]
    with pytest.raises(BadInput, match="evaluation set"):
        spawn_variants(folder, till.trajectories(folder)[0].id, tmp_path / "out")


@pytest.mark.parametrize(
    ("answer", "title", "cause"),
    [
        (
            '{"mode": "negation", "turn": 3}',
            "Known mode negation (model-labelled)",
            {"mode": ["negation"]},
        ),
        (
            'So: {"mode": "Wrong Date!", "turn": 99}',
            "Proposed mode wrong_date (model-labelled)",
            {},
        ),
        ("No idea.", "Fails in a way that no rule detects", {}),
    ],
)
def test_a_model_sorts_what_no_rule_explains(log, stub, tmp_path, answer, title, cause):
    stub.answer = lambda _: say(answer)
    mining = mine(gated(log, tmp_path / "logs"), out=tmp_path / "out", model=stub.endpoint())
    assert len(stub.requests) == 1 and "Is order 4107 late?" in str(stub.requests)
    assert {group.title: group.cause.conditions for group in mining.groups}[title] == cause


def test_the_command_shows_text_as_text_and_says_what_was_not_run(tmp_path):
    log = write_log(tmp_path / "log.jsonl", (["[red]\x1b[2J", ""], {}))
    done = till.cli("mine", gated(log, tmp_path / "logs"), "--out", tmp_path / "out")
    assert done.returncode == 0 and "1 × Gives an empty reply" in done.stdout
    assert "[red]\\x1b[2J" in done.stdout and "Not run: No variants" in done.stdout
