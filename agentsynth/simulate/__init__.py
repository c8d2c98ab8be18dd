"""From scenarios to a run folder of verified samples, and back by replay."""

from agentsynth.simulate.replaying import replay
from agentsynth.simulate.running import require_sound, simulate

__all__ = ["replay", "require_sound", "simulate"]
