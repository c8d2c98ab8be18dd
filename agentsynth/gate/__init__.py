"""Cutting trajectories into samples, and deciding which of them are fit to train on."""

from agentsynth.gate.logs import gate_logs, with_last_against
from agentsynth.gate.pipeline import Gate
from agentsynth.gate.settings import GateSettings
from agentsynth.gate.stage import Candidates, Defect, Stage

__all__ = [
    "Candidates",
    "Defect",
    "Gate",
    "GateSettings",
    "Stage",
    "gate_logs",
    "with_last_against",
]
