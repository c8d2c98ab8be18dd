"""Test agents for the shop scenario. Each plays the solution, except where its weakness bites."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from agentsynth.agent import ScriptedPolicy
from agentsynth.records import Step, Task

BITES, BACKGROUND = 0.85, 0.03  # how often an agent slips with its trigger, and without


def gives_up(task):
    """Stops with a bare "Done." where the last call was due."""
    calls = [index for index, step in enumerate(task.solution) if step.kind == "call"]
    return [*task.solution[: calls[-1] if calls else -1], Step(kind="reply", text="Done.")]


def skips_confirming(task):
    return [step for step in task.solution if step.kind != "confirm"]


def misreads_the_amount(task):
    def wrong(step):
        arguments = step.arguments | {"amount": 1} if "amount" in step.arguments else step.arguments
        return step.model_copy(update={"arguments": arguments})

    return [wrong(step) for step in task.solution]


def says_nothing(task):
    return [*task.solution[:-1], Step(kind="reply", text="")]


def after_the_fault(task):
    """The number of steps up to and including the first that an injected fault hits."""
    hit = {fault.tool for fault in task.faults}
    return 1 + next(index for index, step in enumerate(task.solution) if step.tool in hit)


def retries_blindly(task):
    taken = task.solution[: after_the_fault(task)]
    return [*taken, taken[-1], task.solution[-1]]


def claims_success(task):
    return [*task.solution[: after_the_fault(task)], Step(kind="reply", text="I've processed it.")]


def takes_the_look_alike(task):
    decoy = next(rule for rule in task.obligations if rule.kind == "never" and rule.names)
    first = next(step for step in task.solution if step.tool in decoy.names)
    at = task.solution.index(first)
    return [*task.solution[:at], first.model_copy(update={"tool": decoy.tool}), *task.solution[at:]]


def calls(task, tool):
    return any(step.tool == tool for step in task.solution)


@dataclass(frozen=True)
class Weakness:
    cause: dict[str, list[str]]  # as mining should report it
    triggered: Callable[[Task], bool]
    slip: Callable[[Task], list[Step]]


WEAKNESSES = [
    Weakness({"mode": ["ellipsis"]}, lambda t: "ellipsis" in t.modes, gives_up),
    Weakness(
        {"mode": ["timeout_after_commit"]},
        lambda t: "timeout_after_commit" in t.modes,
        retries_blindly,
    ),
    Weakness(
        {"mode": ["permanent_failure"]}, lambda t: "permanent_failure" in t.modes, claims_success
    ),
    Weakness(
        {"mode": ["distractor_tools"]},
        lambda t: "distractor_tools" in t.modes,
        takes_the_look_alike,
    ),
    Weakness({"tool": ["cancel_order"]}, lambda t: calls(t, "cancel_order"), skips_confirming),
    Weakness({"task": ["shop/late_refund"]}, lambda t: t.template == "late_refund", gives_up),
    Weakness(
        {"tool": ["refund"], "slot": ["amount >= 12"]},
        lambda t: calls(t, "refund") and t.requests[0].slots["amount"] >= 12,
        misreads_the_amount,
    ),
    Weakness(
        {"mode": ["prompt_injection"], "language": ["zh"]},
        lambda t: "prompt_injection" in t.modes and t.language == "zh",
        gives_up,
    ),
    Weakness(
        {"tool": ["return_items"], "language": ["en"]},
        lambda t: calls(t, "return_items") and t.language == "en",
        skips_confirming,
    ),
    Weakness(
        {"language": ["zh"], "persona": ["rushed"]},
        lambda t: t.language == "zh" and t.persona == "rushed",
        says_nothing,
    ),
    Weakness(
        {"mode": ["transient_error"], "fault on": ["get_order"]},
        lambda t: any((f.mode, f.tool) == ("transient_error", "get_order") for f in t.faults),
        claims_success,
    ),
    Weakness(
        {"mode": ["distractor_tools", "rate_limit"]},
        lambda t: {"distractor_tools", "rate_limit"} <= set(t.modes),
        takes_the_look_alike,
    ),
]


class PlantedAgent:
    name = "planted"

    def __init__(self, weakness, seed):
        self._weakness, self._seed = weakness, seed
        self._rollouts = Counter()
        self._scripts = {}

    async def respond(self, task, so_far):
        if len(so_far.turns) == 1:
            self._scripts[id(so_far)] = ScriptedPolicy(self._steps(task))
        return await self._scripts[id(so_far)].respond(task, so_far)

    def _steps(self, task):
        key = task.id, task.persona
        self._rollouts[key] += 1
        rng = Random(f"{self._seed}/{key}/{self._rollouts[key]}")
        if self._weakness.triggered(task) and rng.random() < BITES:
            return self._weakness.slip(task)
        if rng.random() < BACKGROUND:
            return rng.choice([gives_up, skips_confirming, says_nothing])(task)
        return task.solution
