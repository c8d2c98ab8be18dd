"""The scenario's own tasks, executed and put in the terms in which a model proposes new ones."""

import re
from dataclasses import dataclass
from typing import Any

from agentsynth.concurrency import gather
from agentsynth.errors import BadInput
from agentsynth.generate.off_limits import OffLimits
from agentsynth.generate.placeholders import (
    NAME,
    Values,
    mentioned,
    own_words,
    result_values,
    slot_value,
)
from agentsynth.generate.plans import Plan, Planned, Source, barred_tools, result_name
from agentsynth.generate.runner import Runner
from agentsynth.generate.toolkit import STAND_IN
from agentsynth.records import Json, Task
from agentsynth.scenario import Scenario, Template
from agentsynth.tasks import Cell, Drawing
from agentsynth.text.markup import json_or_text
from agentsynth.text.values import parts

_DRAWS = 4
_EXPRESSION = re.compile(r"\{\{\s*(.*?)\s*\}\}", re.DOTALL)
_AS_MONEY = re.compile(r"(\w+)\W{0,4}\|\s*money\b")


@dataclass(frozen=True)
class Wording:
    text: str  # with placeholders
    expressions: dict[str, str]  # the author's, by placeholder


@dataclass(frozen=True)
class Seed:
    template: Template
    source: Source
    wordings: list[Wording]
    task: Task  # one draw
    plan: Plan | None  # None where the solution branches, declines or computes
    lineage: Json  # of its case, where it is pinned

    @property
    def name(self) -> str:
        return self.template.name


def money_fields(scenario: Scenario) -> set[str]:
    """Those that the author writes as money."""
    slots = (slot for each in scenario.templates.values() for slot in each.outline.slots.values())
    written = _AS_MONEY.findall(scenario.spec.model_dump_json(include={"tasks"}))
    return {slot.name for slot in slots if slot.type == "money"} | set(written)


async def find_seeds(runner: Runner, off_limits: OffLimits, notes: list[str]) -> list[Seed]:
    """One for each task and language, other than evaluation items."""
    scenario = runner.scenario
    drawing, cases = Drawing({scenario: runner.pool}, 0), scenario.spec.cases
    held_out = [case for case in cases if case.split == "held_out"]
    for task in await gather(drawing.pinned(scenario, case) for case in held_out):
        off_limits.hold_out(task, scenario.templates[task.template])
    seeds = []
    for name, template in scenario.templates.items():
        if name == STAND_IN:
            continue
        own = [case for case in cases if case.task == name]
        training = [case for case in own if case.split == "train"]
        if off_limits.has_template(scenario, name) or (own and not training):
            notes.append(f"{name} is no seed: it is kept for evaluation.")
            continue
        for language in template.spec.say if training or not cases else ():
            if not scenario.spec.mix.model_dump()["language"].get(language, 1):
                continue
            cell = Cell(scenario, template, language)
            drawn = await gather(drawing.draft(cell, f"seed/{n}") for n in range(_DRAWS))
            tasks = [task for task in drawn if task and not task.broken]
            if not tasks:
                why = next((task.broken for task in drawn if task), "it cannot be drawn")
                if not training:
                    raise BadInput(f"{why}\nMend {name} first: agentsynth check {scenario.path}")
                notes.append(f"{name} is no seed: {why}")
                continue
            wordings = [_wording(each) for each in template.spec.say[language] if "{%" not in each]
            texts = [*(each.text for each in wordings), *(t.requests[0].text for t in tasks)]
            if item := next(filter(None, map(off_limits.source_of, texts)), ""):
                notes.append(f"{name} in {language} is no seed: it is worded like {item}.")
                continue
            said = {slot.name for slot in template.outline.said()}
            wordings = [each for each in wordings if _names_all(each, said)]
            source = _source(scenario, template, language)
            plans = [_plan(task, template, source, wordings) for task in tasks]
            plan = plans[0] if all(each == plans[0] for each in plans) else None
            lineage = {key: value for case in training for key, value in case.lineage.items()}
            seeds.append(Seed(template, source, wordings, tasks[0], plan, lineage))
            for call in plan.calls if plan else ():
                for argument, value in call.args.items():
                    if own_words(str(value)) == "_":
                        runner.feeds.setdefault((call.tool, argument), set()).update(
                            mentioned(value)
                        )
    return seeds


