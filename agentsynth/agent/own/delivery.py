"""Whether the texts that we gave a user's agent were passed on to a model."""

import re
from collections.abc import Iterable

from agentsynth.agent.own.agent import AgentCrashed, OwnAgent
from agentsynth.records import Task

_PLACEHOLDER = re.compile(r"\{+\w*\}+|[{}]")  # which an agent may fill in, or unescape


class Delivery:
    def __init__(self, agent: OwnAgent, task: Task) -> None:
        self._takes_system, self._observed = "system" in agent.takes, False
        self._unsent_note = one_line(task.system_note)
        self._unsent = list(filter(None, map(one_line, _PLACEHOLDER.split(agent.system or ""))))

    def observe(self, contents: Iterable[object]) -> None:
        """Take note of the contents of one prompt's messages."""
        self._observed = True
        if self._unsent or self._unsent_note:
            sent = one_line(" ".join(map(_text, contents)))
            self._unsent = [part for part in self._unsent if part not in sent]
            if self._unsent_note in sent:
                self._unsent_note = ""

    def require(self) -> None:
        """An agent whose prompts cannot be seen is taken at its word."""
        # Without the note, a refusal has no ground, and going ahead is no mistake.
        if self._unsent_note and (self._observed or not self._takes_system):
            raise AgentCrashed(
                "The task depends on a notice in the system text, which the model was not shown."
                " Have the factory take `system`, and add it to the agent's prompt."
            )
        if self._unsent and self._observed:
            raise AgentCrashed(
                "The text of --system never reached the model: no request had"
                f" {self._unsent[0][:60]!r}."
                " Add the factory's `system` to the agent's prompt, or leave --system out."
            )


def one_line(text: str) -> str:
    return " ".join(text.split())


def _text(content: object) -> str:
    parts = content if isinstance(content, list) else [content]
    return "".join(str(part.get("text", "") if isinstance(part, dict) else part) for part in parts)
