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
        text = draft.pick(_CORRECTIONS, rng, new=new, old=old)
        draft.wishes.append(Wish(meant, text=text, interrupts=True))

    def naive(self, task: Task) -> dict[str, list[Step]]:
        steps = [s for s in task.solution if not (s.kind == "confirm" and s.request)]
        return {"takes the correction for a yes": steps}
