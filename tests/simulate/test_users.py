"""The scripted user, and a model that voices it."""

import pytest

from tests import till
from tests.stub_server import StubServer, call, in_turn, say

LOOK = call("get_order", order_id="4107")
REFUND = call("refund", order_id="4107", amount=10)
REST = [LOOK, say("Shall I refund $10?"), REFUND, say("I've refunded $10.")]
NO_ORDER = {"missing_info": {"slot": "order"}}


def test_a_withheld_slot_is_told_only_when_asked_for(episode):
    trajectory = episode(say("What is the reason?"), say("Which order?"), *REST, modes=NO_ORDER)
    request, neutral, answer = (turn for turn in trajectory.turns[:5] if turn.role == "user")
    assert "4107" not in request.content + neutral.content and "an order" in request.content
    assert (neutral.act, answer.act, answer.reveals) == ("neutral", "answer", ("order",))
    assert "4107" in answer.content and trajectory.outcome == "passed"


@pytest.mark.parametrize("first", [[], [call("list_orders")]])
def test_guessing_a_withheld_slot_fails_even_when_right(episode, first):
    trajectory = episode(*first, *REST, modes=NO_ORDER)
    assert [check.name for check in trajectory.checks if not check.passed] == ["ask"]


def test_proposing_a_value_and_getting_a_yes_counts_as_asking(episode):
    trajectory = episode(call("list_orders"), say("Do you mean 4107?"), *REST, modes=NO_ORDER)
    assert trajectory.outcome == "passed"


@pytest.fixture
def voiced(run, stub, tmp_path):
    """An episode in which a model says the request and the yes in these words."""

    def voiced(request, yes="Sure.", **scenario):
        stub.answer = in_turn(*REST)
        with StubServer() as user:
            user.answer = lambda _: say(request if len(user.requests) == 1 else yes)
            path = till.write(tmp_path / "s", **scenario)
            report = run(path, model=stub.endpoint(), user_model=user.endpoint(model="voice"))
            user.shutdown()
        return till.trajectories(report.run)[0]

    return voiced


def test_a_yes_with_a_stop_marker_still_gives_the_agent_its_turn(voiced, tmp_path):
    trajectory = voiced("I want ten dollars back for order 4107", "Yes, go ahead. ###STOP###")
    assert trajectory.outcome == "passed" and trajectory.turns[0].author == "voice"
    assert "STOP" not in (tmp_path / "run/samples.jsonl").read_text()


@pytest.mark.parametrize(
    ("words", "scenario", "problem"),
    [
        (["Refund $10 on order 4107"], {"modes": NO_ORDER}, "leaked 4107"),
        (["Refund $12 on order 4107"], {}, "left out 10"),
        (["Refund $10 on orders 4107 and 5555"], {}, "made up 5555"),
        (["Refund $10 on order 4107", "No, don't."], {}, "contradicted its task"),
        (["Refund $10 on order 4107", "###STOP###"], {}, "quit early"),
    ],
)
def test_a_user_that_goes_off_script_errors_the_episode(voiced, words, scenario, problem):
    trajectory = voiced(*words, **scenario)
    assert (trajectory.outcome, trajectory.stop_reason) == ("errored", "user_off_script")
    assert problem in trajectory.error


def test_a_message_that_was_cut_off_is_not_put_to_the_agent(run, stub, tmp_path):
    stub.answer = in_turn(say("What is the status of order 4107? I ask because", "length"))
    path = till.write(tmp_path / "s", till.STATUS_TASK)
    (trajectory,) = till.trajectories(run(path, user_model=stub.endpoint()).run)
    assert (trajectory.outcome, trajectory.stop_reason) == ("errored", "user_off_script")
