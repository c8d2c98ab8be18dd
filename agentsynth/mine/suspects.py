"""Which conditions go with a failure, by counting. Only an experiment makes them its cause."""

from dataclasses import dataclass
from functools import cache
from math import log

from agentsynth.mine.conditions import Condition, Conditions, Traits, in_order, named
from agentsynth.mine.failures import Failures

_MOST_CONDITIONS = 3
_FEWEST_FAILURES = 3  # any two have something in common
_BEAM = 12
_MOST_THRESHOLDS = 60  # bad cases whose amounts are tried as thresholds


@dataclass(frozen=True)
class Observation:
    traits: Traits
    failed: bool


def suspects(observations: list[Observation], bad_cases: list[Traits]) -> list[Conditions]:
    """Conditions that tell failures from passes and that one of `bad_cases` meets, best first.

    Each condition pays for the number of candidates, so failures that are spread evenly seldom
    get any. That is enough to choose an experiment, and not to name a cause.
    """
    candidates = {fact for traits in bad_cases for fact in traits.facts}
    candidates.update(c for traits in bad_cases[:_MOST_THRESHOLDS] for c in traits.thresholds())
    # Sets of tasks are bit masks, with the bad cases in the bits above the observations.
    everyone = [*(each.traits for each in observations), *bad_cases]
    masks = _masks(in_order(candidates), everyone)
    observed = (1 << len(observations)) - 1
    failures = sum(each.failed << bit for bit, each in enumerate(observations))
    whole = Failures(failures.bit_count(), len(observations))
    price = log(len(masks) + 1) + 1

    @cache
    def gain(mask: int) -> float:
        inside = Failures((mask & failures).bit_count(), (mask & observed).bit_count())
        if mask <= observed or inside.failed < _FEWEST_FAILURES or inside.rate <= whole.rate:
            return 0
        return inside.log_likelihood() + (whole - inside).log_likelihood() - whole.log_likelihood()

    scores: dict[Conditions, float] = {}
    beam: dict[int, Conditions] = {(1 << len(everyone)) - 1: frozenset()}
    for size in range(1, _MOST_CONDITIONS + 1):
        longer: dict[int, Conditions] = {}
        for mask, conditions in beam.items():
            for condition, met in masks.items():
                # A fault is drawn by way of its mode, so it is never suspected without one.
                if condition.kind != "fault on" or named(conditions, "mode"):
                    longer.setdefault(mask & met, conditions | {condition})
        ranked = sorted(longer, key=gain, reverse=True)
        beam = {mask: longer[mask] for mask in ranked[:_BEAM]}
        for mask in ranked if size == 1 else beam:
            scores.setdefault(longer[mask], gain(mask) - size * price)
    return sorted((each for each in scores if scores[each] > 0), key=lambda each: -scores[each])


def split_by(conditions: Conditions, observations: list[Observation]) -> tuple[Failures, Failures]:
    """The failures among tasks that meet the conditions, and among the others."""
    inside = Failures.of([each.failed for each in observations if each.traits.meets(conditions)])
    return inside, Failures.of([each.failed for each in observations]) - inside


def _masks(candidates: list[Condition], tasks: list[Traits]) -> dict[Condition, int]:
    masks = dict.fromkeys(candidates, 0)
    thresholds = [each for each in candidates if not isinstance(each.value, str)]
    for bit, traits in enumerate(tasks):
        for condition in (*traits.facts, *filter(traits.has, thresholds if traits.amounts else ())):
            if condition in masks:
                masks[condition] |= 1 << bit
    # One that a single task meets, such as an order's number, can explain nothing.
    return {condition: mask for condition, mask in masks.items() if mask.bit_count() > 2}
