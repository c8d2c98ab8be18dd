"""The top level of a scenario file."""

# ruff: noqa: RUF012  # pydantic copies defaults, and ruff cannot see that Part is a model

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from agentsynth.scenario.spec.backend import Host, SandboxSpec, ServiceSpec, ToolSpec
from agentsynth.scenario.spec.fields import Name, Names, Part, listed, short_for
from agentsynth.scenario.spec.tasks import Hook, Rule, Slots, TaskSpec
from agentsynth.text.slots import Currency, Language

Weight = Annotated[float, Field(ge=0)]
Persona = Literal["plain", "terse", "polite", "rushed", "chatty"]


class StateSpec(Part):
    fixture: Names = Field(
        default=[], description="A .sql or .json file, a folder of files, or both."
    )
    setup: Hook | None = Field(default=None, description="Runs once, after the fixture is loaded.")
    ignore: Names = Field(default=[], description="Bookkeeping: table.column, or a file pattern.")


class Case(Part):
    """One task, pinned. The same case gives the same task for as long as its template stands."""

    task: str
    seed: str = Field(coerce_numbers_to_str=True)
    language: Language = "en"
    persona: Persona = "plain"
    modes: Names = []
    slots: dict[str, Any] = Field(default={}, description="Values in place of the drawn ones.")
    split: Literal["train", "held_out"] = "train"
    lineage: dict[str, Any] = Field(default={}, description="Where the case came from.")


class Limits(Part):
    turns: int = Field(default=30, gt=0, le=1000, description="Assistant turns in an episode.")
    tokens: int = Field(
        default=32_768, gt=0, description="Tokens that the model may write in an episode."
    )
    seconds: float = Field(default=1800, gt=0, description="For an episode.")
    call_seconds: float = Field(default=30, gt=0, le=3600)
    output_bytes: int = Field(default=16_384, gt=0, le=8 << 20, description="Of a tool's result.")


class Mix(Part):
    """Weights. One that is left out counts as 1."""

    language: dict[Language, Weight] = {}
    persona: dict[Persona, Weight] = {}
    difficulty: dict[Literal["plain", "single", "compound"], Weight] = {
        "plain": 3,
        "single": 5,
        "compound": 2,
    }

    @property
    def by_mode_count(self) -> list[float]:
        """The weights of tasks with no mode, with one and with two."""
        weights = self.difficulty
        return [weights.get("plain", 1), weights.get("single", 1), weights.get("compound", 1)]


class SystemSpec(Part):
    text: str = ""
    file: str | None = None


def _named(modes: Any) -> Any:
    names = listed(modes)
    return dict.fromkeys(names) if all(isinstance(name, str) for name in names) else modes


Options = Annotated[list[dict[str, Any]], BeforeValidator(lambda given: listed(given or {}), Any)]


class ScenarioSpec(Part):
    version: Literal[1] = 1
    name: Name | None = Field(default=None, description="By default, the file's name.")
    description: str = ""
    sandbox: Annotated[SandboxSpec, BeforeValidator(short_for("name"), str | SandboxSpec)] = (
        SandboxSpec()
    )
    tools: Annotated[
        list[Annotated[ToolSpec, BeforeValidator(short_for("file"), str | ToolSpec)]],
        BeforeValidator(listed, str | ToolSpec | list[str | ToolSpec]),
    ]
    services: dict[Host, ServiceSpec] = Field(default={}, description="Started in this order.")
    python: Names = Field(default=[], description="Files whose functions are not tools.")
    state: Annotated[StateSpec, BeforeValidator(short_for("fixture"), str | StateSpec)] = (
        StateSpec()
    )
    system: Annotated[SystemSpec, BeforeValidator(short_for("text"), str | SystemSpec)] = (
        SystemSpec()
    )
    now: datetime = datetime(2026, 1, 5, 9)
    currency: Currency = "USD"
    glossary: dict[Language, dict[str, str]] = Field(default={}, description="Values, translated.")
    limits: Limits = Limits()
    rules: list[Rule] = []
    slots: Slots = Field(default={}, description="Slots that any task may use.")
    shared: Any = Field(default=None, description="A place for YAML anchors.")
    tasks: dict[Name, TaskSpec] = Field(min_length=1)
    failure_modes: Annotated[
        dict[Name, Options], BeforeValidator(_named, str | list[str] | dict[str, Any])
    ] = {}
    mix: Mix = Mix()
    wording: Literal["fixed", "wide"] = Field(
        default="fixed",
        description="`wide`: personas and failure modes word requests in many more ways.",
    )
    cases: list[Case] = Field(default=[], description="If given, the only tasks that it yields.")
