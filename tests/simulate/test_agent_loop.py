"""What models and their servers really do wrong."""

import json
import time
from unittest.mock import Mock

import pytest
from langsmith import tracing_context

from tests import till
from tests.stub_server import call, calls, in_turn, say

LOOK = call("get_order", order_id="4107")
ANSWER = say("It has shipped.")


@pytest.fixture
def status(episode):
    return lambda *answers, **scenario: episode(*answers, task=till.STATUS_TASK, **scenario)


@pytest.mark.parametrize(
    "malformed",
    [
        calls(("get_order", '{"order_id": 1')),
        calls(("get_order", '{"order_id": "' + "x" * 2_000_000)),
        calls(("get_order", {"order": "4107"})),
        calls(("get_order", {"order_id": 4107})),
        calls(("get_oder", {"order_id": "4107"})),
        say('<tool_call>{"name": "get_order", "arguments": {"order_id": 4</tool_call>'),
        say('{"name": "get_order", "arguments": {"order_id": "4107"}}'),
    ],
)
def test_a_malformed_call_gets_an_error_and_is_never_a_target(status, stub, tmp_path, malformed):
    trajectory = status(malformed, LOOK, ANSWER)
    assert trajectory.outcome == "passed"
    assert trajectory.turns[2].author == "harness" and "Error" in trajectory.turns[2].content
    samples = till.rows(tmp_path / "run/samples.jsonl")
    assert [sample["id"].split(":")[1] for sample in samples] == ["3", "5"]
    assert len(json.dumps(stub.requests[-1])) < 10_000
    for message in stub.requests[-1]["messages"]:
        for each in message.get("tool_calls", ()):
            assert json.loads(each["function"]["arguments"])


def test_reasoning_is_kept_apart_and_sent_back(status, stub, tmp_path):
    look = calls(("get_order", {"order_id": "4107"}), reasoning="I should look.")
    status(look, say("The result says so.</think>It has shipped."))
    last = till.rows(tmp_path / "run/samples.jsonl")[-1]
    assert last["completion"] == [
        {
            "role": "assistant",
            "content": "It has shipped.",
            "reasoning_content": "The result says so.",
        }
    ]
    assert stub.requests[1]["messages"][1]["reasoning"] == "I should look."


def test_text_that_utf8_cannot_hold_does_not_break_the_run(status, tmp_path):
    assert status(LOOK, say("It has shipped \ud83d.")).outcome == "passed"
    (tmp_path / "run/samples.jsonl").read_bytes().decode("utf-8")


OVERFLOW = 400, {"error": {"message": "This model's maximum context length is 4096 tokens."}}


@pytest.mark.parametrize(
    ("answer", "limits", "reason"),
    [
        (LOOK, {"turns": 3}, "turn_limit"),
        (LOOK, {"tokens": 12}, "token_limit"),
        (call("wait", seconds=6), {"seconds": 8}, "time_limit"),
        (OVERFLOW, {}, "context_overflow"),
        ((500, "output does not match the expected format"), {}, "unparseable_output"),
        (say(""), {}, "empty_reply"),
        (say("It has shipped and", "length"), {}, "output_cut_off"),
        (say("It has shipped and", "model_length"), {}, "output_cut_off"),
        (call("crash"), {}, "crashed"),
    ],
)
def test_what_the_agent_causes_is_a_failure(status, answer, limits, reason):
    trajectory = status(LOOK, answer, limits=limits)
    assert (trajectory.outcome, trajectory.stop_reason) == ("failed", reason)
    assert {turn.author for turn in trajectory.turns if turn.role == "assistant"} == {"stub"}


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        ((503, "busy"), "model_down"),
        ((200, "<html>"), "model_down"),
        ((401, "bad key"), "model_refused"),
        (say("It has shipped, and", "content_filter"), "model_refused"),
        (say(None, "content_filter"), "model_refused"),
        (say("It has shipped, and", "insufficient_system_resource"), "model_down"),
    ],
)
def test_what_the_server_causes_is_an_error(status, answer, reason):
    trajectory = status(LOOK, answer)
    assert (trajectory.outcome, trajectory.stop_reason) == ("errored", reason)


@pytest.mark.parametrize(
    "detail",
    [
        "However, you requested 4300 tokens (204 in the messages, 4096 in the completion).",
        "However, you requested 4096 output tokens and your prompt contains 204 input tokens.",
        "'max_tokens' or 'max_completion_tokens' is too large: 4096.",
    ],
)
def test_room_that_was_only_asked_for_is_no_overflow(run, stub, tmp_path, detail):
    refusal = 400, f"This model's maximum context length is 4096 tokens. {detail}"
    stub.answer = lambda body: refusal if "max_tokens" in body else in_turn(LOOK, ANSWER)(body)
    path = till.write(tmp_path / "s", till.STATUS_TASK)
    assert run(path, model=stub.endpoint()).episodes.passed == 1
    stub.answer = in_turn(refusal)
    (trajectory,) = till.trajectories(run(path, model=stub.endpoint(), out=tmp_path / "full").run)
    assert trajectory.stop_reason == "context_overflow"


def test_a_slow_server_is_not_the_agents_failure(run, stub, tmp_path):
    stub.answer = lambda _: time.sleep(2) or LOOK
    path = till.write(tmp_path / "s", till.STATUS_TASK, limits={"seconds": 1})
    (trajectory,) = till.trajectories(run(path, model=stub.endpoint()).run)
    assert (trajectory.outcome, trajectory.stop_reason) == ("errored", "time_limit")


def test_only_the_errored_rollout_is_run_again(run, stub, tmp_path):
    path, healthy = till.write(tmp_path / "s", till.STATUS_TASK), in_turn(LOOK, ANSWER)
    stub.answer = lambda body: (500, "oops") if len(stub.requests) == 3 else healthy(body)
    first = run(path, model=stub.endpoint(), rollouts=4, concurrency=1)
    assert (first.episodes.passed, first.episodes.errored, first.pass_hat_k["3"]) == (3, 1, 1)
    before = len(stub.requests)
    second = run(path, model=stub.endpoint())
    assert (second.episodes.passed, second.episodes.total) == (4, 4)
    assert len(stub.requests) - before == 2
    assert [each.attempt for each in till.trajectories(second.run)] == [0, 1, 0, 0]


def test_a_dead_server_stops_the_run_with_its_address(tmp_path, stub, needs_local):
    stub.answer = lambda _: (404, {"error": "no model named nope"})
    path = till.write(tmp_path / "s", till.varied(till.REFUND_TASK))
    options = ["--model=nope", f"--base-url={stub.url}", "--sandbox=local", "--concurrency=2"]
    done = till.cli("simulate", path, *options, "--rollouts=50", "--fixed", f"--out={tmp_path}/run")
    assert done.returncode == 3 and stub.url in done.stderr and "Traceback" not in done.stderr
    assert len(stub.requests) < 25


def test_tasks_and_solutions_are_not_traced(status):
    with tracing_context(enabled=True, client=(client := Mock())):
        assert status(LOOK, ANSWER).outcome == "passed"
    assert client.mock_calls == []
