"""What the methods share while they work."""

from dataclasses import dataclass, field
from functools import cached_property

from agentsynth.generate.asking import Asker
from agentsynth.generate.off_limits import OffLimits
from agentsynth.generate.plans import Plan, Source
from agentsynth.generate.refusal import Refusal
from agentsynth.generate.runner import Runner
from agentsynth.generate.seeds import Seed
from agentsynth.generate.similarity import too_close
from agentsynth.scenario import Scenario


@dataclass
class Bench:
    runner: Runner
    asker: Asker
    off_limits: OffLimits
    seeds: list[Seed]
    notes: list[str]
    requests: list[str]  # of the seeds and of all that has been accepted
    accepted: list[tuple[Source, Plan]] = field(default_factory=list)

    @property
    def scenario(self) -> Scenario:
        return self.runner.scenario

    @cached_property
    def known(self) -> str:
        """The author's words, whose names a model may use."""
        return f"{self.scenario.spec.description} {self.scenario.system}"

    def sources(self) -> list[Source]:
        """The draws of plain seeds. That of a task which declines is made to break the policy."""
        plain = [seed.source for seed in self.seeds if seed.plan]
        choices = {name: slot for source in plain for name, slot in source.slots.items()}
        return [source.with_choices(choices) for source in plain]

    def require_new(self, request: str, limit: float) -> None:
        if self.off_limits.source_of(request):
            raise Refusal("evaluation_item", "That request is taken. Write another.")
        if other := too_close(request, self.requests, limit):
            raise Refusal("too_close", f'The request is too much like "{other}". Use other words.')
