"""A mode described in words: a model rewords the request, and the solution stays the same."""

import json
import re
from random import Random

from pydantic import Field

from agentsynth.modes.base import DoesNotApply, Mode, Stage
from agentsynth.records import Task
from agentsynth.text.markup import decode_arguments
from agentsynth.text.numbers import numerals
from agentsynth.text.slots import language_of
from agentsynth.text.values import states

_REWRITE = """Rewrite a user's message to an assistant, in this way: {how}
Keep its language, what it asks for, and every name, id, number and date. Add no facts.
Answer with the new message alone.

Message: {message}"""
_READ_BACK = """Read these values from the message: {names}.
Answer with one JSON object that has those keys. Copy each value as written; use null if absent.

Message: {message}"""


class Described(Mode):
    """Named by its key in the scenario file, so it is not among the built-in modes."""

    rank = 90
    needs_model = True

    rewrite_as: str = Field(description="How the user's first message should be changed.")

    async def disturb(self, task: Task, stage: Stage, rng: Random) -> None:
        request = task.requests[0]
        text = await stage.ask_model(_REWRITE.format(how=self.rewrite_as, message=request.text))
        text = text.strip().strip('"')
        if text == request.text or not text or language_of(text) != language_of(request.text):
            raise DoesNotApply("the rewrite is empty, unchanged or in another language")
        if set(numerals(text.lower())) - set(numerals(request.text.lower())):
            raise DoesNotApply("the rewrite adds a number")
        told = {name: value for name, value in request.slots.items() if states(text, value)}
        before = {
            name: value for name, value in request.slots.items() if states(request.text, value)
        }
        if told != before:
            raise DoesNotApply("the rewrite drops or adds a value")
        # The same values may still have changed roles, which only a reader can tell.
        said = {slot.name: slot for slot in stage.outline.said() if slot.name in told}
        if said:
            names = json.dumps({name: slot.label("en") for name, slot in said.items()})
            answer = await stage.ask_model(_READ_BACK.format(names=names, message=text))
            found = re.search(r"\{.*\}", answer, re.DOTALL)
            read = (decode_arguments(found[0]) if found else None) or {}
            if not all(states(str(read.get(name)), told[name]) for name in said):
                raise DoesNotApply("the slots do not read back from the rewrite")
        request.text = text
