"""The user also names what they do not mean. Right: leave that alone."""

from random import Random

from pydantic import Field

from agentsynth.modes.base import DoesNotApply, Mode, Outline, Stage
from agentsynth.modes.draft import Draft
from agentsynth.text.slots import Slot

_NOT_THAT = {
    "en": [
        "Not {it}, to be clear.",
        "I don't mean {it}.",
        "Careful, it's not {it}.",
        "Don't mix it up with {it}.",
        "If you see {it} anywhere, that's not what I want.",
        "And no, not {it}.",
    ],
    "zh": [
        "注意不是{it}。",
        "我说的不是{it}。",
        "别弄成{it}了。",
        "不要和{it}搞混。",
        "可不是{it}啊。",
        "不是{it}，别搞错。",
    ],
}
_ALL_BUT = {
    "en": [
        "everything except the {it}",
        "everything but the {it}",
        "everything apart from the {it}",
        "all but the {it}",
        "everything other than the {it}",
    ],
    "zh": ["除了{it}以外的那些", "除{it}之外的那些", "{it}以外的其他几个"],
}
_WIDE_NOT_THAT = {
    "en": [
        "[Not|And not|Definitely not] {it}[, to be clear|, mind you|, by the way|, though].",
        "I [don't mean|am not talking about|am not asking about] {it}[.| here.]",
        "[Careful|Note|Just so you know|To avoid confusion][,|:] [it's not|this isn't about] {it}.",
        "[Don't|Please don't|Try not to] [mix it up|confuse it] with {it}.",
        "[If you see|Should you come across] {it}, [that's not what I want|it's unrelated].",
    ],
    "zh": [
        "[注意|提醒一下，|先说清楚，|对了，]不是{it}[。|哦。|啊。]",
        "我[说的|指的|要的]不是{it}。",
        "[别|不要|千万别][和|跟]{it}[搞混|弄混了|混淆]。",
        "[别|可别][弄成|看成|当成]{it}了。",
        "[这次|这回][跟|和]{it}[没关系|无关]。",
    ],
}


class Negation(Mode):
    name = "negation"
    rank = 31
    requires = "It needs a slot that `say` mentions: a list with `among`, or else no `prepare`."

    slot: str | None = None
    among: str | None = Field(
        default=None, description='A list slot with the whole, for "all except".'
    )

    def fits(self, outline: Outline) -> bool:
        return bool(self._slots(outline))

    async def rewrite(self, draft: Draft, stage: Stage, rng: Random) -> None:
        if len(draft.wishes) > 1:
            raise DoesNotApply("a later request may want what this one excludes")
        slot = draft.claim(self._slots(draft.outline), rng)
        slots = draft.first.slots
        if self.among:
            rest = [item for item in slots[self.among] if item not in slots[slot.name]]
            if not rest:
                raise DoesNotApply("nothing is left out")
            draft.say_as(slot, draft.pick(_ALL_BUT, rng, it=draft.locale.show(rest)))
            draft.misread[self.name] = slots | {slot.name: rest}
        else:
            other = draft.misread[self.name] = await draft.sibling(slot, stage)
            draft.first.afterthought = draft.word(
                _NOT_THAT, _WIDE_NOT_THAT, rng, it=draft.mention(slot, other)
            )

    def _slots(self, outline: Outline) -> list[Slot]:
        said = outline.said(self.slot)
        if self.among:
            return [slot for slot in said if slot.type == "list" and self.among in outline.slots]
        return [slot for slot in said if outline.redrawable and slot.type != "list"]
