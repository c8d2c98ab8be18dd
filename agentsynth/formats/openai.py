"""OpenAI chat: training files, preference files, and requests logged with their responses."""

from agentsynth.formats.log import CUT_OFF, Log, as_context, decoded, is_cut_off, stated_facts
from agentsynth.formats.messages import message_list, read_message, with_system
from agentsynth.formats.preference import pair
from agentsynth.records import Json


def recognises(record: Json) -> bool:
    return "messages" in request_of(record)


def request_of(record: Json) -> Json:
    """The part of a record that holds the messages and tools."""
    for key in ("request", "input", "body"):
        if "messages" not in record and isinstance(inner := decoded(record.get(key)), dict):
            return inner
    return record


def read(record: Json) -> list[Log]:
    request = request_of(record)
    turns = [read_message(message) for message in message_list(request["messages"])]
    turns = with_system(request.get("system"), turns)
    log = Log(turns, request.get("tools") or request.get("functions"), facts=stated_facts(request))
    if "preferred_output" in record:
        sides = (message_list(record[key]) for key in ("preferred_output", "non_preferred_output"))
        return pair(log, *([read_message(message) for message in side] for side in sides))
    if "response" in record or "choices" in record:
        _add_response(log, decoded(record.get("response", record)))
        _drop_echo(log)
    return [log]


def _add_response(log: Log, response: object) -> None:
    as_context(log.turns)
    if isinstance(response, str) and response:
        log.turns.append(read_message({"role": "assistant", "content": response}))
    elif isinstance(response, dict) and response.get("choices"):
        choice = response["choices"][0]
        reply = read_message({"role": "assistant"} | choice["message"])
        if is_cut_off(choice):
            reply.flaw = CUT_OFF
        log.turns.append(reply)
        log.facts |= stated_facts(response)
    elif isinstance(response, dict) and "role" in response:
        log.turns.append(read_message(response))
    else:
        log.error = f"the request got no reply: {response!r:.200}"


def _drop_echo(log: Log) -> None:
    """A logger that holds the list of messages writes it with the reply already appended."""
    if len(log.turns) > 1 and not log.error:
        last, reply = log.turns[-2:]
        if last.role == "assistant" and (last.content, last.calls) == (reply.content, reply.calls):
            del log.turns[-2]
