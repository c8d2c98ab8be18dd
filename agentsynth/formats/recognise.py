"""Telling a record's format from its content."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, Protocol

from agentsynth.formats import (
    alpaca,
    anthropic,
    atif,
    atropos,
    completions,
    openai,
    sharegpt,
    swift,
    tau,
)
from agentsynth.formats.hermes import untag
from agentsynth.formats.log import BadRecord, Log, stated_facts, stated_reward
from agentsynth.formats.rows import Unreadable, file_rows
from agentsynth.records import Json


class Format(Protocol):
    def recognises(self, record: Json) -> bool: ...

    def read(self, record: Json) -> list[Log]:
        """The record's conversations. Several are rollouts of one task."""


# The first to recognise a record reads it, so dialects come before what they are dialects of.
FORMATS: dict[str, Format] = {
    "atif": atif,
    "tau": tau,
    "atropos": atropos,
    "sharegpt": sharegpt,
    "prompt-completion": completions,
    "anthropic": anthropic,
    "ms-swift": swift,
    "openai": openai,
    "alpaca": alpaca,
}


def file_records(file: Path) -> Iterator[tuple[str, Any]]:
    """A file's rows, regrouped where one holds many records or all of them make one."""
    rows = file_rows(file)
    for place, value in rows:
        if isinstance(value, dict) and isinstance(value.get("simulations"), list):
            for index in range(len(value["simulations"])):
                yield f"{place}.simulations[{index}]", tau.Simulation(value, index)
        elif place in ("[0]", ":1") and isinstance(value, dict) and "role" in value:
            yield "", [value, *(message for _, message in rows)]
        else:
            yield place, value


def read_record(value: Any) -> tuple[str, list[Log]]:
    """The name of a record's format, and its conversations."""
    if isinstance(value, Unreadable):
        raise BadRecord("unreadable", value.why)
    if isinstance(value, tau.Simulation):
        value = value.record()
    elif isinstance(value, list):
        value = {"messages": value}
    if not isinstance(value, dict):
        raise BadRecord("unknown_format", f"expected a JSON object, found {value!r:.80}")
    # Tables give every row every column, so a null says nothing, except that no reply came.
    record = {
        key.strip().lower(): item
        for key, item in value.items()
        if item is not None or key in ("response", "reward_info")
    }
    name = next((name for name, reader in FORMATS.items() if reader.recognises(record)), None)
    if name is None:
        raise BadRecord(
            "unknown_format",
            f"no messages, conversations, or prompt and completion among {list(value)!r:.200}",
        )
    logs = FORMATS[name].read(record)
    facts = stated_facts(record)
    for log in logs:
        untag(log)
        log.facts = facts | log.facts
        if log.reward is None:
            log.reward = stated_reward(record)
    return name, logs
