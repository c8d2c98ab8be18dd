"""Which conditions go with a failure, by counting. Only an experiment makes them its cause."""

from collections import defaultdict
from dataclasses import dataclass
from math import log

from agentsynth.mine.conditions import Condition, Conditions, Traits, in_order, named
from agentsynth.mine.failures import Failures

_MOST_CONDITIONS = 3
_FEWEST_FAILURES = 3  # any two have something in common
_BEAM = 12
_FALSE_ALARMS = 0.01  # over all the modes that are compared with plain tasks
_MOST_THRESHOLDS = 60  # bad cases whose amounts are tried as thresholds


@dataclass(frozen=True)
class Observation:
    traits: Traits
    failed: bool


def suspect(observations: list[Observation], bad_cases: list[Traits]) -> Conditions:
    """The conditions that best tell failures from passes, and that one of `bad_cases` meets.

    A condition must explain more than the best of that many candidates would by chance, so
    failures that are spread evenly get none.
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

    def gain(mask: int) -> float:
        inside = Failures((mask & failures).bit_count(), (mask & observed).bit_count())
        if mask <= observed or inside.failed < _FEWEST_FAILURES or inside.rate <= whole.rate:
            return 0
        return inside.log_likelihood() + (whole - inside).log_likelihood() - whole.log_likelihood()

    best: Conditions = frozenset()
    best_score = 0.0
    beam = {(1 << len(everyone)) - 1: best}
    for size in range(1, _MOST_CONDITIONS + 1):
        longer: dict[int, Conditions] = {}
        for mask, conditions in beam.items():
            for condition, met in masks.items():
                # A fault is drawn by way of its mode, so it is never suspected without one.
                if condition.kind != "fault on" or named(conditions, "mode"):
                    longer.setdefault(mask & met, conditions | {condition})
        ranked = sorted(longer, key=gain, reverse=True)[:_BEAM]
        beam = {mask: longer[mask] for mask in ranked}
        if ranked and (score := gain(ranked[0]) - size * price) > best_score:
            best, best_score = beam[ranked[0]], score
    return best


def hidden_mode(observations: list[Observation], within: Conditions) -> Conditions:
    """A mode that fails more often than tasks with no mode, among those that meet `within`.

    `suspect` misses it where other modes, or a wider cause, fail in the same way.
    """
    plain: list[bool] = []
    by_mode: dict[Condition, list[bool]] = defaultdict(list)
    for each in (each for each in observations if each.traits.meets(within)):
        modes = [fact for fact in each.traits.facts - within if fact.kind == "mode"]
        for failures in [by_mode[mode] for mode in modes] or [plain]:
            failures.append(each.failed)
    chances = {
        mode: Failures.of(by_mode[mode]).chance_of_exceeding(Failures.of(plain))
        for mode in in_order(by_mode)
    }
    if not chances or min(chances.values()) * len(chances) > _FALSE_ALARMS:
        return frozenset()
    mode = min(chances, key=chances.__getitem__)
    inside = Failures.of(by_mode[mode])
    outside = split_by(frozenset([mode]), observations)[0] - inside
    needs_the_rest = outside.played and outside.rate < inside.rate / 2
    return within | {mode} if needs_the_rest else frozenset([mode])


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
