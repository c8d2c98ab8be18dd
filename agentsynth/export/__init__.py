"""Writing a gated run in the layouts that trainers read."""

from agentsynth.export.exporting import export
from agentsynth.export.options import Options
from agentsynth.export.summary import Summary
from agentsynth.export.trainers import FORMATS

__all__ = ["FORMATS", "Options", "Summary", "export"]
