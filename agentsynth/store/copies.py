"""What makes one sample an exact copy of another, for the gate and for exports alike."""

import hashlib
from collections.abc import Iterator

from agentsynth.records import Trajectory, Turn, digest
from agentsynth.store.gatings import CUT_OUTCOMES


def copy_keys(trajectory: Trajectory, context: str = "") -> Iterator[str]:
    """For each turn, a hash of it and all before it. `context` spares computing `context_key`."""
    # A run that failed or errored says nothing about the same turns of one that passed.
    ending = "" if trajectory.outcome in CUT_OUTCOMES else trajectory.outcome
    seen = hashlib.blake2b(f"{context or context_key(trajectory)}{ending}".encode(), digest_size=8)
    for turn in trajectory.turns:
        seen.update(f"\0{deed(turn)}\0{' '.join(turn.reasoning.split())}".encode())
        yield seen.hexdigest()


def context_key(trajectory: Trajectory) -> str:
    return digest([trajectory.system, trajectory.tools])


def deed(turn: Turn) -> str:
    """What a turn says and does, apart from spacing, and the ids and order of its calls."""
    calls = sorted(digest([call.name, call.arguments]) for call in turn.calls)
    return f"{turn.role} {calls} {' '.join(turn.content.split())}"
