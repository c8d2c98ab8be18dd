"""A user's own agent in the policy's place.

Their code runs on another thread, and asks the episode for each tool result and each completion.
The calls that ran and the replies that were given are graded like any agent's. The completions
then decide which turns are also a true record of what a model saw and wrote.
"""

from agentsynth.agent.own.agent import AgentCrashed, Factory, OwnAgent, described

__all__ = ["AgentCrashed", "Factory", "OwnAgent", "described"]
