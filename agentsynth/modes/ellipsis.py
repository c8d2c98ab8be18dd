"""A follow-up names only what changed. Right: carry everything else over."""

from random import Random

from agentsynth.modes.base import Mode, Outline, Stage
from agentsynth.modes.draft import Draft, Wish
from agentsynth.records import Step, Task
from agentsynth.text.slots import Slot

_FOLLOW_UPS = {
    "en": [
        "Same for {it}, please.",
        "And {it} too?",
        "Now the same for {it}.",
        "Thanks. Can you do {it} as well?",
        "Oh, and {it}, same thing.",
        "Great. Same again for {it}.",
        "One more: {it}.",
        "Could you do the same with {it}?",
    ],
    "zh": [
        "{it}也一样。",
        "还有{it}，同样处理。",
        "好的，{it}也来一下。",
        "谢谢，{it}也照这样办。",
        "对了，还有{it}，一样的。",
        "{it}也麻烦一下。",
        "再来一个：{it}。",
        "那{it}呢？也一样。",
    ],
}


class Ellipsis(Mode):
    name = "ellipsis"
    rank = 10
    requires = "It needs a `slot` that `say` mentions, in a task with no `prepare` or `user` step."

    slot: str | None = None

    def fits(self, outline: Outline) -> bool:
        return outline.redrawable and bool(self._slots(outline))

    async def rewrite(self, draft: Draft, stage: Stage, rng: Random) -> None:
        slot = draft.claim(self._slots(draft.outline), rng)
        other = await draft.sibling(slot, stage)
        text = draft.pick(_FOLLOW_UPS, rng, it=draft.mention(slot, other))
        draft.wishes.append(Wish(other, text=text))

    def naive(self, task: Task) -> dict[str, list[Step]]:
        last = len(task.requests) - 1
        before = [step for step in task.solution if step.request < last]
        return {"answers the follow-up as if nothing had changed": [*before, before[-1]]}

    def _slots(self, outline: Outline) -> list[Slot]:
        return [slot for slot in outline.said(self.slot) if self.slot or slot.type == "id"]
