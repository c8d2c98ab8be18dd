import json

import pytest

from agentsynth.formats.recognise import read_record
from agentsynth.records import UNPARSED
from tests.formats.logs import TOOLS, WEATHER, calling, chat, outline, said, targets

OSLO = {"city": "Oslo"}
CALL = json.dumps({"name": "weather", "arguments": OSLO})
SYSTEM, ASK, ANSWER = said("system", "Be brief."), said("user", "Rain?"), said("assistant", "No.")
OPENAI = [SYSTEM, ASK, calling(json.dumps(OSLO), ids=["a"]), said("tool", "dry", tool_call_id="a")]
STOCK = (
    "Be brief.\n\n# Tools\n\nYou may call one or more functions, listed in <tools></tools> tags:\n"
    f"<tools>\n{json.dumps(TOOLS[0])}\n</tools>\nUse <tool_call></tool_call>:\n<tool_call>\n"
    '{"name": <name>}\n</tool_call>'
)


def sharegpt(*items):
    return [{"from": speaker, "value": value} for speaker, value in items]


ONE_CONVERSATION = {
    "openai": {"messages": [*OPENAI, ANSWER], "tools": TOOLS},
    "openai with legacy functions": {
        "messages": [
            said("developer", [{"type": "text", "text": "Be brief."}]),
            ASK,
            said("assistant", None, function_call={"name": "weather", "arguments": OSLO}),
            said("function", "dry", name="weather"),
            ANSWER,
        ],
        "functions": [WEATHER],
    },
    "openai as JSON text in capitals": {
        "Messages": json.dumps([m | {"role": m["role"].title()} for m in [*OPENAI, ANSWER]]),
        "TOOLS": json.dumps(TOOLS),
    },
    "openai request and response": {
        "request": {"messages": OPENAI, "tools": TOOLS},
        "response": {"choices": [{"message": ANSWER, "finish_reason": "stop"}]},
    },
    "openai with Hermes tags": {
        "messages": [
            said("system", STOCK),
            ASK,
            said("assistant", f"<tool_call>\n{CALL}\n</tool_call>"),
            said("user", "<tool_response>\ndry\n</tool_response>"),
            ANSWER,
        ]
    },
    "sharegpt": {
        "system": "Be brief.",
        "conversations": sharegpt(
            ("human", "Rain?"), ("function_call", CALL), ("observation", "dry"), ("gpt", "No.")
        ),
        "tools": json.dumps([WEATHER]),
    },
    "ms-swift": {
        "messages": [SYSTEM, ASK, said("tool_call", CALL), said("tool_response", "dry"), ANSWER],
        "tools": json.dumps(TOOLS),
    },
    "anthropic": {
        "system": [{"type": "text", "text": "Be brief."}],
        "messages": [
            ASK,
            said("assistant", [{"type": "tool_use", "id": "a", "name": "weather", "input": OSLO}]),
            said("user", [{"type": "tool_result", "tool_use_id": "a", "content": "dry"}]),
            ANSWER,
        ],
        "tools": [
            {"name": "weather", "description": "Forecast.", "input_schema": {"type": "object"}}
        ],
    },
    "atif": {
        "schema_version": "ATIF-v1.7",
        "agent": {"name": "a", "version": "1", "tool_definitions": TOOLS},
        "steps": [
            {"source": "system", "message": "Be brief."},
            {"source": "user", "message": "Rain?"},
            {
                "source": "agent",
                "message": "",
                "tool_calls": [
                    {"tool_call_id": "a", "function_name": "weather", "arguments": OSLO}
                ],
                "observation": {"results": [{"source_call_id": "a", "content": "dry"}]},
            },
            {"source": "agent", "message": "No."},
        ],
    },
    "tau": {"task_id": 0, "traj": [*OPENAI, ANSWER, said("user", "###STOP###")], "tools": TOOLS},
    "prompt-completion": {"prompt": OPENAI, "completion": [ANSWER], "tools": TOOLS},
    "atropos": {
        "scores": [1.0],
        "messages": [
            [
                said("system", STOCK),
                said("environment", "Rain?"),
                said("agent", f"<tool_call>{CALL}</tool_call>"),
                said("environment", "dry"),
                said("agent", "No."),
            ]
        ],
    },
}


@pytest.mark.parametrize("name", ONE_CONVERSATION)
def test_every_format_gives_the_same_conversation(load, name):
    trajectory = load(ONE_CONVERSATION[name]).only
    assert trajectory.source["format"] == name.split()[0]
    assert (trajectory.system, trajectory.tools) == ("Be brief.", TOOLS)
    assert outline(trajectory) == [
        ("user", "Rain?"),
        ("assistant", "", ("weather", OSLO)),
        ("tool", "dry"),
        ("assistant", "No."),
    ]
    call, result = trajectory.turns[1].calls[0], trajectory.turns[2]
    assert (result.call_id, result.name) == (call.id, "weather")
    assert (result.author, result.changes) == ("imported", None)


