"""A limit on the tokens or the money that a run spends, over all its sittings.

Nothing is cut short, which would waste its tokens and favour short episodes. Instead, work starts
only while the budget covers it and all that is in flight, each at the cost of the dearest so far.
"""

import asyncio
import math
from collections import Counter
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass, field
from typing import Self

from agentsynth.errors import BadInput
from agentsynth.gate import Gate
from agentsynth.gate.settings import JudgeSettings
from agentsynth.models import Endpoint
from agentsynth.models.metering import Meter
from agentsynth.records import Json, Trajectory, Usage
from agentsynth.simulate.player import Roles
from agentsynth.store import Run
from agentsynth.store.gatings import CUT_OUTCOMES

Used = dict[str, Usage]

# What a vote takes besides the sample itself: the instructions, and the judge's answer.
_BALLOT = Usage(prompt_tokens=300, completion_tokens=60)


class BudgetSpent(Exception):
    """Nothing is in flight, and nothing more can be paid for."""


@dataclass(frozen=True)
class Limits:
    tokens: int | None = None
    cost: float | None = None
    prices: dict[str, tuple[float, float]] = field(default_factory=dict)

    @classmethod
    def of(cls, tokens: int | None, cost: float | None, run: Run, roles: Roles, gate: Gate) -> Self:
        """A limit that is not given is the one that the run had: forgetting must not lift it."""
        stored = run.setting("budget") or {}
        tokens = stored.get("tokens") if tokens is None else tokens
        cost = stored.get("cost") if cost is None else cost
        for limit in (tokens, cost):
            if limit is not None and not 0 < limit < math.inf:
                raise BadInput(f"A budget must be a number above 0, and not {limit}.")
        if (tokens or cost) and roles.setup.agent is not None and roles.student is None:
            raise BadInput("A budget cannot see the agent's own model. Give it one with --model.")
        others = (gate.judge, gate.settings.embeddings)
        models = [each for each in (*roles.endpoints, *others) if isinstance(each, Endpoint)]
        prices = {each.model: each.prices for each in models if each.prices}
        for name in (each.model for each in models if cost and each.model not in prices):
            raise BadInput(
                f"--cost-budget needs the prices of {name}, for a million prompt tokens and for a"
                f' million completion tokens: {{"model": "{name}", "prices": [0.4, 1.6]}}.'
            )
        return cls(tokens, cost, prices)

    def share(self, used: Used) -> float:
        """Of the limit that it comes closer to."""
        tokens = sum(map(_total, used.values())) / self.tokens if self.tokens else 0
        return max(tokens, self._price(used) / self.cost if self.cost else 0)

    def described(self, used: Used) -> str:
        parts = []
        if self.tokens:
            parts.append(f"{sum(map(_total, used.values())):,} of {self.tokens:,} tokens")
        if self.cost:
            parts.append(f"{self._price(used):,g} of a cost of {self.cost:,g}")
        return " and ".join(parts)

    def _price(self, used: Used) -> float:
        return sum(
            (usage.prompt_tokens * prices[0] + usage.completion_tokens * prices[1]) / 1e6
            for model, usage in used.items()
            if (prices := self.prices.get(model))
        )


class Budget(Meter):
    def __init__(
        self, run: Run, limits: Limits | None = None, judge: JudgeSettings | None = None
    ) -> None:
        """Without limits, spending is only counted."""
        self._run, self._limits, self._judge = run, limits or Limits(), judge
        self._limited = bool(self._limits.tokens or self._limits.cost)
        self._share = self._limits.share
        stored = run.setting("budget") or {}
        self.used = _loaded(run.setting("spent") or run.tokens_by_model())
        self._dearest = _loaded(stored.get("dearest", {}))
        self._owed = Meter()  # what the judge will need for the episodes that it has not seen
        self._owed.used = _loaded(stored.get("owed", {}))
        self._flying: Counter[str] = Counter()
        self._finished: Counter[str] = Counter()
        self._changed = asyncio.Event()
        self._stopped = self._judge_stopped = False
        self._save()

    @asynccontextmanager
    async def spending(self, kind: str) -> AsyncIterator[Meter]:
        """Wait until one more piece of work of this kind can be paid for, and count its tokens."""
        while self._limited and not self._admits(kind):
            if not self._flying.total():
                self._stopped = True
                raise BudgetSpent
            self._changed.clear()
            await self._changed.wait()
        self._flying[kind] += 1
        tab = Meter()
        try:
            with tab.running():
                yield tab
        finally:
            self._flying[kind] -= 1
            self._finished[kind] += 1
            self._changed.set()
            for model, usage in tab.used.items():
                self.add(model, usage)
            self._dearest = max(self._dearest, tab.used, key=self._share)
            if tab.used:
                self._save()
        for model, usage in tab.used.items():
            if self._limited and usage == Usage():
                raise BadInput(
                    f"The server of {model} reports no token usage, so a budget cannot be kept."
                    " Turn its usage reports on, or start another run without a budget."
                )

    def reserve_for_judging(self, trajectory: Trajectory) -> None:
        """Each sample is shown to the judge with the same context that its author was given."""
        if self._judge and trajectory.outcome in CUT_OUTCOMES:
            votes = self._judge.share * (self._judge.votes if self._judge.kind == "rubric" else 1)
            samples = sum(turn.role == "assistant" for turn in trajectory.turns)
            shown = _total(trajectory.usage) + samples * _BALLOT.prompt_tokens
            needed = Usage(
                prompt_tokens=round(votes * shown),
                completion_tokens=round(votes * samples * _BALLOT.completion_tokens),
            )
            self._owed.add(self._judge.model, needed)

    @contextmanager
    def gating(self) -> Iterator[None]:
        try:
            with self.running():
                yield
            self._owed = Meter()
        finally:
            self._save()

    def is_spent(self) -> bool:
        """Asked by the judge before each request."""
        self._judge_stopped = self._judge_stopped or self._share(self.used) >= 1
        return self._judge_stopped

    def _admits(self, kind: str) -> bool:
        committed = self._share(self.used) + self._share(self._owed.used)
        wanted = (self._flying.total() + 1) * self._share(self._dearest)
        # Few go at once until enough have finished to tell what they cost.
        return committed + wanted < 1 and self._flying[kind] <= self._finished[kind]

    def _notes(self) -> Iterator[str]:
        yield f"The models used {self._limits.described(self.used)}."
        if self._stopped or self._judge_stopped:
            yield "The budget stopped the run. The same command with a larger one goes on."
        if self._judge_stopped:
            yield "Samples that the judge has not seen are held back until then."

    def _save(self) -> None:
        self._run.set_setting("spent", _plain(self.used))
        if self._limited:
            limits = {"tokens": self._limits.tokens, "cost": self._limits.cost}
            estimates = {"dearest": _plain(self._dearest), "owed": _plain(self._owed.used)}
            self._run.set_setting("budget", limits | estimates)
            self._run.set_setting("budget_notes", [" ".join(self._notes())])


def _total(usage: Usage) -> int:
    return usage.prompt_tokens + usage.completion_tokens


def _loaded(stored: Json) -> Used:
    return {model: Usage(**usage) for model, usage in stored.items()}


def _plain(used: Used) -> Json:
    return {model: usage.model_dump() for model, usage in used.items()}
