"""Naming a cause with no experiment to test it: only what neither luck nor a rival explains."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from math import prod

from agentsynth.mine.conditions import Condition, Conditions, Traits, in_order
from agentsynth.mine.failures import Failures, chance_within
from agentsynth.mine.suspects import Observation, suspects

_RIVAL = 0.2  # the chance under which a mode or a task may have failures of its own
# The false alarms that are allowed are shared among the kinds, and then within each.
_SHARES = {"mode": 0.4, "tool": 0.15, "task": 0.15}
_SHARE_OF_ANOTHER = 0.06


def likely_cause(
    observations: list[Observation], otherwise: list[Traits], false_alarms: float
) -> Conditions:
    """The best suspect that stands. `false_alarms` bounds the chance of one where there is none.

    `otherwise` are the tasks that only failed in another way.
    """
    tally = _Tally(observations, otherwise, false_alarms)
    bad_cases = [each.traits for each in observations if each.failed]
    found = next(filter(tally.stands, suspects(observations, bad_cases)), frozenset())
    return tally.hidden_mode(found) or found


class _Tally:
    """Sets of tasks are bit masks."""

    def __init__(
        self, observations: list[Observation], otherwise: list[Traits], false_alarms: float
    ) -> None:
        self._tasks = [*(each.traits for each in observations), *otherwise]
        self._false_alarms = false_alarms
        self._all, self._observed = (1 << len(self._tasks)) - 1, (1 << len(observations)) - 1
        self._failed = sum(each.failed << bit for bit, each in enumerate(observations))
        self._masks: dict[Condition, int] = defaultdict(int)
        for bit, traits in enumerate(self._tasks):
            for fact in traits.facts:
                self._masks[fact] |= 1 << bit
        facts = in_order(fact for fact, mask in self._masks.items() if mask.bit_count() > 2)
        thresholds = {each for traits in self._tasks for each in traits.thresholds()}
        self._candidates = Counter(each.kind for each in (*facts, *thresholds))
        self._modes = in_order(fact for fact in self._masks if fact.kind == "mode")
        self._templates = [fact for fact in facts if fact.kind == "task"]
        self._rivals = [c for c in self._modes + self._templates if self._chance([c]) < _RIVAL]

    def stands(self, conditions: Conditions) -> bool:
        """Together they are more than the luck of the search, and so is what each one adds."""
        return self._beyond_luck(self._chance(conditions), conditions) and all(
            self._beyond_luck(self._chance_among(self._meeting(conditions - {each}), each), [each])
            for each in conditions
        )

    def hidden_mode(self, within: Conditions) -> Conditions:
        """A mode that fails more often than tasks with no mode, among those that meet `within`.

        It is no suspect where other modes, or a wider cause, fail in the same way.
        """
        modes = [mode for mode in self._modes if mode not in within]
        among = plain = self._meeting(within)
        for each in modes:
            plain &= ~self._masks[each]
        chances = {m: self._chance_among(plain | among & self._masks[m], m) for m in modes}
        mode = min(modes, key=chances.__getitem__, default=None)
        if mode is None or not self._beyond_luck(chances[mode], [mode]):
            return frozenset()
        return within | {mode} if self.stands(within | {mode}) else frozenset([mode])

    def _beyond_luck(self, chance: float, chosen: Iterable[Condition]) -> bool:
        shares = (
            _SHARES.get(each.kind, _SHARE_OF_ANOTHER) / max(self._candidates[each.kind], 1)
            for each in chosen
        )
        return chance <= self._false_alarms * prod(shares)

    def _chance(self, conditions: Iterable[Condition]) -> float:
        return self._compare(self._meeting(conditions), [self._all])

    def _chance_among(self, among: int, condition: Condition) -> float:
        """Like is compared with like, or an amount would stand in for the modes that need one."""
        rivals = [each for each in self._rivals if each != condition]
        if condition.kind in ("task", "tool"):
            rivals = [each for each in rivals if each.kind == "mode"]
        elif condition.kind in ("slot", "wording"):
            rivals += self._templates
        alike = [among]
        for mask in (self._masks[each] for each in rivals):
            alike = [part for each in alike for part in (each & mask, each & ~mask) if part]
        return self._compare(self._meeting([condition]), alike)

    def _compare(self, inside: int, alike: list[int]) -> float:
        """With and without the other failures, which may hide this one or be hidden by it."""

        def failures(mask: int) -> Failures:
            return Failures((mask & self._failed).bit_count(), mask.bit_count())

        return max(
            chance_within(
                (failures(each & counted & inside), failures(each & counted & ~inside))
                for each in alike
            )
            for counted in {self._all, self._observed}
        )

    def _meeting(self, conditions: Iterable[Condition]) -> int:
        mask = self._all
        for each in conditions:
            if each not in self._masks:  # a threshold
                self._masks[each] = sum(t.has(each) << bit for bit, t in enumerate(self._tasks))
            mask &= self._masks[each]
        return mask
