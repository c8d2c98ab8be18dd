"""Playing one episode: a policy, a user and the sandbox's tools, in one graph."""

from agentsynth.agent.episode import BROKEN_SOLUTION, Cast, play
from agentsynth.agent.policies import ModelPolicy, Policy, ScriptedPolicy
from agentsynth.agent.proof import play_reference, prove, solution_problem
from agentsynth.agent.setup import Setup

__all__ = [
    "BROKEN_SOLUTION",
    "Cast",
    "ModelPolicy",
    "Policy",
    "ScriptedPolicy",
    "Setup",
    "play",
    "play_reference",
    "prove",
    "solution_problem",
]
