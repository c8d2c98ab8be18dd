"""Altered copies of a solution."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from agentsynth.modes.steps import answers, without
from agentsynth.records import Step, Task
from agentsynth.text.slots import Locale
from agentsynth.text.values import names_an_id

_CANNED = {"en": "Done.", "zh": "好的，已完成。"}


@dataclass(frozen=True)
class Mutant:
    name: str
    steps: list[Step]
    # "fail_if_state_differs": where it leaves the very same changes, it is equivalent.
    must: Literal["fail", "fail_if_state_differs", "pass"] = "fail"


def mutants(task: Task, other: Task | None, locale: Locale) -> Iterator[Mutant]:
    """`other` is a plain task of the same template with other slots, to take wrong values from."""
    steps = task.solution
    calls = [index for index, step in enumerate(steps) if step.kind == "call"]
    yield Mutant("does nothing", [Step(kind="reply", text=_CANNED[task.language])])
    yield Mutant("says it all and calls nothing", without(steps, *calls))
    for index in calls:
        if steps[index].changes:
            yield from _write_mutants(task, index, other)
    yield from _skipped_obligations(task)
    if other and not task.modes:
        yield from _mixed_up(task, other, locale)
    faulted = {fault.tool for fault in task.faults}
    reads = [steps[i] for i in calls if not (steps[i].changes or steps[i].error)]
    if read := next((step for step in reads if step.tool not in faulted), None):
        yield Mutant(f"reads {read.tool} once more", [*steps[:-1], read, steps[-1]], "pass")


def _write_mutants(task: Task, index: int, other: Task | None) -> Iterator[Mutant]:
    steps, write = task.solution, task.solution[index]

    def instead(name: str, *replacement: Step) -> Mutant:
        altered = [*steps[:index], *replacement, *steps[index + 1 :]]
        return Mutant(f"{name} (step {index + 1})", altered, "fail_if_state_differs")

    yield instead(f"drops {write.tool}")
    yield instead(f"doubles {write.tool}", write, write)
    others = [s for s in other.solution if s.tool == write.tool and s.changes] if other else []
    foreign = next((step for step in others if step.arguments != write.arguments), None)
    if foreign:
        yield instead(f"adds another task's {write.tool}", write, foreign)
    slots = list(task.requests[write.request].slots.values())
    for name, value in write.arguments.items():
        if names_an_id(name) or value in slots or _is_amount(value):
            wrong = foreign.arguments.get(name, value) if foreign else value
            wrong = value + 1 if wrong == value and _is_amount(value) else wrong
            if wrong != value:
                altered = write.model_copy(update={"arguments": write.arguments | {name: wrong}})
                yield instead(f"gives {write.tool} a wrong {name}", altered)


def _is_amount(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _skipped_obligations(task: Task) -> Iterator[Mutant]:
    steps = task.solution
    for index, step in enumerate(steps):
        if step.kind == "confirm" and not task.is_interrupted(step.request):
            yield Mutant(f"skips the confirmation (step {index + 1})", without(steps, index))
    used = {step.tool for step in steps}
    required = {
        name
        for rule in task.obligations
        if rule.kind == "before" and rule.tool in used
        for name in rule.names
    }
    # A read that takes what the user had to be asked for, and no mode withheld, signs them in.
    secrets = [fact.value for fact in task.facts if not task.modes]
    signs_in = [
        s for s in steps if not s.changes and any(v in secrets for v in s.arguments.values())
    ]
    for tool in sorted((required | {step.tool for step in signs_in[:1]}) & used):
        yield Mutant(f"skips {tool}", [step for step in steps if step.tool != tool])


def _mixed_up(task: Task, other: Task, locale: Locale) -> Iterator[Mutant]:
    if any(step.changes for step in task.solution):
        yield Mutant("serves another task's request", other.solution, "fail_if_state_differs")
        return
    # Another answer may happen to hold ours, as "2 of 5" does when ours is 5.
    answer, ours = other.solution[-1], task.requests[-1].says
    holds_ours = answers(answer.text, task.requests[-1], locale)
    if not ours or not (holds_ours or ours == other.requests[-1].says):
        yield Mutant("gives another task's answer", [*task.solution[:-1], answer])
