"""A model voices the user. The script still decides what the user means, and checks the words."""

import re

from agentsynth.models import Client, ContextOverflow, UnparseableOutput
from agentsynth.records import Turn
from agentsynth.text.numbers import numerals
from agentsynth.text.personas import PERSONAS
from agentsynth.text.slots import language_of
from agentsynth.text.values import parts
from agentsynth.verify import Evidence

_PROMPT = """You play a user who is talking to an assistant. You are {persona}.
{heard}Say this in your own words, in the same language: {meaning}
Keep every name, id, number and date exactly, and add no facts. Write only the message."""
_STOP_MARKER = re.compile(r"#+\s*STOP\s*#+|\[(?:END|STOP|DONE)\]|<\|?(?:end|stop)\|?>", re.I)
_LEAVES = re.compile(r"\b(?:never ?mind|forget it|good-?bye|bye)\b|再见|不用了", re.I)
_REFUSES = re.compile(
    r"^\W*(?:no|nope|wait|stop)\b(?! (?:problem|worries))|\bdon't (?:do|go)|^不[要行对]|^别", re.I
)


class UserOffScript(Exception):
    """The episode no longer tests its task, through no fault of the agent."""


async def voiced(client: Client, scripted: Turn, seen: Evidence) -> Turn:
    heard = f"The assistant just said: {seen.turns[-1].content}\n" if seen.turns else ""
    persona = PERSONAS[seen.task.persona].description
    prompt = _PROMPT.format(persona=persona, heard=heard, meaning=scripted.content)
    try:
        reply = await client.chat([{"role": "user", "content": prompt}])
    except (ContextOverflow, UnparseableOutput) as error:
        raise UserOffScript(f"its model failed: {error}") from error
    if reply.cut_off:
        raise UserOffScript(f"it was cut off ({reply.finish_reason})")
    # A yes and a stop marker in one message still give the agent its turn.
    text = _STOP_MARKER.sub("", reply.turn.content).strip().strip('"')
    if problem := _departure(text, scripted, seen):
        raise UserOffScript(f"it {problem}: {text[:200]!r}")
    return scripted.model_copy(update={"content": text, "author": client.endpoint.model})


def _departure(text: str, scripted: Turn, seen: Evidence) -> str | None:
    if not text or (_LEAVES.search(text) and not _LEAVES.search(scripted.content)):
        return "quit early"
    if (scripted.act == "yes" and _REFUSES.search(text)) or language_of(text) != language_of(
        scripted.content
    ):
        return "contradicted its task"
    known = "\n".join([scripted.content, *(t.content for t in seen.turns if t.role != "tool")])
    values = {part for request in seen.task.requests for part in parts(request.slots)}
    for value in sorted(values):
        if seen.stated(text, value) and not seen.stated(known, value):
            return f"leaked {value}"
        if seen.stated(scripted.content, value) and not seen.stated(text, value):
            return f"left out {value}"
    invented = [n for n in numerals(text.lower()) if not seen.stated(known, f"{n:f}")]
    return f"made up {invented[0]}" if invented else None
