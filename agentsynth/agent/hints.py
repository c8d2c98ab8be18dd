"""Retrying a task with a hint that the recorded conversation does not contain."""

import re

from agentsynth.agent.policies import ModelPolicy
from agentsynth.models import Reply
from agentsynth.records import Step, Task, Trajectory

_MENTIONS = re.compile(
    r"\bhint|\bprivate note|\bgood order\b|\b(?:the|my|your) outline\b|提示", re.I
)


def hint_for(task: Task) -> str:
    """The solution's shape. It holds no value, so that every argument must still be found."""
    outline = "; ".join(map(_described, task.solution))
    return f"Hint, which you must never mention: a good order of work is to {outline}."


def _described(step: Step) -> str:
    if step.kind == "ask":
        return f"ask the user for {' and '.join(step.slots)}"
    if step.kind == "call":
        return f"call {step.tool}" + " (it will give an error)" * step.error
    return "state the details and ask for a yes" if step.kind == "confirm" else "answer the user"


class HintedPolicy(ModelPolicy):
    async def respond(self, task: Task, so_far: Trajectory) -> Reply:
        hint = hint_for(task)
        hinted = so_far.model_copy(update={"system": f"{so_far.system}\n\n{hint}".strip()})
        reply = await self._client.chat(hinted.messages(), so_far.tools)
        # Reasoning can lean on the hint without naming it, so none is kept.
        reply.turn.hint, reply.turn.reasoning = hint, ""
        # Later samples would carry a mention in their context.
        tainted = any(turn.flaw == "mentions_the_hint" for turn in so_far.turns)
        if tainted or _MENTIONS.search(str(reply.turn.message())):
            reply.turn.flaw = "mentions_the_hint"
        return reply
