"""What every format is read into, and the facts that records state beside their messages."""

import math
from dataclasses import dataclass, field
from typing import Any

from pydantic_core import from_json

from agentsynth.records import Json, Turn

NOT_A_TARGET = "not_a_target_in_source"
CUT_OFF = "cut_off_in_source"
# After any other ending, such as a limit or a crash, the log may lack the turn that was at fault.
ORDINARY_ENDINGS = ("", "user_stop", "agent_stop", "end_turn", "tool_use")

_NESTED = ("metadata", "meta", "extra", "extra_info", "info")
_VERDICTS = ("success", "passed", "resolved", "label", "kto_tag")


class BadRecord(Exception):
    """One record cannot be used. The rest of its file can."""

    def __init__(self, reason: str, evidence: str) -> None:
        super().__init__(evidence)
        self.reason = reason


@dataclass(slots=True)
class Log:
    """One conversation. Its calls and results are not yet paired."""

    turns: list[Turn]
    tools: Any = None  # in any of the spellings that `read_tools` knows
    reward: float | None = None
    error: str = ""  # a failure of the source's own infrastructure
    stop_reason: str = ""
    facts: Json = field(default_factory=dict)  # see `stated_facts`


_FACTS = {
    "task": ("task_id", "instance_id", "problem_id"),
    "family": ("family",),
    "split": ("split",),
    "trial": ("trial", "rollout"),
    "model": ("model", "model_name"),
    "domain": ("domain", "env"),
    "conversation": ("conversation_id", "session_id", "thread_id", "trajectory"),
    "user": ("user_id", "user"),
    "time": ("timestamp", "created_at", "created", "start_time", "time"),
}
_FACT_OF_KEY = {key: fact for fact, keys in _FACTS.items() for key in keys}


def stated_facts(record: Json) -> Json:
    """Task, trial, model, user, time and the like, from a record or its metadata."""
    facts: Json = {}
    for fields in _levels(record):
        for key, value in fields.items():
            if (
                key in _FACT_OF_KEY
                and value not in (None, "")
                and not isinstance(value, dict | list)
            ):
                facts.setdefault(_FACT_OF_KEY[key], str(value))
    return facts


def stated_reward(record: Json) -> float | None:
    for fields in _levels(record):
        for key in ("reward", "score"):
            if fields.get(key) is not None:
                return as_reward(fields[key])
        for key in _VERDICTS:
            verdict = str(fields.get(key)).lower()
            if verdict in ("true", "false", "1", "0"):
                return float(verdict in ("true", "1"))
    return None


def as_reward(value: Any) -> float:
    try:
        reward = float(value)
    except (TypeError, ValueError):
        reward = math.nan
    if not math.isfinite(reward):
        raise BadRecord("bad_reward", f"the reward is not a number: {value!r:.80}")
    return reward


def _levels(record: Json) -> list[Json]:
    nested = (decoded(record[key]) for key in _NESTED if key in record)
    return [record, *(fields for fields in nested if isinstance(fields, dict))]


def decoded(value: Any) -> Any:
    """The list or object in JSON text, which is how tables keep nested values; else the value."""
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        try:
            return from_json(value)
        except ValueError:
            pass
    return value


def as_context(turns: list[Turn]) -> list[Turn]:
    """Mark turns as a prompt's, which their source does not train on."""
    for turn in turns:
        if turn.role == "assistant":
            turn.flaw = NOT_A_TARGET
    return turns
