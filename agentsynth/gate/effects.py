"""What each call of a trajectory did, as far as its record shows."""

import re
from dataclasses import dataclass
from functools import lru_cache

from agentsynth.records import Call, Trajectory, Turn

_READS = frozenset(
    "get list search find lookup look read check query fetch retrieve view show describe count"
    " calculate think inspect grep glob".split()
)
_WRITES = frozenset("create update set add delete remove send cancel book replace in out".split())
_NAME_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


@dataclass(slots=True)
class Effect:
    turn: int
    call: Call
    result: Turn | None = None

    @property
    def succeeded(self) -> bool:
        return self.result is not None and not self.result.error

    @property
    def wrote(self) -> bool:
        """Exact for executed calls. In a log, any call that is not named like a read may write."""
        if self.result is not None and self.result.changes is not None:
            return bool(self.result.changes)
        return self.succeeded and not named_like_a_read(self.call.name)


def effects(trajectory: Trajectory) -> list[Effect]:
    """Every call with its result. Logs reuse and omit ids, so results pair within their turn."""
    found: list[Effect] = []
    waiting: list[Effect] = []
    for index, turn in enumerate(trajectory.turns):
        if turn.role == "assistant":
            waiting = [Effect(index, call) for call in turn.calls]
            found += waiting
        elif turn.role == "tool":
            for effect in waiting:
                if effect.result is None and effect.call.id == turn.call_id:
                    effect.result = turn
                    break
    return found


@lru_cache(maxsize=4096)
def named_like_a_read(tool: str) -> bool:
    parts = {part.lower() for part in _NAME_PART.findall(tool)}
    return not parts.isdisjoint(_READS) and parts.isdisjoint(_WRITES)
