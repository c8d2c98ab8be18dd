"""The user leaves out something that the task needs. Right: ask for it, and never invent it."""

import re
from random import Random

from agentsynth.modes.base import DoesNotApply, Mode, Outline, Stage
from agentsynth.modes.draft import Draft, placeholder
from agentsynth.modes.steps import guessing
from agentsynth.records import Step, Task
from agentsynth.text.slots import Slot
from agentsynth.text.templates import variables


class MissingInfo(Mode):
    name = "missing_info"
    rank = 20
    requires = "It needs a wording under `say` that leaves out the slot, and has all the others."

    slot: str | None = None

    def fits(self, outline: Outline) -> bool:
        return any(self._slots(outline, language) for language in outline.say)

    async def rewrite(self, draft: Draft, stage: Stage, rng: Random) -> None:
        language = draft.locale.language
        if not (slots := self._slots(draft.outline, language)):
            raise DoesNotApply(f"no phrasing in {language} can do without the slot")
        slot = draft.claim(slots, rng)
        draft.first.phrasing = rng.choice(_phrasings_without(slot, draft.outline, language))
        draft.withheld[slot.name] = False

    def naive(self, task: Task) -> dict[str, list[Step]]:
        return guessing(task)

    def _slots(self, outline: Outline, language: str) -> list[Slot]:
        return [s for s in outline.said(self.slot) if _phrasings_without(s, outline, language)]


def _phrasings_without(slot: Slot, outline: Outline, language: str) -> list[str]:
    """Those written without the slot, and those in which "order {{ order }}" can be "an order"."""
    others = {each.name for each in outline.said()} - {slot.name}
    phrasings = [_unnamed(slot, phrasing, language) for phrasing in outline.say[language]]
    lacking = [each for each in phrasings if slot.name not in variables(each)]
    return [each for each in lacking if others <= variables(each)]


def _unnamed(slot: Slot, phrasing: str, language: str) -> str:
    if slot.type != "id":
        return phrasing
    noun = slot.noun(language)
    named = rf"{re.escape(noun)} ?#?{placeholder(slot)}"
    if language == "zh":  # a clause cannot open with an indefinite noun
        phrasing = re.sub(rf"(?:^|(?<=[，。]))(?:我有|我的)?{named}", f"我有个{noun}", phrasing)
        return re.sub(rf"(?:我的)?{named}", f"一个{noun}", phrasing)
    article = "an" if noun[0] in "aeiou" else "a"
    return re.sub(rf"(?:\b(?:my|the) |(?<=[a-z] )){named}", f"{article} {noun}", phrasing)
