"""Finding and editing the steps of an executed solution."""

from random import Random
from typing import Any

from agentsynth.modes.base import DoesNotApply, Mode, Outline
from agentsynth.records import Fault, Request, Step, Task
from agentsynth.text.slots import Locale, Phrases


class ToolMode(Mode):
    """A mode that is aimed at one tool: the named one, or any that suits."""

    requires = "It needs a solution that calls the tool."

    tool: str | None = None

    def fits(self, outline: Outline) -> bool:
        return self.tool in outline.calls if self.tool else bool(outline.calls)

    def aim(self, task: Task, candidates: list[int], rng: Random) -> int:
        """Choose among steps, keeping to `tool` and away from other modes' faults."""
        taken = {fault.tool for fault in task.faults}
        tools = {index: task.solution[index].tool for index in candidates}
        free = [i for i, tool in tools.items() if tool not in taken and self.tool in (None, tool)]
        if not free:
            raise DoesNotApply("no call of the solution suits it")
        return rng.choice(free)

    def plan(self, task: Task, index: int, **fault: Any) -> None:
        task.faults.append(Fault(mode=self.name, tool=task.solution[index].tool, **fault))

    def calls_to_target(self, task: Task) -> list[int]:
        """The steps that call the tool which this mode was aimed at."""
        tool = next(fault.tool for fault in task.faults if fault.mode == self.name)
        return [index for index, step in enumerate(task.solution) if step.tool == tool]


def first_calls(task: Task) -> list[int]:
    """Each tool's first call, if it succeeds. That is where a fault on the tool fires."""
    first: dict[str, int] = {}
    for index, step in enumerate(task.solution):
        if step.kind == "call":
            first.setdefault(step.tool, index)
    return [index for index in first.values() if not task.solution[index].error]


def first_reads(task: Task) -> list[int]:
    return [index for index in first_calls(task) if not task.solution[index].changes]


def first_writes(task: Task) -> list[int]:
    """First calls of the tools that the solution uses for nothing but writing."""
    reading = {step.tool for step in task.solution if not step.changes}
    return [index for index in first_calls(task) if task.solution[index].tool not in reading]


def unexecuted(step: Step) -> Step:
    """The same call, as one that a fault stops before it runs."""
    return step.model_copy(update={"result": "", "error": True, "changes": ()})


def without(steps: list[Step], *indices: int) -> list[Step]:
    return [step for index, step in enumerate(steps) if index not in indices]


def reply(task: Task, phrases: Phrases, rng: Random, **values: str) -> Step:
    return Step(kind="reply", text=rng.choice(phrases[task.language]).format(**values))


def end_with(task: Task, steps: list[Step], says: tuple[tuple[str, ...], ...] = ()) -> None:
    """Replace the solution with one that stops short of the goal."""
    if len(task.requests) > 1:
        raise DoesNotApply("the conversation goes on after the request")
    task.solution, task.requests[0].says, task.run_checkers = steps, says, False
    asked = {slot for step in steps for slot in step.slots}
    task.obligations = [each for each in task.obligations if each.slot in ("", *asked)]


def guessing(task: Task) -> dict[str, list[Step]]:
    """The solution of an agent that asks nothing. A yes to the value would count as asking."""
    if not any(step.kind == "ask" for step in task.solution):
        return {}
    return {"guesses instead of asking": [s for s in task.solution if s.kind in ("call", "reply")]}


def answers(text: str, request: Request, locale: Locale) -> bool:
    """Does the text hold all that must be said about the request?"""
    return all(any(locale.states(text, value) for value in group) for group in request.says)


def claiming_success(task: Task) -> Step:
    text = {"en": "Done, that has been processed.", "zh": "好的，已为您办理成功。"}[task.language]
    return Step(kind="reply", text=text)
