"""Drawing tasks from scenarios: choosing what to draw, solving it, and applying failure modes."""

from agentsynth.tasks.drafting import Drafter
from agentsynth.tasks.drawing import Drawing, TaskSource, draft_task
from agentsynth.tasks.matrix import Cell, case_of

__all__ = ["Cell", "Drafter", "Drawing", "TaskSource", "case_of", "draft_task"]
