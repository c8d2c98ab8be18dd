"""Running a pinned suite, and comparing it task by task with a committed baseline."""

from agentsynth.regress.baseline import Baseline, pin
from agentsynth.regress.comparison import Comparison
from agentsynth.regress.junit import as_junit
from agentsynth.regress.markdown import as_markdown
from agentsynth.regress.running import regress

__all__ = ["Baseline", "Comparison", "as_junit", "as_markdown", "pin", "regress"]
