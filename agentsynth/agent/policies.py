"""Who writes the assistant's turns."""

from typing import Protocol

from agentsynth.models import Client, Reply
from agentsynth.records import Call, Step, Task, Trajectory, Turn, Usage

REFERENCE = "reference"
SAME_TURN = "same_turn"  # a reply's finish reason: its calls were made beside the last turn's


class GaveOut(Exception):
    """The agent cannot go on, through its own fault. Takes the stop reason and a detail."""


class Policy(Protocol):
    @property
    def name(self) -> str: ...

    async def respond(self, task: Task, so_far: Trajectory) -> Reply: ...


class ModelPolicy:
    def __init__(self, client: Client) -> None:
        self._client = client
        self.name = client.endpoint.model

    async def respond(self, task: Task, so_far: Trajectory) -> Reply:
        return await self._client.chat(so_far.messages(), so_far.tools)


class ScriptedPolicy:
    """Plays the task's solution, or other `steps`, which follow `already_taken` turns."""

    name = REFERENCE

    def __init__(self, steps: list[Step] | None = None, already_taken: int = 0) -> None:
        self._steps, self._already_taken = steps, already_taken

    async def respond(self, task: Task, so_far: Trajectory) -> Reply:
        steps = self._steps or task.solution
        taken = sum(turn.role == "assistant" for turn in so_far.turns) - self._already_taken
        # If the user speaks again after the last step, that step's text is all there is to say.
        step = steps[min(taken, len(steps) - 1)]
        calls = (Call(id="", name=step.tool, arguments=step.arguments),) if step.tool else ()
        turn = Turn(role="assistant", author=self.name, content=step.text, calls=calls)
        return Reply(turn, "stop", Usage())
