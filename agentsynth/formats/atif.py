"""ATIF, Harbor's Agent Trajectory Interchange Format."""

from agentsynth.formats.log import NOT_A_TARGET, Log, stated_facts
from agentsynth.formats.messages import message_list, read_message, result_text
from agentsynth.records import Json, Turn


def recognises(record: Json) -> bool:
    return str(record.get("schema_version")).startswith("ATIF")


def read(record: Json) -> list[Log]:
    agent, steps = record.get("agent") or {}, message_list(record["steps"])
    facts = stated_facts(agent)
    if steps and steps[0].get("timestamp"):
        facts["time"] = str(steps[0]["timestamp"])
    turns = [turn for step in steps for turn in _turns(step)]
    return [Log(turns, agent.get("tool_definitions"), facts=facts)]


def _turns(step: Json) -> list[Turn]:
    calls = [
        {"id": call.get("tool_call_id"), "name": call["function_name"], "args": call["arguments"]}
        for call in step.get("tool_calls") or ()
    ]
    turn = read_message(
        {
            "role": step["source"],
            "content": step.get("message"),
            "reasoning_content": step.get("reasoning_content"),
            "tool_calls": calls,
        }
    )
    if turn.role == "assistant":
        turn.author = step.get("model_name") or ""
        # A step that made no model call was written by the agent's own code.
        if step.get("is_copied_context") or step.get("llm_call_count") == 0:
            turn.flaw = NOT_A_TARGET
    # Without calls, an observation is the environment speaking, as to an agent at a terminal.
    observed = [
        Turn(
            role="tool" if calls else "user",
            content=result_text(result.get("content")),
            call_id=(result.get("source_call_id") or "") if calls else "",
        )
        for result in (step.get("observation") or {}).get("results") or ()
    ]
    return [turn, *observed]
