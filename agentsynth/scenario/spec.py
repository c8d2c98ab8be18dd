"""The format of a scenario file."""

import json
import shlex
from collections.abc import Callable
from datetime import datetime
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ByteSize, ConfigDict, Field, model_validator

from agentsynth.sandbox.blueprint import Isolation
from agentsynth.text.slots import Currency, Known, Language, SlotType, Text

Name = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,64}$")]
Variable = Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_]*$")]
Host = Annotated[str, Field(pattern=r"^[a-z][a-z0-9_-]{0,62}$")]
Weight = Annotated[float, Field(ge=0)]
Persona = Literal["plain", "terse", "polite", "rushed", "chatty"]
Effect = Literal["read", "write", "idempotent"]
STEP_KINDS = ("call", "ask", "confirm", "reply", "user", "let")


def _listed(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


def _short_for(key: str) -> Callable[[Any], Any]:
    return lambda value: {key: value} if isinstance(value, str) else value


Names = Annotated[list[str], BeforeValidator(_listed, str | list[str])]
Values = Annotated[list[Any], BeforeValidator(_listed, Any)]
Setting = Annotated[
    str, BeforeValidator(lambda v: json.dumps(v) if isinstance(v, int | float) else v, Any)
]
CommandLine = Annotated[
    list[Setting],
    BeforeValidator(lambda v: shlex.split(v) if isinstance(v, str) else v, str | list[Any]),
]


class Part(BaseModel):
    model_config = ConfigDict(extra="forbid")


class SandboxSpec(Part):
    name: str | None = Field(
        default=None, description="A folder under sandboxes/ that has a Dockerfile."
    )
    image: str | None = Field(
        default=None, description="An image with Python 3.9+, instead of a folder."
    )
    build: str | None = Field(
        default=None, description="A folder with a Dockerfile, by its path from the scenario."
    )
    isolation: Isolation | None = Field(
        default=None,
        description="By default `container` where a tool runs commands, else `process`.",
    )
    memory: ByteSize = Field(
        default=ByteSize(1 << 30), ge=64 << 20, description="Per episode: 512MiB."
    )
    disk: ByteSize = Field(
        default=ByteSize(64 << 20), ge=1 << 20, description="Per episode: 64MiB."
    )
    cpus: float | None = Field(default=None, gt=0, description="Per container.")
    network: bool = False
    programs: Names = Field(
        default=[], description="Without Docker, a host that lacks one skips it."
    )

    @model_validator(mode="after")
    def _one_image(self) -> Self:
        if self.build and (self.name or self.image):
            raise ValueError("give one of `name`, `image` and `build`")
        return self


class ServiceSpec(Part):
    image: str | None = None
    build: str | None = Field(default=None, description="A folder with a Dockerfile.")
    command: CommandLine = Field(default=[], description="In place of the image's CMD.")
    env: dict[str, Setting] = {}
    memory: ByteSize = Field(default=ByteSize(1 << 30), ge=16 << 20)
    ready: int | str = Field(description="A port that it listens on, or a command that exits 0.")
    reset: str = Field(default="", description="A command that puts it in its start state.")
    snapshot: str = Field(default="", description="A command that prints its tables as JSON.")
    stateless: bool = Field(default=False, description="It keeps nothing between requests.")

    @model_validator(mode="after")
    def _one_image(self) -> Self:
        if bool(self.image) == bool(self.build):
            raise ValueError("give either `image` or `build`")
        if isinstance(self.ready, str) and self.ready.isdecimal():
            self.ready = int(self.ready)
        if not self.ready or (isinstance(self.ready, int) and not 0 < self.ready < 1 << 16):
            raise ValueError("`ready` should be a port or a command")
        return self


class Parameter(BaseModel):
    """A JSON Schema. One with a `default` is optional."""

    model_config = ConfigDict(extra="allow")

    type: Literal["string", "integer", "number", "boolean", "array", "object"] = "string"
    description: str = ""


class ToolSpec(Part):
    file: str | None = Field(default=None, description="A Python file, or `shell` for a bash tool.")
    name: Name | None = None
    description: str = ""
    command: str | None = Field(
        default=None, description="A bash script. Arguments are its variables."
    )
    parameters: dict[
        Variable, Annotated[Parameter, BeforeValidator(_short_for("description"), str | Parameter)]
    ] = {}
    mcp: CommandLine = Field(default=[], description="Starts an MCP server on stdio.")
    env: dict[str, Setting] = Field(default={}, description="For the MCP server.")
    openapi: str | None = Field(default=None, description="An OpenAPI 3 document.")
    url: str = Field(default="", description="Where its paths start: http://SERVICE:PORT.")
    headers: dict[str, Setting] = Field(default={}, description="Sent with every request.")
    only: Names = Field(default=[], description="The tools to take. By default, all.")
    effects: dict[str, Effect] = Field(
        default={}, description="In place of what annotations and methods say."
    )
    visible: bool = Field(default=False, description="All that they write shows in the state.")

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if sum(map(bool, (self.file, self.name and self.command, self.mcp, self.openapi))) != 1:
            raise ValueError(
                "name a Python file, an `mcp` server or an `openapi` document,"
                " or give a command tool its `name` and `command`"
            )
        if bool(self.openapi) != bool(self.url):
            raise ValueError("`openapi` goes with `url`, such as http://api:8000")
        if (self.env and not self.mcp) or (self.headers and not self.openapi):
            raise ValueError("`env` goes with `mcp`, and `headers` with `openapi`")
        if (self.only or self.effects or self.visible) and not (self.mcp or self.openapi):
            raise ValueError("`only`, `effects` and `visible` go with `mcp` or `openapi`")
        return self


class HookSpec(Part):
    function: str | None = None
    command: str | None = Field(default=None, description="A bash script. Slots are its variables.")

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if bool(self.function) == bool(self.command):
            raise ValueError("name a function, or write {command: ...}")
        return self


Hook = Annotated[HookSpec, BeforeValidator(_short_for("function"), str | HookSpec)]


class StateSpec(Part):
    fixture: Names = Field(
        default=[], description="A .sql or .json file, a folder of files, or both."
    )
    setup: Hook | None = Field(default=None, description="Runs once, after the fixture is loaded.")
    ignore: Names = Field(default=[], description="Bookkeeping: table.column, or a file pattern.")


class DrawSpec(Part):
    function: str | None = None
    sql: str | None = Field(default=None, description="One row of its result gives the slots.")


class SlotSpec(Part):
    type: SlotType = "text"
    label: Text = Field(default={}, description="What people call it. Later wordings are synonyms.")
    known: Known | None = Field(
        default=None, description="By default, follows from `say` and `ask`."
    )
    choices: list[Any] | None = Field(default=None, min_length=1)


Slots = dict[
    Variable, Annotated[SlotSpec, BeforeValidator(_short_for("type"), SlotType | SlotSpec)]
]


class RuleSpec(Part):
    before: Names = Field(default=[], description="These tools need an earlier, successful `call`.")
    call: Names = []
    confirm: Names = Field(
        default=[], description="These tools need a yes to the arguments in `stating`."
    )
    stating: Names = []
    never: Names = []
    one_call_per_turn: bool = False

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if sum(map(bool, (self.before, self.confirm, self.never, self.one_call_per_turn))) != 1:
            raise ValueError("a rule is one of: before, confirm, never, one_call_per_turn")
        if bool(self.before) != bool(self.call) or (self.stating and not self.confirm):
            raise ValueError("`before` goes with `call`, and `stating` with `confirm`")
        return self


Rule = Annotated[
    RuleSpec,
    BeforeValidator(
        lambda rule: {rule: True} if isinstance(rule, str) else rule,
        Literal["one_call_per_turn"] | RuleSpec,
    ),
]


class StepSpec(Part):
    call: str | None = None
    args: dict[str, Any] = {}
    bind: Variable | None = Field(
        default=None, alias="as", description="A name for the call's result."
    )
    fails: bool = Field(default=False, description="The call is meant to give an error.")
    ask: Names = Field(default=[], description="Slots that the user tells when asked.")
    saying: Text | None = Field(default=None, description="The wording of an `ask`.")
    confirm: Text | None = None
    reply: Text | None = None
    says: Values = Field(default=[], description="Values that any agent must state here.")
    user: Text | None = Field(
        default=None, description="The user's next request, or change of mind."
    )
    let: dict[Variable, Any] = {}
    values: dict[Variable, Any] = Field(
        default={}, alias="with", description="For Python solutions' text."
    )
    condition: Any = Field(default=True, alias="if")

    @property
    def kind(self) -> str:
        return next(kind for kind in STEP_KINDS if getattr(self, kind))

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if sum(bool(getattr(self, kind)) for kind in STEP_KINDS) != 1:
            raise ValueError(f"a step has exactly one of: {', '.join(STEP_KINDS)}")
        return self


class ExpectSpec(Part):
    says: Values = Field(
        default=[], description="Values to state. A list inside gives alternatives."
    )
    checks: Annotated[list[Hook], BeforeValidator(_listed, Hook | list[Hook])] = []
    ignore: Names = Field(
        default=[], description="Columns and files that may differ from the solution's."
    )
    judged: bool = Field(default=False, description="No check can grade it; the gate's judge does.")


class TaskSpec(Part):
    draw: Annotated[DrawSpec, BeforeValidator(_short_for("function"), str | DrawSpec)] = DrawSpec()
    slots: Slots = {}
    prepare: Hook | None = Field(default=None, description="Changes the state before each episode.")
    say: Text
    solution: list[StepSpec] | str = Field(description="Steps, or a function that yields them.")
    expect: ExpectSpec = ExpectSpec()
    rules: list[Rule] = []
    weight: float = Field(default=1, gt=0)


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


class SystemSpec(Part):
    text: str = ""
    file: str | None = None


def _named(modes: Any) -> Any:
    names = _listed(modes)
    return dict.fromkeys(names) if all(isinstance(name, str) for name in names) else modes


Options = Annotated[list[dict[str, Any]], BeforeValidator(lambda given: _listed(given or {}), Any)]


class ScenarioSpec(Part):
    version: Literal[1] = 1
    name: Name | None = Field(default=None, description="By default, the file's name.")
    description: str = ""
    sandbox: Annotated[SandboxSpec, BeforeValidator(_short_for("name"), str | SandboxSpec)] = (
        SandboxSpec()
    )
    tools: Annotated[
        list[Annotated[ToolSpec, BeforeValidator(_short_for("file"), str | ToolSpec)]],
        BeforeValidator(_listed, str | ToolSpec | list[str | ToolSpec]),
    ]
    services: dict[Host, ServiceSpec] = Field(default={}, description="Started in this order.")
    python: Names = Field(default=[], description="Files whose functions are not tools.")
    state: Annotated[StateSpec, BeforeValidator(_short_for("fixture"), str | StateSpec)] = (
        StateSpec()
    )
    system: Annotated[SystemSpec, BeforeValidator(_short_for("text"), str | SystemSpec)] = (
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