@pytest.mark.parametrize("raw", [OSLO, json.dumps(OSLO), json.dumps(json.dumps(OSLO))])
def test_arguments_in_any_encoding(load, raw):
    assert load({"messages": [ASK, calling(raw)]}).only.turns[1].calls[0].arguments == OSLO


@pytest.mark.parametrize(
    ("raw", "kept"), [('{"id": 1', '{"id": 1'), ([1], "[1]"), ({"x": float("nan")}, '{"x":NaN}')]
)
def test_undecodable_arguments_are_kept_as_malformed(load, raw, kept):
    call = load({"messages": [ASK, calling(raw)]}).only.turns[1].calls[0]
    assert call.arguments == {UNPARSED: kept}


def test_text_and_two_tagged_calls_survive_tags_in_their_arguments(load):
    both = [{"text": "a </tool_call> b"}, {"text": "</think><tool_call>"}]
    tags = [json.dumps({"name": "note", "arguments": arguments}) for arguments in both]
    reply = "Noting." + "".join(f"\n<tool_call>{tag}</tool_call>" for tag in tags)
    trajectory = load(chat(answer=reply)).only
    assert outline(trajectory)[1] == ("assistant", "Noting.", *(("note", a) for a in both))


def test_a_broken_tag_stays_in_the_text(load):
    reply = f'<tool_call>{CALL}</tool_call><tool_call>{{"name": </tool_call>'
    assert outline(load(chat(answer=reply)).only)[1] == ("assistant", reply)


def test_a_tag_that_the_server_left_unparsed_is_no_call(load):
    reply = f"<tool_call>{CALL}</tool_call>"
    trajectory = load({"messages": [*OPENAI, said("assistant", reply)]}).only
    assert outline(trajectory)[-1] == ("assistant", reply)


@pytest.mark.parametrize(
    "message",
    [
        said("assistant", "2+2 is 4.</think>It is 4."),
        said("assistant", "<think>\n2+2 is 4.\n</think>\n\nIt is 4."),
        said("assistant", "It is 4.", reasoning="2+2 is 4."),
        said(
            "assistant",
            [{"type": "thinking", "thinking": "2+2 is 4."}, {"type": "text", "text": "It is 4."}],
        ),
    ],
)
def test_reasoning_is_split_from_content(load, message):
    turn = load({"messages": [ASK, message]}).only.turns[1]
    assert (turn.reasoning, turn.content) == ("2+2 is 4.", "It is 4.")


def answers(trajectory):
    """Each result, with the arguments of the call that its id names."""
    calls = {call.id: call.arguments for turn in trajectory.turns for call in turn.calls}
    return [(calls[t.call_id]["n"], t.content) for t in trajectory.turns if t.role == "tool"]


@pytest.mark.parametrize("call_id", ["same", None])
def test_reused_and_missing_ids_pair_within_their_turn(load, call_id):
    one, two, three = (said("tool", text, tool_call_id=call_id) for text in "123")
    first, second = calling({"n": 1}, ids=[call_id]), calling({"n": 2}, {"n": 3}, ids=[call_id] * 2)
    trajectory = load({"messages": [ASK, first, one, second, two, three]}).only
    assert answers(trajectory) == [(1, "1"), (2, "2"), (3, "3")]


def test_results_are_put_in_the_order_of_their_calls(load):
    results = [said("tool", "2", tool_call_id="b"), said("tool", "1", tool_call_id="a")]
    trajectory = load({"messages": [ASK, calling({"n": 1}, {"n": 2}, ids="ab"), *results]}).only
    assert answers(trajectory) == [(1, "1"), (2, "2")]


@pytest.mark.parametrize(
    ("result", "is_error"),
    [
        (said("tool", "Error: no such city"), True),
        (said("tool", "KeyError: 'city'"), True),
        (said("tool", {"error": "no such city"}), True),
        (said("tool", "no such city", is_error=True), True),
        (said("tool", {"error": None, "sky": "dry"}), False),
        (said("tool", "Errors: 0"), False),
        (said("tool", "The log says Error: disk full"), False),
    ],
)
def test_errors_that_are_marked_or_plain(load, result, is_error):
    assert load({"messages": [ASK, calling(OSLO), result]}).only.turns[2].error is is_error


