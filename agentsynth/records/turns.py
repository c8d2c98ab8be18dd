"""One message of a conversation, with what is known about how it came to be."""

from typing import Literal

from agentsynth.records.base import Json, Record
from agentsynth.records.state import Change

# Arguments that are not a JSON object are kept as text under this key. Chat templates and servers
# need an object, and `{}` would hide what the model wrote.
UNPARSED = "_unparsed"

UserAct = Literal["request", "answer", "yes", "no", "neutral"]


class Call(Record):
    id: str
    name: str
    arguments: Json

    @property
    def malformed(self) -> bool:
        return UNPARSED in self.arguments

    def same_as(self, other: "Call") -> bool:
        return self.name == other.name and self.arguments == other.arguments


class Turn(Record):
    role: Literal["system", "user", "assistant", "tool"]
    content: str = ""
    # A model's name, "reference", "script" (the scripted user), "sandbox" (an executed result),
    # "harness" (our answer to a call that could not run) or "imported" (not executed by us).
    author: str = ""

    # Assistant turns.
    reasoning: str = ""
    calls: tuple[Call, ...] = ()
    hint: str | None = None
    flaw: str | None = None  # why this turn must never be a target, where its source knows
    # How the record differs from what a model saw and wrote, as a user's own agent may make it.
    # Such a turn is graded, but is neither a target nor a rejected side.
    unfaithful: str | None = None

    # Tool turns.
    call_id: str = ""
    name: str = ""
    error: bool = False
    expected: bool = False  # an error that the solution gets too
    truncated: bool = False
    fault: str | None = None  # the failure mode whose injected fault produced this result
    changes: tuple[Change, ...] | None = None  # since the last call; None where unknown

    # User turns.
    act: UserAct | None = None
    reveals: tuple[str, ...] = ()

    def message(self) -> Json:
        """The chat message, with arguments as objects and no empty optional keys."""
        message: Json = {"role": self.role, "content": self.content}
        if self.reasoning:
            message["reasoning_content"] = self.reasoning
        if self.calls:
            message["tool_calls"] = [
                {
                    "type": "function",
                    "id": call.id,
                    "function": {"name": call.name, "arguments": call.arguments},
                }
                for call in self.calls
            ]
        if self.role == "tool":
            message["tool_call_id"] = self.call_id
            message["name"] = self.name
        return message
