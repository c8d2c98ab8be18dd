"""Hashes by which the same turn is known in another rollout or another run."""

import hashlib
import json
from collections.abc import Iterator

from agentsynth.formats import openings
from agentsynth.records import Call, Trajectory, Turn, digest
from agentsynth.text.words import words


def situations(trajectory: Trajectory) -> Iterator[str]:
    """For each turn, a hash of all that came before it. Call ids are random, and left out."""
    seen = hashlib.blake2b(digest([trajectory.system, trajectory.tools]).encode(), digest_size=16)
    for turn in trajectory.turns:
        yield seen.hexdigest()
        seen.update(action(turn).encode() + json.dumps(turn.reasoning).encode())


def action(turn: Turn) -> str:
    """What a turn says and does. Two turns that only think differently are the same."""
    return digest([turn.role, turn.content.strip(), sorted(call_keys(turn))])


def call_keys(turn: Turn) -> set[str]:
    return set(map(call_key, turn.calls))


def call_key(call: Call) -> str:
    return digest([call.name, call.arguments])


def opening(trajectory: Trajectory) -> str:
    """The words of the first request."""
    request = openings.opening(trajectory.system, trajectory.turns)
    return digest(words(request) or trajectory.id)
