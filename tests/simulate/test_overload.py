"""A timeout is charged to the agent, or to the solution, only if it happens again."""

import asyncio
import itertools

import pytest

from agentsynth.sandbox import EpisodeDied, Result, Session
from tests import till
from tests.stub_server import call, say

LOOK = call("get_order", order_id="4107")


@pytest.fixture
def stall(monkeypatch):
    """Gives the nth call of all the result that a busy machine would have led to."""

    def stall(number, dies_at=None):
        real, calls = Session.call, []

        async def call(self, name, arguments):
            calls.append(name)
            if len(calls) == dies_at:
                raise EpisodeDied("its process ended")
            if len(calls) == number:
                return Result(text="Error: timed out after 30 s", error=True)
            return await real(self, name, arguments)

        monkeypatch.setattr(Session, "call", call)

    return stall


def test_a_timeout_that_does_not_recur_is_errored_and_retried(episode, stall):
    stall(2)
    played = episode(LOOK, say("It is shipped."), task=till.STATUS_TASK)
    assert (played.outcome, played.stop_reason) == ("errored", "overloaded")
    assert episode(LOOK, say("It is shipped."), task=till.STATUS_TASK).outcome == "passed"


def test_a_call_that_is_too_slow_stays_the_agents(episode):
    answers = call("wait", seconds=60), say("I don't know.")
    played = episode(*answers, task=till.STATUS_TASK, limits={"call_seconds": 1})
    assert played.outcome == "failed" and played.turns[2].content == "Error: timed out after 1 s"


def test_a_time_limit_that_is_not_met_alone_is_errored(episode, monkeypatch):
    real, numbers = Session.call, itertools.count(1)  # the first call is the solution's

    async def call(self, name, arguments):
        await asyncio.sleep(60 * (next(numbers) == 2))
        return await real(self, name, arguments)

    monkeypatch.setattr(Session, "call", call)
    played = episode(LOOK, task=till.STATUS_TASK, limits={"seconds": 8})
    assert (played.outcome, played.stop_reason) == ("errored", "overloaded")


def test_a_solution_that_timed_out_once_is_not_broken(episode, stall):
    stall(1)
    assert episode(LOOK, say("It is shipped."), task=till.STATUS_TASK).outcome == "passed"


def test_a_second_try_that_dies_leaves_no_verdict(episode, stall):
    stall(2, dies_at=3)
    assert episode(LOOK, say("I don't know."), task=till.STATUS_TASK).outcome == "errored"


@pytest.mark.parametrize(("slow", "outcome"), [({2}, "errored"), ({2, 3}, "failed")])
def test_a_checker_that_timed_out_is_tried_again(episode, monkeypatch, slow, outcome):
    real, numbers = Session.ask, itertools.count(1)  # the first check is the solution's

    async def ask(self, do, **request):
        if do == "check" and next(numbers) in slow:
            return "timed out after 30 s"
        return await real(self, do, **request)

    monkeypatch.setattr(Session, "ask", ask)
    task = till.STATUS_TASK | {"expect": {"checks": [{"command": "true"}]}}
    assert episode(LOOK, say("It is shipped."), task=task).outcome == outcome
