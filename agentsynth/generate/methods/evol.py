"""Evol-Instruct: a seed made harder by a constraint, by more steps, or by joining another."""

from random import Random

from agentsynth.generate.candidates import Condition, Origin, Proposal
from agentsynth.generate.methods.base import PLAIN_SEED, Method
from agentsynth.generate.placeholders import field_of, mentioned
from agentsynth.generate.plans import Plan, Trace
from agentsynth.generate.proposing import Ground, describing, grounds, inventing, news
from agentsynth.generate.refusal import Refusal
from agentsynth.generate.writing import point_of
from agentsynth.scenario.spec import SlotSpec

_NOVELTY = 0.9  # a harder request rightly holds most of its parent's words
_SAMPLED = 9  # draws, to see which values a result takes


class Evol(Method):
    async def prepare(self) -> None:
        plans = [seed.plan for seed in self.bench.seeds if seed.plan]
        found = await grounds(self.bench, self.bench.sources())
        self._seeds = list(zip(found, plans, strict=True))
        if not self._seeds:
            raise self.lacking(PLAIN_SEED)

    async def propose(self, number: int, name: str, rng: Random) -> Proposal:
        """The three ways take turns. More steps can be asked for on any seed."""
        for way in [[self._constrain], [], [self._join]][number % 3]:
            for ground, plan in rng.sample(self._seeds, len(self._seeds)):
                try:
                    if proposal := await way(ground, plan, name, rng):
                        return proposal
                except Refusal:  # the tools do not allow it on this seed
                    continue
        return await self._lengthen(*rng.choice(self._seeds), name, rng)

    async def _lengthen(self, ground: Ground, plan: Plan, name: str, rng: Random) -> Proposal:
        writes = point_of(await self.bench.runner.run(ground.source, plan.calls, name), [])

        def vet(new: Plan) -> None:
            if lost := [call.tool for call in writes if call not in new.calls]:
                raise Refusal("not_harder", f"Keep the call to {lost[0]} as it is.")
            if lost := [each for each in plan.tell if each not in new.tell]:
                raise Refusal("not_harder", f"Keep {lost[0]} in `tell`.")
            if all(call in plan.calls for call in new.calls):
                raise Refusal("not_harder", "Add a call, and ask for it in the request.")

        tools = [tool for tool in ground.traces if all(tool != call.tool for call in plan.calls)]
        step = f", with {rng.choice(tools)}" if tools else ""
        wish = f"Make that task harder: keep all of it, and ask for one more step{step}."
        origin = Origin("steps", (ground.source.name,), novelty=_NOVELTY)
        return inventing(self.bench, name, origin, ground, [plan], wish, vet)

    async def _join(self, ground: Ground, plan: Plan, name: str, rng: Random) -> Proposal | None:
        source = ground.source
        partners = [
            (other.source, theirs)
            for other, theirs in self._seeds
            if other.source.language == source.language
            and other.source.obligations == source.obligations
            and other.source.prepare in (None, source.prepare)
            and other.source.name != source.name
        ]
        if not partners:
            return None
        partner, theirs = rng.choice(partners)
        added = [call for call in theirs.calls if call not in plan.calls]
        trace = await self.bench.runner.run(source, plan.calls + added, name)
        tell = list(dict.fromkeys(plan.tell + theirs.tell))
        more = added or tell != plan.tell
        if not more or set(mentioned(tell)) - trace.fit_to_tell().keys():
            return None
        origin = Origin("join", (source.name, partner.name), novelty=_NOVELTY)
        hint = f'It joins two requests: "{plan.request}" and "{theirs.request}"'
        return describing(self.bench, name, origin, source, trace, tell, hint=hint)

    async def _constrain(
        self, ground: Ground, plan: Plan, name: str, rng: Random
    ) -> Proposal | None:
        """The limit is a value that was read, and splits the draws into two real branches."""
        runner = self.bench.runner
        traces = [
            await runner.run(ground.source, plan.calls, f"{name}/{n}") for n in range(_SAMPLED)
        ]
        if not traces[0].first_write:
            return None
        reads = [Trace(trace.slots, trace.ran[: traces[0].first_write]) for trace in traces]
        tests = []
        for result in news(reads[0]):
            seen = [each.values()[result].value for each in reads if result in each.values()]
            if all(type(value) in (int, float) for value in seen):
                inner = sorted(set(seen))[1:-1]
                tests += [(result, test, inner[len(inner) // 2]) for test in "<>" if inner]
            elif all(isinstance(value, str) for value in seen):
                usual = max(seen, key=seen.count)
                tests += [(result, "==", usual)] * (2 < seen.count(usual) < len(seen))
        if not tests:
            return None
        result, test, limit = rng.choice(tests)
        is_money = field_of(result) in runner.money
        label = field_of(result).replace("_", " ") + " limit" * (test != "==")
        slot = SlotSpec.model_validate(
            {
                "type": "text" if test == "==" else "money" if is_money else "number",
                "choices": [limit],
                "label": label,
            }
        )
        called = "wanted" if test == "==" else "limit"
        if called in ground.source.slots:
            return None
        source = ground.source.with_choices({called: slot})
        trace = await runner.run(source, plan.calls, name)
        origin = Origin("constraint", (source.name,), novelty=_NOVELTY)
        condition = Condition(result, test, called)
        return describing(self.bench, name, origin, source, trace, plan.tell, condition)
