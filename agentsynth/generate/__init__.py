"""Growing new tasks with a model, each executed, checked and voted on."""

from agentsynth.generate.generating import generate
from agentsynth.generate.results import Generation, Outcome

__all__ = ["Generation", "Outcome", "generate"]
