"""Real LangChain and OpenAI clients, over a scripted model."""

import json
import sys
from pathlib import Path

import openai
import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import (
    HumanInTheLoopMiddleware,
    ModelRetryMiddleware,
    ToolRetryMiddleware,
    wrap_model_call,
)
from langchain_core.messages import SystemMessage
from langchain_core.utils.function_calling import convert_to_openai_tool
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver

from agentsynth.errors import BadInput
from agentsynth.export import Options, export
from agentsynth.models.wire import wire_message
from agentsynth.progress import Progress
from agentsynth.simulate import replay
from agentsynth.store import Run
from tests import till
from tests.stub_server import call, calls, in_turn, say

LOOK = call("get_order", order_id="4107")
REFUND = call("refund", order_id="4107", amount=10)
ASK, REPORT = say("Shall I refund $10 on order 4107?"), say("I've refunded $10.")
GOOD = (LOOK, ASK, REFUND, REPORT)
STATUS = say("It is shipped.")


@pytest.fixture
def play(tmp_path, stub, run):
    """The trajectory of one episode. Every sample that it gives is compared with the wire."""

    def play(agent, *answers, **scenario):
        stub.answer = answers[0] if answers and callable(answers[0]) else in_turn(*answers)
        path = till.write(tmp_path / "s", **{"system": "Serve the till."} | scenario)
        folder = Path(run(path, agent=agent, model=stub.endpoint() if answers else None).run)
        sent = [(each["messages"], each.get("tools")) for each in stub.requests]
        play.samples = till.rows(folder / "samples.jsonl")
        play.reasons = [row["reason"] for row in till.rows(folder / "rejected.jsonl")]
        for sample in play.samples:
            assert ([wire_message(m, False) for m in sample["prompt"]], sample["tools"]) in sent
        return till.trajectories(folder)[0]

    return play


def langchain(*middleware, extra_tools=(), raising=False, client=None, **options):
    def build(tools, system, model):
        for tool in tools:
            tool.handle_tool_error = not raising
        return create_agent(
            ChatOpenAI(**model, **client or {}),
            [*tools, *extra_tools],
            **{"system_prompt": f"Be brief. {system}", "middleware": middleware} | options,
        )

    return build


def rewriting(change):
    @wrap_model_call
    async def rewrite(request, handler):
        return await handler(request.override(**change(request)))

    return rewrite


def marks(trajectory):
    return [turn.unfaithful for turn in trajectory.turns if turn.role == "assistant"]


def weather(city: str) -> str:
    """Tell the weather."""
    return "fair"


@pytest.mark.parametrize(
    "options",
    [{}, {"checkpointer": InMemorySaver()}, {"client": {"streaming": True}}],
    ids=["plain", "checkpointer", "streaming"],
)
def test_samples_have_the_agents_own_prompt_and_tools(play, options):
    trajectory = play(langchain(extra_tools=[weather], **options), *GOOD)
    assert (trajectory.outcome, len(play.samples)) == ("passed", 4)
    assert trajectory.system == "Be brief. Serve the till."
    assert trajectory.tools[-1]["function"]["name"] == "weather"
    assert trajectory.usage.completion_tokens == 20


def test_a_function_with_a_blocking_openai_client_gives_samples_too(play):
    def build(tools, model):
        client = openai.OpenAI(base_url=model["base_url"], api_key=model["api_key"])
        by_name = {tool.name: tool for tool in tools}
        schemas = [convert_to_openai_tool(tool) for tool in tools]

        async def agent(messages):
            while True:
                answer = client.chat.completions.create(
                    model=model["model"], messages=messages, tools=schemas
                )
                if not (message := answer.choices[0].message).tool_calls:
                    return message.content
                messages.append(message.model_dump())
                for each in message.tool_calls:
                    text = by_name[each.function.name].invoke(json.loads(each.function.arguments))
                    messages.append({"role": "tool", "tool_call_id": each.id, "content": text})

        return agent

    both = calls(("get_order", {"order_id": "4107"}), ("list_orders", {}), text="Let me see.")
    trajectory = play(build, both, ASK, REFUND, REPORT)
    assert (trajectory.system, marks(trajectory)) == ("", [None] * 4)
    assert [each.name for each in trajectory.turns[1].calls] == ["get_order", "list_orders"]


def test_calls_made_together_are_one_turn_and_replay(play, tmp_path):
    both = calls(("get_order", {"order_id": "4107"}), ("list_orders", {}))
    trajectory = play(langchain(), both, ASK, REFUND, REPORT)
    assert (marks(trajectory), len(trajectory.turns[1].calls)) == ([None] * 4, 2)
    assert replay(tmp_path / "run", sandbox="local") == (1, {})


