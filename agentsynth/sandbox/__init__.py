"""Running a scenario's tools in isolation."""

from agentsynth.sandbox.backends import Backend, choose_backend
from agentsynth.sandbox.blueprint import Blueprint
from agentsynth.sandbox.channel import CodeBroken, EpisodeDied, SandboxLost
from agentsynth.sandbox.pool import Pool, pools_for
from agentsynth.sandbox.session import Result, Session

__all__ = [
    "Backend",
    "Blueprint",
    "CodeBroken",
    "EpisodeDied",
    "Pool",
    "Result",
    "SandboxLost",
    "Session",
    "choose_backend",
    "pools_for",
]
