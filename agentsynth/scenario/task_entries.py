"""Checking one entry under `tasks` against the rest of its scenario."""

import re
from collections.abc import Iterator
from typing import Any

from jinja2 import TemplateSyntaxError

from agentsynth.modes import Outline
from agentsynth.records import Obligation
from agentsynth.scenario.document import Document, Where, suggestion
from agentsynth.scenario.model import Template, clock_values
from agentsynth.scenario.spec import RuleSpec, ScenarioSpec, StepSpec
from agentsynth.scenario.toolkit import Toolkit
from agentsynth.text.slots import Known, Slot
from agentsynth.text.templates import variables

_WITH_CURRENCY = re.compile(r"[$€£¥]\{\{ *(\w+) *\}\}|\{\{ *(\w+) *\}\} ?(?:[美欧]?元|块|dollars)")
_SPOKEN = ("saying", "confirm", "reply", "user")


def obligations(
    rules: list[RuleSpec], toolkit: Toolkit, document: Document, at: Where
) -> Iterator[Obligation]:
    for index, rule in enumerate(rules):
        for key in ("before", "call", "confirm", "never"):
            for tool in getattr(rule, key):
                schema = toolkit.check_tool(tool, (*at, "rules", index, key))
                known = schema["parameters"]["properties"] if schema else rule.stating
                for name in set(rule.stating) - set(known):
                    message = f"`{tool}` has no argument `{name}`. {suggestion(name, known)}"
                    document.complain((*at, "rules", index, "stating"), message)
        yield from (Obligation(kind="before", tool=t, names=tuple(rule.call)) for t in rule.before)
        for tool in rule.confirm:
            yield Obligation(kind="confirm", tool=tool, names=tuple(rule.stating))
        yield from (Obligation(kind="never", tool=tool) for tool in rule.never)
        if rule.one_call_per_turn:
            yield Obligation(kind="one_call_per_turn")


