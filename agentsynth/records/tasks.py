"""A task as plain data: what the user wants, what goes wrong, and what is right."""

from typing import Any, Literal

from pydantic import Field

from agentsynth.records.base import Json, Record, digest
from agentsynth.records.state import Change


class Step(Record):
    """One assistant turn of a solution, with every value filled in."""

    kind: Literal["call", "ask", "confirm", "reply"]
    request: int = 0  # index of the request that it serves
    text: str = ""
    slots: tuple[str, ...] = ()  # what an `ask` asks for
    tool: str = ""
    arguments: Json = Field(default_factory=dict)
    # What the call did when the solution was executed.
    result: str = ""
    error: bool = False
    changes: tuple[Change, ...] = ()


class Request(Record):
    """Something the user says unprompted, and what the agent must say about it."""

    text: str
    slots: Json
    says: tuple[tuple[str, ...], ...] = ()  # one value of each group
    # Said in place of a yes, as a change of mind, instead of after the last request is served.
    interrupts: bool = False
    mode: str = ""  # the failure mode that added it


class Fact(Record):
    """A slot that the user tells only when asked for it."""

    slot: str
    value: Any
    label: str
    shown: str  # the value as the user writes it
    cues: tuple[str, ...]  # words that show that a question is about it


class Fault(Record):
    """A planned misbehaviour of a tool."""

    mode: str
    tool: str
    effect: Literal["refuse", "lose_result", "cut_off", "paginate", "plant"]
    text: str = ""
    times: int | None = 1  # None: on every call
    size: int = 0  # items on a page


class Obligation(Record):
    kind: str
    tool: str = ""
    names: tuple[str, ...] = ()  # tools, arguments or words, as the kind defines
    arguments: Json = Field(default_factory=dict)
    slot: str = ""


class Task(Record):
    id: str
    scenario: str
    template: str
    family: str
    seed: str  # each part of the task derives its own seed from this one
    language: str
    persona: str = "plain"
    wide: bool = False  # its scenario has `wording: wide`
    modes: tuple[str, ...] = ()
    split: Literal["train", "held_out"] = "train"
    pinned: Json = Field(default_factory=dict)  # slot values that were given, not drawn
    lineage: Json = Field(default_factory=dict)

    requests: list[Request]
    facts: list[Fact] = Field(default_factory=list)
    faults: list[Fault] = Field(default_factory=list)
    obligations: list[Obligation] = Field(default_factory=list)
    solution: list[Step] = Field(default_factory=list)
    ignore: tuple[str, ...] = ()  # columns and files that may differ from the solution's
    run_checkers: bool = True  # off where a mode makes the goal unreachable
    broken: str = ""  # why its solution does not run; no agent is given such a task
    # By mode: the slots as an agent that misses the mode would take them.
    misread: dict[str, Json] = Field(default_factory=dict)

    system_note: str = ""  # appended to the scenario's system text
    tool_edits: dict[str, Json | None] = Field(default_factory=dict)  # None removes a tool

    @property
    def families(self) -> list[str]:
        """Its own, then that of each request with other slots, as if it were a task by itself."""
        asked = (family_of(self.scenario, self.template, each.slots) for each in self.requests)
        return list(dict.fromkeys([self.family, *asked]))

    def steps_for(self, request: int) -> list[Step]:
        return [step for step in self.solution if step.request == request]

    def is_interrupted(self, request: int) -> bool:
        """Does the user change their mind before this request is served?"""
        return any(each.interrupts for each in self.requests[request + 1 : request + 2])


def family_of(scenario: str, template: str, slots: Json) -> str:
    return f"{scenario}/{template}/{digest(slots)[:8]}"
