"""Reading other tools' logs. Each format is one module, listed in `recognise.FORMATS`."""

from agentsynth.formats.importing import import_logs
from agentsynth.formats.rows import Position, read_rows

__all__ = ["Position", "import_logs", "read_rows"]
