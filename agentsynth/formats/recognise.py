"""Telling a record's format from its content."""

from collections import defaultdict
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
from agentsynth.formats.log import (
    CUT_OFF,
    BadRecord,
    Log,
    decoded,
    is_cut_off,
    stated_facts,
    stated_reward,
)
from agentsynth.formats.messages import MEDIA, with_system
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
_SYSTEM_KEYS = ("system_prompt", "system prompt", "system_message")


def file_records(file: Path) -> Iterator[tuple[str, Any]]:
    """A file's rows, regrouped where one holds many records or all of them make one."""
    rows = file_rows(file)
    for place, value in rows:
        if isinstance(value, dict) and isinstance(value.get("simulations"), list):
            for index in range(len(value["simulations"])):
                yield f"{place}.simulations[{index}]", tau.Simulation(value, index)
        elif place in ("[0]", ":1") and _is_message(value):
            yield from _conversations([(place, value), *rows])
        else:
            yield place, value


def _is_message(value: Any) -> bool:
    return isinstance(value, dict) and "role" in value and _format_of(value) is None


def _conversations(messages: list[tuple[str, Any]]) -> Iterator[tuple[str, Any]]:
    """A file with a message on each row is one conversation, unless its rows name several."""
    named: dict[str, list[tuple[str, Any]]] = defaultdict(list)
    name = ""
    for place, message in messages:
        if isinstance(message, dict):
            name = stated_facts(message).get("conversation", name)
        named[name].append((place, message))
    if len(named.keys() - {""}) <= 1:
        yield "", [message for _, message in messages]
        return
    for name, rows in named.items():
        record: Json = {"conversation_id": name, "messages": [message for _, message in rows]}
        for facts in (stated_facts(row) for _, row in reversed(rows) if isinstance(row, dict)):
            record |= {key: facts[key] for key in ("split", "user", "time") if key in facts}
        yield f"{rows[0][0]}+", record  # not a line's place: the record is more than that line


def _format_of(record: Json) -> str | None:
    return next((name for name, reader in FORMATS.items() if reader.recognises(record)), None)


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
    name = _format_of(record)
    if name is None:
        raise BadRecord(
            "unknown_format",
            f"no messages, conversations, or prompt and completion among {list(value)!r:.200}",
        )
    logs = FORMATS[name].read(record)
    facts = stated_facts(record)
    # Beside a system message, such a field is a copy of it, its template or its name.
    system = next((record[key] for key in _SYSTEM_KEYS if record.get(key)), None)
    for log in logs:
        if all(turn.role != "system" for turn in log.turns[:1]):
            log.turns = with_system(system, log.turns)
        _refuse_media(record, log)
        untag(log)
        if log.turns and log.turns[-1].role == "assistant" and is_cut_off(record):
            log.turns[-1].flaw = log.turns[-1].flaw or CUT_OFF
        log.facts = facts | log.facts
        if log.reward is None:
            log.reward = stated_reward(record)
    return name, logs


def _refuse_media(record: Json, log: Log) -> None:
    """A lone `image` may be a container's, so it counts only where a message points to it."""
    for key in MEDIA:
        one = key.removesuffix("s")
        if decoded(record.get(key)) or (
            record.get(one) and any(f"<{one}>" in turn.content for turn in log.turns)
        ):
            raise BadRecord("not_text", f"the record has {key} beside its messages")
