"""The plain data that every other package passes around. Imports nothing of ours."""

from agentsynth.records.base import Json, Record, digest
from agentsynth.records.samples import Drop, Sample
from agentsynth.records.state import FILES, GIT, Change
from agentsynth.records.tasks import Fact, Fault, Obligation, Request, Step, Task
from agentsynth.records.trajectories import Check, Outcome, Trajectory, Usage
from agentsynth.records.turns import UNPARSED, Call, Turn

__all__ = [
    "FILES",
    "GIT",
    "UNPARSED",
    "Call",
    "Change",
    "Check",
    "Drop",
    "Fact",
    "Fault",
    "Json",
    "Obligation",
    "Outcome",
    "Record",
    "Request",
    "Sample",
    "Step",
    "Task",
    "Trajectory",
    "Turn",
    "Usage",
    "digest",
]
