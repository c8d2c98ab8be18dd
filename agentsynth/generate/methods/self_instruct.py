"""Self-Instruct: new tasks after the pattern of seeds, and of those accepted so far."""

from random import Random

from agentsynth.generate.candidates import Origin, Proposal
from agentsynth.generate.methods.base import PLAIN_SEED, Method
from agentsynth.generate.proposing import grounds, inventing

_SEEDS_SHOWN, _ACCEPTED_SHOWN = 2, 1


class SelfInstruct(Method):
    async def prepare(self) -> None:
        self._grounds = await grounds(self.bench, self.bench.sources())
        if not self._grounds:
            raise self.lacking(PLAIN_SEED)

    async def propose(self, number: int, name: str, rng: Random) -> Proposal:
        ground = self._grounds[number % len(self._grounds)]
        source = ground.source
        plans = {
            seed.name: seed.plan
            for seed in self.bench.seeds
            if seed.plan and seed.source.language == source.language
        }
        others = [each for each in plans if each != source.name]
        shown = [source.name, *rng.sample(others, min(_SEEDS_SHOWN - 1, len(others)))]
        new = [plan for each, plan in self.bench.accepted if each.language == source.language]
        examples = [plans[each] for each in sorted(shown)]
        examples += rng.sample(new, min(_ACCEPTED_SHOWN, len(new)))
        # Left to itself, a model keeps to the tools of the examples.
        tool = rng.choice(list(ground.traces or self.bench.scenario.schemas))
        wish = f"Write a new task, unlike those, that calls {tool}."
        origin = Origin(parents=(source.name,), details={"examples": shown})
        return inventing(self.bench, name, origin, ground, examples, wish)
