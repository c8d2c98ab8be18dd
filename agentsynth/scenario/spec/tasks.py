"""An entry under `tasks`: its slots, rules, solution and expectations."""

# ruff: noqa: RUF012  # pydantic copies defaults, and ruff cannot see that Part is a model

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from agentsynth.scenario.spec.fields import Names, Part, Variable, listed, short_for
from agentsynth.text.slots import Known, SlotType, Text

STEP_KINDS = ("call", "ask", "confirm", "reply", "user", "let")
Values = Annotated[list[Any], BeforeValidator(listed, Any)]


class HookSpec(Part):
    function: str | None = None
    command: str | None = Field(default=None, description="A bash script. Slots are its variables.")

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if bool(self.function) == bool(self.command):
            raise ValueError("name a function, or write {command: ...}")
        return self


Hook = Annotated[HookSpec, BeforeValidator(short_for("function"), str | HookSpec)]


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


Slots = dict[Variable, Annotated[SlotSpec, BeforeValidator(short_for("type"), SlotType | SlotSpec)]]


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
    checks: Annotated[list[Hook], BeforeValidator(listed, Hook | list[Hook])] = []
    ignore: Names = Field(
        default=[], description="Columns and files that may differ from the solution's."
    )
    judged: bool = Field(default=False, description="No check can grade it; the gate's judge does.")


class TaskSpec(Part):
    draw: Annotated[DrawSpec, BeforeValidator(short_for("function"), str | DrawSpec)] = DrawSpec()
    slots: Slots = {}
    prepare: Hook | None = Field(default=None, description="Changes the state before each episode.")
    say: Text
    solution: list[StepSpec] | str = Field(description="Steps, or a function that yields them.")
    expect: ExpectSpec = ExpectSpec()
    rules: list[Rule] = []
    weight: float = Field(default=1, gt=0)
