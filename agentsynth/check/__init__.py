"""Mutation testing for scenarios: proof that wrong behaviour fails and right behaviour passes."""

from agentsynth.check.checking import CheckReport, Finding, check, check_task

__all__ = ["CheckReport", "Finding", "check", "check_task"]
