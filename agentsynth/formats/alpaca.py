"""Alpaca and Dolly: an instruction, perhaps an input, and the answer."""

from agentsynth.formats.log import Log, decoded
from agentsynth.formats.messages import read_message, text_of, with_system
from agentsynth.records import Json, Turn


def recognises(record: Json) -> bool:
    keys = record.keys()
    return {"instruction", "output"} <= keys or {"instruction", "context", "response"} <= keys


def read(record: Json) -> list[Log]:
    reply = {"role": "assistant", "content": record.get("output", record.get("response"))}
    turns = with_system(record.get("system"), [*prompt_of(record), read_message(reply)])
    return [Log(turns, record.get("tools"))]


def prompt_of(record: Json) -> list[Turn]:
    messages = []
    for request, reply in decoded(record.get("history")) or ():
        messages += [{"role": "user", "content": request}, {"role": "assistant", "content": reply}]
    asked = (text_of(record.get(key)) for key in ("instruction", "input", "context"))
    messages.append({"role": "user", "content": "\n".join(filter(None, asked))})
    return [read_message(message) for message in messages]
