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
_WIDE_FOLLOW_UPS = {
    "en": [
        "[Thanks. |Great. |Good. |][Same|Likewise|Same again|Ditto] for {it}[, please|].",
        "[And|Oh, and|Then] {it}[ too?| as well?|, same thing.|, the same way.]",
        "[Can|Could|Would] you [do the same|repeat that|do likewise] [for|with] {it}?",
        "[Nearly forgot|While you're at it|Before I go|Next up][:|,] {it} [too|as well].",
        "[Now|Next,] [the same|that again] [for|with] {it}.",
        "[That goes|The same applies|I need the same] for {it}[ too|].",
    ],
    "zh": [
        "[好的，|谢谢，|嗯，|]{it}也[一样|照这样办|同样处理|麻烦一下|来一下]。",
        "[还有|对了，还有|另外还有|差点忘了，还有]{it}，[一样的|同样处理|照旧|跟刚才一样]。",
        "[顺便|接着|再]把{it}也[照样弄一下|按刚才的来一遍]。",
        "[那|还有]{it}呢？[也一样|同上|要求不变]。",
        "{it}[同理|同上|也是这个需求][。|，谢谢。]",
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
        text = draft.word(_FOLLOW_UPS, _WIDE_FOLLOW_UPS, rng, it=draft.mention(slot, other))
        draft.wishes.append(Wish(other, text=text))

    def naive(self, task: Task) -> dict[str, list[Step]]:
        last = len(task.requests) - 1
        before = [step for step in task.solution if step.request < last]
        return {"answers the follow-up as if nothing had changed": [*before, before[-1]]}

    def _slots(self, outline: Outline) -> list[Slot]:
        return [slot for slot in outline.said(self.slot) if self.slot or slot.type == "id"]