def _wording(source: str) -> Wording:
    expressions: dict[str, str] = {}

    def name(found: re.Match[str]) -> str:
        chosen = (NAME.findall(found[1]) or ["value"])[0]
        while expressions.setdefault(chosen, found[1]) != found[1]:
            chosen += "_"
        return f"{{{chosen}}}"

    return Wording(_EXPRESSION.sub(name, source), expressions)


def _names_all(wording: Wording, slots: set[str]) -> bool:
    return slots <= {name for each in wording.expressions.values() for name in NAME.findall(each)}


def _source(scenario: Scenario, template: Template, language: str) -> Source:
    spec, declared = template.spec, scenario.spec.slots | template.spec.slots
    slots = {
        name: declared[name].model_copy(
            update={"known": "asked" if slot.known == "asked" else None}
        )
        for name, slot in template.outline.slots.items()
        if slot.known in ("said", "asked")
    }
    entry = spec.model_dump(include={"draw", "prepare", "rules"}, exclude_defaults=True)
    if spec.expect.ignore:
        entry["expect"] = {"ignore": spec.expect.ignore}
    if spec.prepare or spec.expect.ignore:  # either may use any slot
        kept = {name: slots.get(name, declared[name]) for name in template.outline.slots}
        entry["slots"] = {k: v.model_dump(exclude_defaults=True) for k, v in kept.items()}
    return Source(
        template.name,
        language,
        slots,
        entry,
        template.draw,
        template.prepare,
        template.obligations,
        barred_tools(scenario, template),
    )


def _plan(task: Task, template: Template, source: Source, wordings: list[Wording]) -> Plan | None:
    """The executed solution, with each value named by where it came from."""
    request, expect = task.requests[0], template.spec.expect
    plain = [w.text for w in wordings if set(w.expressions.values()) <= source.slots.keys()]
    steps = [step for step in task.solution if step.kind == "call"]
    simple = len(task.requests) == 1 and not (expect.checks or expect.judged)
    if not (plain and steps and simple) or any(step.error for step in steps):
        return None
    slots = {name: slot_value(name, request.slots[name]) for name in source.slots}
    results: Values = {}
    calls: list[Planned] = []
    for step in steps:
        args = {key: _named(value, slots | results) for key, value in step.arguments.items()}
        name = result_name(step.tool, (call.tool for call in calls))
        results = result_values(name, json_or_text(step.result), ()) | results
        calls.append(Planned(tool=step.tool, args=args))
    # Those values that the author's `says` names come first, since two may be equal by chance.
    asked = set(NAME.findall(str(expect.says)))
    ranked = sorted(results, key=lambda name: name.rpartition(".")[2] not in asked)
    required = {value for group in request.says for value in group}
    ranked = [name for name in ranked if required.issuperset(parts(results[name].value))]
    tell = []
    for group in request.says:
        told = next((n for n in ranked if group[0] in parts(results[n].value)), None)
        repeated = any(group[0] in parts(v.value) and n in asked for n, v in slots.items())
        if len(group) > 1 or not (told or repeated):
            return None
        tell += [f"{{{told}}}"] * (not repeated and f"{{{told}}}" not in tell)
    if set(mentioned(plain[0])) - set(mentioned([call.args for call in calls])):
        return None  # the solution picks from a result by what the user said
    return Plan(request=plain[0], calls=calls, tell=tell)


def _named(value: Any, values: Values) -> Any:
    for name, known in values.items():
        if known.value == value and not isinstance(value, bool):
            return f"{{{name}}}"
    if isinstance(value, list):
        return [_named(each, values) for each in value]
    for name, known in values.items() if isinstance(value, str) else ():
        if "." not in name and isinstance(known.value, str) and len(known.value) > 2:
            value = value.replace(known.value, f"{{{name}}}")
    return value
