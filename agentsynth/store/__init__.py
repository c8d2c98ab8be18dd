"""The run folder, whose SQLite database holds the truth."""

from agentsynth.store.run import Run

__all__ = ["Run"]
