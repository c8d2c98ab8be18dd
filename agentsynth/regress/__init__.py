"""Running a pinned suite, and comparing it task by task with a committed baseline."""

from agentsynth.regress.baseline import Baseline, pin

__all__ = ["Baseline", "pin"]