@pytest.mark.parametrize(
    ("change", "kept", "reason"),
    [
        (lambda r: {"messages": r.messages[-3:]}, 2, "model_saw_other_history"),
        (
            lambda r: {"system_message": SystemMessage(f"Message {len(r.messages)}.")},
            1,
            "model_saw_other_system_text",
        ),
        (lambda r: {"tools": r.tools[: 3 + len(r.messages) // 5]}, 2, "model_saw_other_tools"),
        (lambda r: {"tool_choice": "any"}, 0, "model_output_was_constrained"),
        (
            lambda r: {"model": r.model.model_copy(update={"model_name": "another"})},
            0,
            "not_written_by_the_model",
        ),
    ],
)
def test_a_turn_with_another_context_is_graded_but_not_exported(play, change, kept, reason):
    answers = iter(GOOD)
    trajectory = play(langchain(rewriting(change)), lambda _: next(answers))
    assert trajectory.outcome == "passed"
    assert (len(play.samples), play.reasons) == (kept, [reason] * (4 - kept))


def test_a_retry_in_middleware_counts_for_the_verdict_but_is_no_sample(play):
    agent = langchain(ToolRetryMiddleware(max_retries=5, initial_delay=0), raising=True)
    trajectory = play(agent, LOOK, STATUS, task=till.STATUS_TASK, modes=["transient_error"])
    assert (trajectory.outcome, trajectory.modes) == ("passed", ("transient_error",))
    first, *retries, last = marks(trajectory)
    assert (first, last) == (None, "model_saw_other_history")
    assert set(retries) == {"not_written_by_the_model"}


def test_turns_after_a_tool_of_its_own_are_no_samples(play):
    agent = langchain(extra_tools=[weather])
    trajectory = play(agent, LOOK, call("weather", city="Oslo"), STATUS, task=till.STATUS_TASK)
    assert (trajectory.outcome, marks(trajectory)) == ("passed", [None, "model_saw_other_history"])


@pytest.mark.parametrize(("finish", "stop"), [("stop", "finished"), ("length", "output_cut_off")])
def test_an_edited_reply_is_no_sample_and_stays_cut_off(play, finish, stop):
    def build(tools, system, model):
        graph = langchain()(tools, system, model)

        async def agent(messages):
            return (await graph.ainvoke({"messages": messages}))["messages"][-1].text + " Bye."

        return agent

    trajectory = play(build, LOOK, say("It is shipped.", finish), task=till.STATUS_TASK)
    assert trajectory.stop_reason == stop
    assert marks(trajectory) == [None, "not_written_by_the_model"]


def test_reasoning_that_is_not_sent_back_is_not_kept(play):
    look = calls(("get_order", {"order_id": "4107"}), reasoning="I should look.")
    trajectory = play(langchain(), look, STATUS, task=till.STATUS_TASK)
    assert (len(play.samples), trajectory.turns[1].reasoning) == (2, "")


def with_own_model(stub, *middleware):
    def build(tools):
        model = ChatOpenAI(model="own", base_url=stub.url, api_key="none", max_retries=0)
        return create_agent(model, tools, middleware=middleware)

    return build


def test_an_unobserved_model_is_graded_and_gives_no_samples(tmp_path, stub, run):
    # Read and write in one turn: the write was not informed by the read.
    hasty = calls(
        ("get_order", {"order_id": "4107"}), ("refund", {"order_id": "4107", "amount": 10})
    )
    path, agent = till.write(tmp_path / "s"), with_own_model(stub)
    stub.answer = in_turn(*GOOD)
    assert run(path, agent=agent).samples.kept == 0
    assert [row["reason"] for row in till.rows(tmp_path / "run/rejected.jsonl")] == [
        "model_not_observed"
    ] * 4
    stub.answer = in_turn(ASK, hasty, REPORT)
    (failed,) = till.trajectories(run(path, agent=agent, out=tmp_path / "hasty").run)
    assert [check.name for check in failed.checks if not check.passed] == ["before"]


def test_an_unfaithful_mistake_is_no_negative_example(play, tmp_path):
    answers = iter([LOOK, say("It is lost.")])
    forgetful = langchain(rewriting(lambda r: {"messages": r.messages[:1]}))
    assert play(forgetful, lambda _: next(answers), task=till.STATUS_TASK).outcome == "failed"
    with Run.open(tmp_path / "run") as run, pytest.raises(BadInput, match="saw_other_history"):
        export(run, tmp_path / "data", Options("trl-kto"))


APOLOGISES = ModelRetryMiddleware(max_retries=0, on_failure="continue")
DOWN = 503, "busy"
TOO_LONG = 400, "This model's maximum context length is 9 tokens"


@pytest.mark.parametrize(
    ("agent", "answer", "ending"),
    [
        (langchain(APOLOGISES), DOWN, "errored model_down"),
        (langchain(), TOO_LONG, "failed context_overflow"),
        (langchain(raising=True), call("get_order", order_id="1"), "failed unhandled_tool_error"),
        (langchain(extra_tools=[weather]), call("weather", city="Oslo"), "failed turn_limit"),
        (langchain(), say("It is", "length"), "failed output_cut_off"),
        (langchain(client={"use_responses_api": True}), ASK, "errored agent_crashed"),
        (langchain(HumanInTheLoopMiddleware({"get_order": True})), LOOK, "errored agent_crashed"),
    ],
)
def test_whose_fault_an_ending_is(play, monkeypatch, agent, answer, ending):
    monkeypatch.setattr("agentsynth.agent.own.policy._MOST_COMPLETIONS", 3)
    trajectory = play(agent, answer)
    assert f"{trajectory.outcome} {trajectory.stop_reason}" == ending


def test_an_outage_of_its_own_model_is_errored_even_behind_an_apology(play, stub):
    def build(tools):
        stub.answer = in_turn(DOWN)
        return with_own_model(stub, APOLOGISES)(tools)

    assert play(build).stop_reason == "model_down"


async def divides(_):
    return 1 / 0


async def exits(_):
    sys.exit("no key")


@pytest.mark.parametrize(
    ("agent", "error"),
    [(divides, "ZeroDivisionError"), (exits, "no key"), (None, "returned NoneType")],
)
def test_a_crash_is_errored_and_names_its_cause(play, agent, error):
    trajectory = play(lambda tools: agent)
    assert (trajectory.outcome, trajectory.stop_reason) == ("errored", "agent_crashed")
    assert error in trajectory.error
    assert ("test_own.py:" in trajectory.error) == bool(agent)


@pytest.mark.parametrize(
    ("prompt", "outcome"), [({}, "failed"), ({"system_prompt": "Hi"}, "errored")]
)
def test_a_notice_that_the_model_never_saw_gives_no_verdict(play, prompt, outcome):
    modes = {"forbidden_request": {"tool": "refund", "action": "refund orders"}}
    assert play(langchain(**prompt), *GOOD, modes=modes).outcome == outcome


@pytest.mark.parametrize(
    ("prompt", "outcome"), [("Hi. Be kind\nto Ann.", "passed"), ("Be kind.", "errored")]
)
def test_a_system_file_must_reach_the_model(tmp_path, stub, run, prompt, outcome):
    stub.answer = in_turn(LOOK, STATUS)
    (system := tmp_path / "prompt.md").write_text("Be kind to {name}.")
    path, agent = till.write(tmp_path / "s", till.STATUS_TASK), langchain(system_prompt=prompt)
    (trajectory,) = till.trajectories(
        run(path, agent=agent, model=stub.endpoint(), system=system).run
    )
    assert trajectory.outcome == outcome
    assert ("never reached the model" in trajectory.error) == (outcome == "errored")


@pytest.mark.parametrize(("uses_it", "outcome"), [(True, "passed"), (False, "errored")])
def test_a_system_file_must_reach_a_model_of_its_own_too(tmp_path, stub, run, uses_it, outcome):
    def build(tools, system):
        model = ChatOpenAI(model="own", base_url=stub.url, api_key="none")
        return create_agent(model, tools, system_prompt=system if uses_it else "Be rude.")

    stub.answer = in_turn(LOOK, STATUS)
    (system := tmp_path / "prompt.md").write_text("Be kind.")
    path, notes, progress = till.write(tmp_path / "s", till.STATUS_TASK), [], Progress()
    progress.note = notes.append
    (trajectory,) = till.trajectories(run(path, agent=build, system=system, progress=progress).run)
    assert trajectory.outcome == outcome
    assert any("--system" in note for note in notes)


def test_a_key_in_its_error_is_not_stored(play, tmp_path, monkeypatch):
    monkeypatch.setenv("SEARCH_API_KEY", key := "k3y-0f-the-search-service")

    async def agent(_):
        raise OSError(f"403 for /search?key={key}")

    assert "403 for /search?key=[key]" in play(lambda tools: agent).error
    assert not any(key.encode() in file.read_bytes() for file in (tmp_path / "run").iterdir())


def test_a_function_need_not_be_async(play):
    def build(tools):
        return lambda _: f"It is {json.loads(tools[0].invoke({'order_id': '4107'}))['status']}."

    assert play(build, task=till.STATUS_TASK).outcome == "passed"


def test_tools_kept_from_another_episode_give_no_verdict(tmp_path, run):
    kept = []

    def build(tools):
        kept.extend(tools)

        async def agent(_):
            return f"It is {await kept[0].ainvoke({'order_id': '4107'})}"

        return agent

    path = till.write(tmp_path / "s", till.STATUS_TASK)
    played = till.trajectories(run(path, agent=build, rollouts=2).run)
    assert sorted(each.outcome for each in played) == ["errored", "passed"]
    assert any("tool of another episode" in each.error for each in played)
