"""Results of tau-bench and tau2-bench."""

import re
from dataclasses import dataclass

from agentsynth.formats.log import Log, as_reward
from agentsynth.formats.messages import message_list, read_message, with_system
from agentsynth.records import Json, Turn

_STOP_MARKER = re.compile(r"###(STOP|TRANSFER|OUT-OF-SCOPE)###")
_NOT_THE_AGENTS_FAULT = ("infrastructure_error", "unexpected_error", "user_error")


@dataclass(frozen=True, slots=True)
class Simulation:
    """One of the many in a tau2 results file."""

    results: Json
    index: int

    def record(self) -> Json:
        """Its own fields, and what the file says once for all of them."""
        own, info = self.results["simulations"][self.index], self.results.get("info") or {}
        environment, tasks = info.get("environment_info") or {}, self.results.get("tasks") or ()
        task: Json = next((task for task in tasks if task["id"] == own["task_id"]), {})
        return {
            "model": (info.get("agent_info") or {}).get("llm"),
            "domain": environment.get("domain_name"),
            "policy": environment.get("policy"),
            "tool_defs": environment.get("tool_defs"),
            "ticket": task.get("ticket"),
            "reward_info": None,
        } | {key: value for key, value in own.items() if value is not None}


def recognises(record: Json) -> bool:
    return "task_id" in record and ("traj" in record or "reward_info" in record)


def read(record: Json) -> list[Log]:
    return [_tau(record) if "traj" in record else _tau2(record)]


def _tau(record: Json) -> Log:
    info = record.get("info") or {}
    user = (info.get("task") or {}).get("user_id")
    return Log(
        _turns(message_list(record["traj"])),
        record.get("tools"),
        error=str(info.get("error") or ""),  # the harness scores its own crashes as 0
        facts={"user": user} if user else {},
    )


def _tau2(record: Json) -> Log:
    messages = message_list(record.get("messages") or [])
    turns = _turns([message for message in messages if _agent_sees(message)])
    if record.get("ticket") and not any(message["role"] == "user" for message in messages):
        turns.insert(0, Turn(role="user", content=record["ticket"]))
    turns = with_system(record.get("policy"), turns)
    ending = record.get("termination_reason") or ""
    reward = (record["reward_info"] or {}).get("reward")
    tools = record.get("tool_defs")
    if isinstance(tools, dict):
        tools = [
            {"name": name, "description": tool.get("doc"), "parameters": tool.get("params")}
            for name, tool in tools.items()
        ]
    return Log(
        turns,
        tools,
        reward=None if reward is None else as_reward(reward),
        error=ending if ending in _NOT_THE_AGENTS_FAULT else "",
        stop_reason=ending,
    )


def _agent_sees(message: Json) -> bool:
    """Simulated users have tools of their own, such as the settings of their phone."""
    if message["role"] == "user":
        return not message.get("tool_calls")
    return message.get("requestor") != "user"


def _turns(messages: list[Json]) -> list[Turn]:
    turns = []
    for message in messages:
        turn = read_message({"tool_call_id": message.get("id")} | message)
        if turn.role == "assistant" and message.get("errors"):
            turn.flaw = "retry_of_hidden_attempt"  # it answers a complaint that the log omits
        if turn.role != "tool" and turn.role != "system" and _STOP_MARKER.search(turn.content):
            turn.content = _STOP_MARKER.sub("", turn.content).strip()
            if not turn.content and not turn.calls:
                continue
        turns.append(turn)
    return turns
