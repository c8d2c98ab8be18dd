"""Playing one episode: a policy, a user and the sandbox's tools, in one graph."""

from agentsynth.agent.episode import BROKEN_SOLUTION, Cast, play, solution_problem
from agentsynth.agent.policies import ModelPolicy, Policy, ScriptedPolicy

__all__ = [
    "BROKEN_SOLUTION",
    "Cast",
    "ModelPolicy",
    "Policy",
    "ScriptedPolicy",
    "play",
    "solution_problem",
]
