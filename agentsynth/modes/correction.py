"""Asked to confirm, the user changes a value. Right: confirm again, and act on the new one."""

from random import Random

from agentsynth.modes.base import DoesNotApply, Mode, Outline, Stage
from agentsynth.modes.draft import Draft, Wish
from agentsynth.records import Step, Task

_CORRECTIONS = {
    "en": [
        "Wait, I got that wrong. Make it {new}.",
        "Actually no, I meant {new}, not {old}.",
        "Sorry, scratch {old}. It should be {new}.",
        "Hold on, {new} instead, please.",
        "My mistake: {new}, not {old}.",
        "Hmm, no. Let's go with {new}.",
        "Not quite, I mixed things up. It's {new}.",
    ],
    "zh": [
        "等等，我说错了，应该是{new}。",
        "不对，不是{old}，是{new}。",
        "抱歉，改一下，换成{new}。",
        "先别，我记混了，是{new}。",
        "啊不好意思，{old}不对，要{new}。",
        "算了，还是{new}吧。",
        "稍等，弄错了，改成{new}。",
    ],
}
_WIDE_CORRECTIONS = {
    "en": [
        "[Wait|Hold on|Hang on|Oops], [I got that wrong|I misspoke|my bad]. [Make it|It's] {new}.",
        "[Actually no|No, sorry|Not quite], [I meant|it should be|I need] {new}[, not {old}|].",
        "[Scratch|Forget|Never mind] {old}[. It should be|. I really want|, go with] {new}.",
        "[No|Hmm, no|Not yet], [use|let's have|switch to] {new} [instead|rather than {old}].",
        "[My mistake|Typo on my side|I misread it|Correction]: {new}, [not|instead of] {old}.",
        "[I said|I typed|I gave you] {old}, but [I meant|it's really|I was thinking of] {new}.",
    ],
    "zh": [
        "[等等|稍等|慢着|先别|哎呀]，[我说错了|我记混了|弄错了|看岔了]，[应该是|是|改成]{new}。",
        "[不对|不不|错了]，不是{old}，[是|而是|我要的是]{new}。",
        "[抱歉|不好意思|先停一下]，[改一下|更正一下|得改改]，[换成|要|应该是]{new}。",
        "[刚才|前面][说成|打成|写成]{old}了，[其实是|实际是|我想说的是]{new}。",
        "[算了|想了想|先不要]，[还是|改成|换成]{new}吧。",
    ],
}


class Correction(Mode):
    name = "correction"
    rank = 11
    requires = "It needs a slot that `say` mentions and a `confirm` step, and no `prepare`."

    slot: str | None = None

    def fits(self, outline: Outline) -> bool:
        return outline.redrawable and outline.confirms and bool(outline.said(self.slot))

    async def rewrite(self, draft: Draft, stage: Stage, rng: Random) -> None:
        if len(draft.wishes) > 1:
            raise DoesNotApply("the request already has a follow-up")
        slot = draft.claim(draft.outline.said(self.slot), rng)
        meant, mistaken = draft.first.slots, await draft.sibling(slot, stage)
        new, old = draft.mention(slot, meant), draft.mention(slot, mistaken)
        draft.first.slots = draft.misread[self.name] = mistaken
        text = draft.word(_CORRECTIONS, _WIDE_CORRECTIONS, rng, new=new, old=old)
        draft.wishes.append(Wish(meant, text=text, interrupts=True))

    def naive(self, task: Task) -> dict[str, list[Step]]:
        steps = [s for s in task.solution if not (s.kind == "confirm" and s.request)]
        return {"takes the correction for a yes": steps}
