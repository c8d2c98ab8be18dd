"""Alpaca and Dolly: an instruction, perhaps an input, and the answer."""

from agentsynth.formats.log import Log, decoded
from agentsynth.formats.messages import read_message, text_of
from agentsynth.records import Json


def recognises(record: Json) -> bool:
    keys = record.keys()
    return {"instruction", "output"} <= keys or {"instruction", "context", "response"} <= keys


def read(record: Json) -> list[Log]:
    asked = (text_of(record.get(key)) for key in ("instruction", "input", "context"))
    last = "\n".join(filter(None, asked)), record.get("output", record.get("response"))
    messages = [{"role": "system", "content": record["system"]}] if record.get("system") else []
    for request, reply in [*(decoded(record.get("history")) or ()), last]:
        messages += [{"role": "user", "content": request}, {"role": "assistant", "content": reply}]
    return [Log([read_message(message) for message in messages], record.get("tools"))]
