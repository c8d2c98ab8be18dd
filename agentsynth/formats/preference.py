"""Rows that judge one reply, or prefer one reply to another."""

from dataclasses import replace

from agentsynth.formats.log import Log, as_context
from agentsynth.records import Turn


def completed(prompt: Log, completion: list[Turn], reward: float | None = None) -> Log:
    """The prompt as context, then the completion, which is all that a reward would be about."""
    context = as_context([turn.model_copy() for turn in prompt.turns])
    return replace(prompt, turns=context + completion, reward=reward)


def pair(prompt: Log, chosen: list[Turn], rejected: list[Turn]) -> list[Log]:
    """Two rollouts of one task. Turns that both sides repeat belong to the prompt."""
    shared = 0
    while shared < min(len(chosen), len(rejected)) - 1 and chosen[shared] == rejected[shared]:
        shared += 1
    prompt = replace(prompt, turns=prompt.turns + chosen[:shared])
    return [completed(prompt, chosen[shared:], 1.0), completed(prompt, rejected[shared:], 0.0)]
