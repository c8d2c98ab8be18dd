"""The unit of training data, and the record of one that was left out."""

from dataclasses import dataclass

from agentsynth.records.trajectories import Trajectory
from agentsynth.records.turns import Turn


@dataclass(frozen=True, slots=True)
class Sample:
    """One assistant turn and everything before it."""

    trajectory: Trajectory
    turn: int

    @property
    def id(self) -> str:
        return f"{self.trajectory.id}:{self.turn}"

    @property
    def target(self) -> Turn:
        return self.trajectory.turns[self.turn]

    @property
    def context(self) -> list[Turn]:
        return self.trajectory.turns[: self.turn]


@dataclass(frozen=True, slots=True)
class Drop:
    id: str
    stage: str
    reason: str  # a short name to count by, such as "repeated_read"
    evidence: str
