"""Grading a conversation against its task."""

from agentsynth.verify.evidence import Evidence
from agentsynth.verify.flaws import mark_flaws, untruths
from agentsynth.verify.grading import grade, is_served, run_checkers
from agentsynth.verify.statements import unaccounted

__all__ = [
    "Evidence",
    "grade",
    "is_served",
    "mark_flaws",
    "run_checkers",
    "unaccounted",
    "untruths",
]