class TaskEntry:
    def __init__(
        self, name: str, scenario: ScenarioSpec, toolkit: Toolkit, document: Document
    ) -> None:
        self._name, self._spec = name, scenario.tasks[name]
        self._toolkit, self._document = toolkit, document
        self._at = ("tasks", name)
        self._declared = scenario.slots | self._spec.slots
        self._in_scope = {*self._declared, *clock_values(scenario.now)}
        self._used: set[str] = set(self._spec.slots)
        self._steps = [] if isinstance(self._spec.solution, str) else self._spec.solution

    def template(self, shared: list[Obligation]) -> Template:
        spec, hook = self._spec, self._toolkit.hook
        said = self._variables(spec.say, ("say",))
        for language, phrasings in spec.say.items():
            if not any(said & self._declared.keys() <= self._variables(p, None) for p in phrasings):
                names = ", ".join(sorted(said & self._declared.keys()))
                self._complain(("say", language), f"needs a wording that mentions all of: {names}.")
        self._variables(spec.expect.ignore, ("expect", "ignore"))
        strings = self._check_solution()
        self._variables(spec.expect.says, ("expect", "says"))
        asked = {name for step in self._steps for name in step.ask}
        if isinstance(spec.solution, str):
            # Which slots a function asks for shows only when it runs.
            self._used |= strings & self._declared.keys()
        slots = {
            name: self._slot(
                name, "said" if name in said else "asked" if name in asked else "never"
            )
            for name in self._declared
            if name in self._used
        }
        choices = {
            name: self._declared[name].choices for name in slots if self._declared[name].choices
        }
        drawn = bool(spec.draw.function or spec.draw.sql)
        for name in slots.keys() - choices.keys() if not drawn else ():
            self._complain(("slots", name), "has no value. Give it `choices`, or add a `draw`.")
        outline = Outline(
            self._name,
            slots,
            spec.say,
            self._toolkit.schemas,
            calls=frozenset(strings & self._toolkit.tools.keys()),
            confirms="confirm" in strings,
            redrawable=bool(slots) and spec.prepare is None and "user" not in strings,
        )
        checks = [
            hook(each, "check", (*self._at, "expect", "checks", index))
            for index, each in enumerate(spec.expect.checks)
        ]
        solver = spec.solution if isinstance(spec.solution, str) else None
        return Template(
            self._name,
            spec,
            outline,
            draw={
                "hook": hook(spec.draw.function, "draw", (*self._at, "draw")),
                "sql": spec.draw.sql,
                "choices": choices,
            },
            prepare=hook(spec.prepare, "prepare", (*self._at, "prepare")),
            solver=hook(solver, "solution", (*self._at, "solution")),
            checkers=[check for check in checks if check],
            obligations=[
                *shared,
                *obligations(spec.rules, self._toolkit, self._document, self._at),
            ],
            place=lambda where: self._document.place((*self._at, *where)),
        )

    def _complain(self, where: Where, message: str) -> None:
        self._document.complain((*self._at, *where), message)

    def _slot(self, name: str, seen_as: Known) -> Slot:
        spec = self._declared[name]
        known = "said" if seen_as == "said" else spec.known or seen_as
        return Slot(name, spec.type, spec.label, known)

    def _variables(self, value: Any, where: Where | None) -> set[str]:
        """The names used in the templates inside `value`. With `where`, problems are reported."""
        if isinstance(value, dict | list):
            items = value.items() if isinstance(value, dict) else enumerate(value)
            return {n for key, v in items for n in self._variables(v, where and (*where, key))}
        try:
            names = set(variables(value)) if isinstance(value, str) else set()
        except TemplateSyntaxError as error:
            if where:
                self._complain(where, f"the template is broken: {error.message}")
            return set()
        for name in sorted(names - self._in_scope) if where else ():
            fix = suggestion(name, self._in_scope)
            self._complain(where or (), f"`{name}` is not a slot or an earlier result. {fix}")
        for doubled in _WITH_CURRENCY.finditer(value) if where and names else ():
            slot = self._declared.get(doubled[1] or doubled[2])
            if slot and slot.type == "money":
                self._complain(
                    where or (), "a money slot is written with its currency. Remove yours."
                )
        self._used |= names
        return names

    def _check_solution(self) -> set[str]:
        """Returns the tools and kinds of step that it uses, among other strings."""
        if isinstance(self._spec.solution, str):
            return self._toolkit.strings_in(self._spec.solution)
        for index, step in enumerate(self._steps):
            self._check_step(step, ("solution", index))
        if not self._steps or self._steps[-1].kind != "reply":
            self._complain(("solution",), "must end with a `reply` to the user.")
        return {step.call or step.kind for step in self._steps}

    def _check_step(self, step: StepSpec, at: Where) -> None:
        self._variables(step.condition, (*at, "if"))
        for key in ("args", "says", *_SPOKEN):
            self._variables(getattr(step, key), (*at, key))
        for name, value in step.let.items():
            self._variables(value, (*at, "let", name))
            self._in_scope.add(name)
        self._in_scope.update(filter(None, [step.bind]))
        for key in _SPOKEN:
            if (text := getattr(step, key)) and (lacking := self._spec.say.keys() - text.keys()):
                self._complain((*at, key), f"needs a wording in {min(lacking)}, as `say` has one.")
        for name in step.ask:
            self._used.add(name)
            if name not in self._declared:
                self._complain(
                    (*at, "ask"), f"`{name}` is not a slot. {suggestion(name, self._declared)}"
                )
            elif "zh" in self._spec.say and "zh" not in self._declared[name].label:
                self._complain((*at, "ask"), f"the slot `{name}` needs a `label` in zh.")
        if step.call and (schema := self._toolkit.check_tool(step.call, (*self._at, *at, "call"))):
            known = schema["parameters"]["properties"]
            unknown = step.args.keys() - known.keys()
            for name in unknown:
                message = f"`{step.call}` has no such argument. {suggestion(name, known)}"
                self._complain((*at, "args", name), message)
            for name in () if unknown else schema["parameters"]["required"]:
                if name not in step.args:
                    self._complain((*at, "args"), f"`{step.call}` needs `{name}`. Add it.")
