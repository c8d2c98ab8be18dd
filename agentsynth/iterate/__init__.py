"""Expert iteration: rounds of simulating, mining, exporting and the user's own training."""

from agentsynth.iterate.results import Round
from agentsynth.iterate.rounds import iterate

__all__ = ["Round", "iterate"]
