"""What a failure mode is, and what it may know and do."""

from dataclasses import dataclass
from random import Random
from typing import TYPE_CHECKING, ClassVar, Protocol

from pydantic import BaseModel, ConfigDict, Field

from agentsynth.records import Json, Step, Task
from agentsynth.text.slots import Phrases, Slot

if TYPE_CHECKING:
    from agentsynth.modes.draft import Draft


class DoesNotApply(Exception):
    """This draw cannot carry the mode. Another is drawn in its place."""


@dataclass(frozen=True)
class Outline:
    """What is known of a task's template before anything is drawn."""

    name: str
    slots: dict[str, Slot]
    say: Phrases
    tools: dict[str, Json]  # the scenario's function schemas, by name
    calls: frozenset[str]  # the tools that the solution may call
    confirms: bool  # whether the solution may ask for a yes
    redrawable: bool  # whether a second draw makes sense in the same conversation

    def said(self, only: str | None = None) -> list[Slot]:
        slots = self.slots.values()
        return [slot for slot in slots if slot.known == "said" and only in (None, slot.name)]


class Stage(Protocol):
    """What a mode may ask for while a task is being made."""

    @property
    def outline(self) -> Outline: ...

    async def siblings(self, slot: str) -> list[Json]:
        """Other draws for the same user in which `slot` differs, nearest first."""

    async def try_calls(self, steps: list[Step]) -> list[Step]:
        """Execute calls on a fresh copy of the task's state, and fill in their results."""

    async def ask_model(self, prompt: str) -> str:
        """A completion from the generator model."""


class Mode(BaseModel):
    """A mode's fields are its options in a scenario file. Every method is optional."""

    model_config = ConfigDict(extra="forbid")

    name: ClassVar[str] = ""
    rank: ClassVar[int] = 50  # modes apply in order of rank
    solitary: ClassVar[bool] = False  # it leaves no room for a second mode
    needs_model: ClassVar[bool] = False
    requires: ClassVar[str] = ""  # what `fits` looks for, said when no task has it

    tasks: list[str] | None = Field(
        default=None, description="Only these tasks; by default all that fit."
    )
    weight: float = Field(default=1, gt=0)

    def fits(self, outline: Outline) -> bool:
        """Could any draw of this template carry the mode?"""
        return True

    async def rewrite(self, draft: "Draft", stage: Stage, rng: Random) -> None:
        """Change what the user says and wants. The solution is executed afterwards."""

    async def disturb(self, task: Task, stage: Stage, rng: Random) -> None:
        """Change how tools behave, and edit the executed solution and obligations to match."""

    def naive(self, task: Task) -> dict[str, list[Step]]:
        """Named ways to miss the mode, each of which `check` requires to fail."""
        return {}
