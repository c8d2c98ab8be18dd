"""A whole conversation and how it was graded."""

from typing import Literal

from pydantic import Field

from agentsynth.records.base import Json, Record
from agentsynth.records.turns import Turn

Outcome = Literal["passed", "failed", "errored", "unverified"]


class Check(Record):
    name: str
    passed: bool
    detail: str = ""
    turn: int | None = None  # index of the turn that broke it


class Usage(Record):
    prompt_tokens: int = 0
    completion_tokens: int = 0

    def add(self, other: "Usage") -> None:
        self.prompt_tokens += other.prompt_tokens
        self.completion_tokens += other.completion_tokens


class Trajectory(Record):
    id: str
    task: str  # rollouts of one task share it; pass^k groups by it
    family: str  # tasks that must stay on one side of a split share it
    outcome: Outcome
    stop_reason: str = ""
    error: str = ""  # what went wrong, for an errored or abruptly stopped episode

    system: str = ""
    tools: list[Json] = Field(default_factory=list)  # OpenAI-style schemas
    turns: list[Turn]

    model: str = ""
    scenario: str = ""
    template: str = ""
    language: str = ""
    persona: str = ""
    modes: tuple[str, ...] = ()  # only those that took effect
    idle_modes: tuple[str, ...] = ()  # planned, but the episode never reached them
    split: Literal["train", "held_out"] = "train"

    rollout: int = 0
    attempt: int = 0  # an errored episode is run again under the same id
    # Pass rates come from "first_batch" alone. Others: "quota", "teacher", "hint" and "branch".
    sampled_for: str = "first_batch"
    parent: str | None = None
    branch_turn: int | None = None

    checks: tuple[Check, ...] = ()
    usage: Usage = Field(default_factory=Usage)
    source: Json | None = None  # for imported logs: the file, position, format and own metadata

    @property
    def deciding_turn(self) -> int | None:
        """The earliest turn that a failed check names; for a result, the turn that called."""
        named = [check.turn for check in self.checks if not check.passed and check.turn is not None]
        if not named:
            return None
        turn = min(named)
        while 0 < turn < len(self.turns) and self.turns[turn].role == "tool":
            turn -= 1
        return turn

    def messages(self, until: int | None = None) -> list[Json]:
        """The system message, if there is one, and the turns before index `until`."""
        system = [{"role": "system", "content": self.system}] if self.system else []
        return system + [turn.message() for turn in self.turns[:until]]
