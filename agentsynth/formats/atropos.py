"""Atropos groups: several scored rollouts of one task in one record."""

from agentsynth.formats.hermes import split_calls
from agentsynth.formats.log import BadRecord, Log, as_reward
from agentsynth.formats.messages import message_list, read_message, role_of
from agentsynth.records import Json, Turn


def recognises(record: Json) -> bool:
    return isinstance(record.get("scores"), list) and isinstance(record.get("messages"), list)


def read(record: Json) -> list[Log]:
    rollouts, scores = record["messages"], record["scores"]
    if len(rollouts) != len(scores):
        raise BadRecord("bad_reward", f"{len(scores)} scores for {len(rollouts)} rollouts")
    return [
        Log(_turns(message_list(messages)), record.get("tools"), reward=as_reward(score))
        for messages, score in zip(rollouts, scores, strict=True)
    ]


def _turns(messages: list[Json]) -> list[Turn]:
    turns: list[Turn] = []
    for message in messages:
        if role_of(message) == "environment":  # both sets the task and answers calls
            called = bool(turns and (turns[-1].calls or split_calls(turns[-1].content)[1]))
            is_result = called and turns[-1].role == "assistant"
            message = message | {"role": "tool" if is_result else "user"}
        turns.append(read_message(message))
    return turns
