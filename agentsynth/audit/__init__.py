"""Comparing a dataset's text with human text, to see whether it is narrower."""

from agentsynth.audit.auditing import audit
from agentsynth.audit.results import Audit

__all__ = ["Audit", "audit"]
