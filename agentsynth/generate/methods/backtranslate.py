"""Backtranslation: from an executed walk over the tools, or a document, to the request."""

from pathlib import Path
from random import Random

from agentsynth.generate.candidates import Origin, Proposal
from agentsynth.generate.methods import documents
from agentsynth.generate.methods.base import PLAIN_SEED, Material, Method
from agentsynth.generate.plans import Planned
from agentsynth.generate.proposing import Ground, describing, grounds, news
from agentsynth.generate.refusal import Refusal
from agentsynth.records import Json

_WALKS = 20  # that are tried for one proposal


class Backtranslate(Method):
    reads = "document"

    def __init__(self, material: Material) -> None:
        super().__init__(material)
        self._passages = documents.read_passages(material) if material.path else []

    def equip(self, data: Json, home: Path) -> Json:
        return documents.with_search(data, home, self._passages) if self._passages else data

    async def prepare(self) -> None:
        if not self._passages:
            found = await grounds(self.bench, self.bench.sources())
            self._grounds = [ground for ground in found if ground.traces]
            if not self._grounds:
                raise self.lacking(PLAIN_SEED)

    async def propose(self, number: int, name: str, rng: Random) -> Proposal:
        if self._passages:
            # Each passage once before any is used again, and not from the start of the file.
            order = Random(0).sample(self._passages, len(self._passages))
            return documents.Question(self.bench, name, order[number % len(order)])
        for attempt in range(_WALKS):
            try:
                return await self._walk(rng.choice(self._grounds), name, f"{name}/{attempt}", rng)
            except Refusal:
                continue
        raise Refusal("no_walk", f"None of {_WALKS} walks changed the state or found anything.")

    async def _walk(self, ground: Ground, name: str, seed: str, rng: Random) -> Proposal:
        tools = rng.sample(
            list(ground.traces), min(rng.choice([1, 1, 2, 2, 3]), len(ground.traces))
        )
        calls = [Planned(tool=tool, args={}) for tool in tools]
        trace = await self.bench.runner.run(ground.source, calls, seed)
        tell = []
        for ran in trace.ran:
            if ran.call.tool in tools and not ran.changes:
                if not (found := [each for each in news(trace) if each in ran.values]):
                    raise Refusal("no_walk", f"{ran.call.tool} finds nothing to tell.")
                tell.append(f"{{{rng.choice(found)}}}")
        origin = Origin("walk", (ground.source.name,))
        return describing(self.bench, name, origin, ground.source, trace, tell)
