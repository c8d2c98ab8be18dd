"""Scenario files: their format, and reading them into something that can run."""

from agentsynth.scenario.loading import load_scenarios
from agentsynth.scenario.model import Scenario, Template

__all__ = ["Scenario", "Template", "load_scenarios"]
