"""Shrinking a failing task to the smallest one that still fails in the same way."""

from collections.abc import Iterator

from agentsynth.mine.conditions import Conditions, Traits
from agentsynth.mine.failures import Failures
from agentsynth.mine.lab import Lab
from agentsynth.scenario.spec import Case
from agentsynth.tasks import case_of

_ROLLOUTS = 4


def size(traits: Traits) -> tuple[int, int, bool, bool, int]:
    task = traits.task
    manner = task.persona != "plain", task.language != "en"
    return len(task.modes), len(task.solution), *manner, len(task.requests[0].text)


async def shrink(
    lab: Lab, symptom: str, traits: Traits, cause: Conditions
) -> tuple[Traits, Failures]:
    """The smallest task found, and how its new rollouts went."""
    scenario = lab.neighbours.scenarios[traits.task.scenario]
    failures = await lab.failures(symptom, [traits] * _ROLLOUTS)
    for case in _simpler(traits) if failures.failed else ():
        if smaller := await lab.neighbours.make(scenario, case, lambda each: each.meets(cause)):
            again = await lab.failures(symptom, [smaller] * _ROLLOUTS)
            if again.failed and again.rate >= min(failures.rate, 0.5):
                return await shrink(lab, symptom, smaller, cause)
    return traits, failures


def _simpler(traits: Traits) -> Iterator[Case]:
    case = case_of(traits.task)
    for mode in case.modes:
        yield case.model_copy(update={"modes": [each for each in case.modes if each != mode]})
    if case.persona != "plain":
        yield case.model_copy(update={"persona": "plain"})
    if case.language != "en" and "en" in traits.template.spec.say:
        yield case.model_copy(update={"language": "en"})
