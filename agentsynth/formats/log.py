"""What every format is read into, and the facts that records state beside their messages."""

import math
from dataclasses import dataclass, field
from typing import Any

from pydantic_core import from_json

from agentsynth.records import Json, Turn

NOT_A_TARGET = "not_a_target_in_source"
CUT_OFF = "cut_off_in_source"
EDITED = "edited_tokens"  # the field in which `edit` counts its changes to a row
HUMAN, SEMI_SYNTHETIC, SYNTHETIC = ORIGINS = ("human", "semi-synthetic", "synthetic")
# After any other ending, such as a limit or a crash, the log may lack the turn that was at fault.
ORDINARY_ENDINGS = ("", "finished", "user_stop", "agent_stop", "end_turn", "tool_use")

_CUT_SHORT = ("length", "max_tokens", "content_filter")
_NESTED = ("metadata", "meta", "extra", "extra_info", "info")
_VERDICTS = "success is_success is_correct passed resolved label kto_tag outcome".split()
# Not "passed": an outcome, as in our own exports, can mark a failure but is no proof of success.
_PASSED = ("true", "1", "1.0")
_FAILED = ("false", "0", "0.0", "no", "fail", "failed", "failure")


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
    "outcome": ("outcome",),
    "trial": ("trial", "rollout"),
    "model": ("model", "model_name"),
    "domain": ("domain", "env"),
    "conversation": ("conversation_id", "session_id", "thread_id", "trajectory"),
    "user": ("user_id", "user"),
    "time": ("timestamp", "created_at", "created", "start_time", "time"),
    "origin": ("origin",),
    "executed": ("executed", "tool_results"),  # of our own samples and exports
    "edited": (EDITED,),
}
_HELD_OUT = "held_out heldout holdout test validation valid val dev eval evaluation".split()
_FACT_OF_KEY = {key: fact for fact, keys in _FACTS.items() for key in keys}


def stated_facts(record: Json) -> Json:
    """Task, trial, model, user, time and the like, from a record or its metadata."""
    facts: Json = {}
    for key, value in _plain_fields(record).items():
        if key in _FACT_OF_KEY:
            # A table with gaps turns trial 2 into 2.0.
            is_whole = isinstance(value, float) and value.is_integer()
            facts.setdefault(_FACT_OF_KEY[key], str(int(value) if is_whole else value))
    return facts


def is_held_out(facts: Json) -> bool:
    return facts.get("split", "").strip().lower().replace("-", "_") in _HELD_OUT


def is_cut_off(record: Json) -> bool:
    """Does a record, a response or a message say that its reply was stopped short?"""
    fields = _plain_fields(record)
    return any(fields.get(key) in _CUT_SHORT for key in ("finish_reason", "stop_reason"))


def stated_reward(record: Json) -> float | None:
    """Where verdicts disagree, as `success` and `resolved` may, the record failed."""
    fields = _plain_fields(record)
    for key in ("reward", "score"):
        if key in fields:
            return as_reward(fields[key])
    stated = {key: str(fields[key]).strip().lower() for key in _VERDICTS if key in fields}
    # A label may as well be the answer to a question of yes or no.
    if any(word in _FAILED and (key, word) != ("label", "no") for key, word in stated.items()):
        return 0.0
    return 1.0 if any(word in _PASSED for word in stated.values()) else None


def as_reward(value: Any) -> float:
    try:
        reward = float(value)
    except (TypeError, ValueError):
        reward = math.nan
    if not math.isfinite(reward):
        raise BadRecord("bad_reward", f"the reward is not a number: {value!r:.80}")
    return reward


def _plain_fields(record: Json) -> Json:
    """The fields of a record and then of its metadata, in lower case, without empty ones."""
    found: Json = {}
    for fields in (record, *(decoded(record[key]) for key in _NESTED if key in record)):
        for key, value in fields.items() if isinstance(fields, dict) else ():
            if value not in (None, "") and (key == "reward" or not isinstance(value, dict | list)):
                found.setdefault(key.lower(), value)
    return found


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