@pytest.mark.parametrize(
    "record",
    [
        {"messages": [ASK, said("assistant", "Bad.", weight=0), ASK, ANSWER]},
        {"messages": [ASK, said("assistant", "Bad.", loss=False), ASK, ANSWER]},
        {"messages": [ASK, said("tool_call", CALL, loss=False), said("tool", "dry"), ANSWER]},
        {"messages": [SYSTEM, said("assistant", "How can I help?"), ASK, ANSWER]},
        {"prompt": [ASK, said("assistant", "Bad."), ASK], "completion": "No."},
        {"messages": [ASK, said("assistant", "Bad."), ASK], "response": "No."},
        {
            "schema_version": "ATIF-v1.8",
            "steps": [
                {"source": "user", "message": "Rain?"},
                {"source": "agent", "message": "Bad.", "is_copied_context": True},
                {"source": "agent", "message": "No."},
            ],
        },
    ],
)
def test_turns_that_the_source_does_not_train_on(load, record):
    trajectory = load(record).only
    assert targets(trajectory) == ["No."]
    assert {turn.flaw for turn in trajectory.turns} == {None, "not_a_target_in_source"}


@pytest.mark.parametrize(
    "response",
    [
        {"choices": [{"message": ANSWER, "finish_reason": "length"}]},
        {"type": "message", "content": "No.", "stop_reason": "max_tokens"},
    ],
)
def test_a_reply_that_was_cut_off_is_no_target(load, response):
    trajectory = load({"request": {"messages": [ASK]}, "response": response}).only
    assert trajectory.turns[-1].flaw == "cut_off_in_source"


def test_anthropic_joins_consecutive_assistant_messages(load):
    uses = [{"type": "tool_use", "id": n, "name": "weather", "input": {"n": n}} for n in "ab"]
    results = [{"type": "tool_result", "tool_use_id": n, "content": n} for n in "ab"]
    messages = [ASK, *(said("assistant", [use]) for use in uses), said("user", results)]
    assert answers(load({"messages": messages}).only) == [("a", "a"), ("b", "b")]


def tau2(*simulations):
    environment = {"domain_name": "telecom", "policy": "Be brief."}
    return {
        "info": {"agent_info": {"llm": "small"}, "environment_info": environment},
        "tasks": [{"id": "7", "ticket": "No signal."}],
        "simulations": [
            {"task_id": "7", "reward_info": {"reward": 1.0}, "start_time": "2026-01-01"} | own
            for own in simulations
        ],
    }


def test_tau2_shows_only_what_the_agent_saw(load):
    own_call = {"id": "u", "name": "reboot", "arguments": {}, "requestor": "user"}
    messages = [
        ASK,
        said("assistant", "Reboot it.", errors=["The first attempt was empty."]),
        said("user", None, tool_calls=[own_call]),
        said("tool", "rebooted", id="u", requestor="user"),
        said("user", "It works. ###STOP###"),
    ]
    trajectory = load(tau2({"messages": messages, "trial": 3})).only
    assert [turn.content for turn in trajectory.turns] == ["Rain?", "Reboot it.", "It works."]
    assert targets(trajectory) == []
    assert (trajectory.system, trajectory.model, trajectory.rollout) == ("Be brief.", "small", 3)
    assert (trajectory.family, trajectory.source["time"]) == ("telecom/7", "2026-01-01")


def test_tau2_without_a_user_starts_from_the_ticket(load):
    messages = [calling(OSLO), said("tool", "dry"), said("assistant", "###STOP###")]
    turns = load(tau2({"messages": messages})).only.turns
    assert [turn.content for turn in turns] == ["No signal.", "", "dry"]


def test_a_bad_simulation_costs_only_itself(load):
    imported = load(tau2({"messages": [said("narrator", "x")]}, {"messages": [ASK, ANSWER]}))
    assert [drop.id for drop in imported.drops] == ["log.jsonl:1.simulations[0]"]
    assert len(imported.trajectories) == 1


@pytest.mark.parametrize(
    "record",
    [
        {"task_id": 1, "reward": 0.0, "info": {"error": "RateLimitError"}, "traj": []},
        tau2({"termination_reason": "infrastructure_error", "reward_info": {"reward": 0.0}}),
        {"request": {"messages": [ASK]}, "response": {"error": {"code": 500}}},
        {"request": {"messages": [ASK]}, "response": {"type": "error"}},
    ],
)
def test_a_sources_own_failure_is_errored(load, record):
    assert load(record).only.outcome == "errored"


@pytest.mark.parametrize(
    "record",
    [
        {"instruction": "Shorten it.", "input": "A long tale.", "output": "A tale."},
        {"instruction": "Shorten it.", "context": "A long tale.", "response": "A tale."},
    ],
)
def test_alpaca_and_dolly(record):
    name, (log,) = read_record(record | {"history": [["Hello", "Hi."]]})
    said = [turn.content for turn in log.turns]
    assert (name, said) == ("alpaca", ["Hello", "Hi.", "Shorten it.\nA long tale.", "A tale."])
