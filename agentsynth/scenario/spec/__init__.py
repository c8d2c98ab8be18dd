"""The format of a scenario file."""

from agentsynth.scenario.spec.backend import Effect, Parameter, SandboxSpec, ServiceSpec, ToolSpec
from agentsynth.scenario.spec.scenario import (
    Case,
    Limits,
    Mix,
    Persona,
    ScenarioSpec,
    StateSpec,
    SystemSpec,
)
from agentsynth.scenario.spec.tasks import (
    DrawSpec,
    ExpectSpec,
    HookSpec,
    RuleSpec,
    SlotSpec,
    StepSpec,
    TaskSpec,
)

__all__ = [
    "Case",
    "DrawSpec",
    "Effect",
    "ExpectSpec",
    "HookSpec",
    "Limits",
    "Mix",
    "Parameter",
    "Persona",
    "RuleSpec",
    "SandboxSpec",
    "ScenarioSpec",
    "ServiceSpec",
    "SlotSpec",
    "StateSpec",
    "StepSpec",
    "SystemSpec",
    "TaskSpec",
    "ToolSpec",
]
