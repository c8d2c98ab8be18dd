"""The run folder, whose SQLite database holds the truth."""

from agentsynth.store.run import Run, is_run

__all__ = ["Run", "is_run"]
