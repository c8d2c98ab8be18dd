"""Token-level editing (ToEdit): semi-synthetic text that keeps the long tail of its source."""

from agentsynth.edit.editing import Summary, edit
from agentsynth.edit.resampling import Sampling

__all__ = ["Sampling", "Summary", "edit"]
