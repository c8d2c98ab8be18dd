"""Drawing tasks from scenarios: choosing what to draw, solving it, and applying failure modes."""

from agentsynth.tasks.drafting import Drafter
from agentsynth.tasks.drawing import Drawing, DrawingOver, draft_task
from agentsynth.tasks.matrix import Cell, case_of

__all__ = ["Cell", "Drafter", "Drawing", "DrawingOver", "case_of", "draft_task"]
