"""What a method is."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import ClassVar

from agentsynth.errors import BadInput
from agentsynth.generate.bench import Bench
from agentsynth.generate.candidates import Proposal
from agentsynth.generate.off_limits import OffLimits
from agentsynth.records import Json


@dataclass(frozen=True)
class Material:
    path: Path | None  # what the method's own option names
    against: list[Path]
    off_limits: OffLimits
    notes: list[str]


class Method(ABC):
    reads: ClassVar[str] = ""  # the option that gives it material
    bench: Bench

    def __init__(self, material: Material) -> None:
        """Reads the material, so that a bad file is refused before anything starts."""
        self.material = material

    def equip(self, data: Json, home: Path) -> Json:
        """The scenario's data, with any tools and files that the new tasks need."""
        return data

    @abstractmethod
    async def prepare(self) -> None:
        """Raises BadInput if the scenario gives it nothing to work on."""

    @abstractmethod
    async def propose(self, number: int, name: str, rng: Random) -> Proposal:
        """Calls no model yet. Raises Refusal where it finds nothing to ask for."""

    def lacking(self, what: str) -> BadInput:
        """With the notes, since they say which seeds were left out."""
        return BadInput(" ".join([f"{self.bench.scenario.name} has no {what}", *self.bench.notes]))


PLAIN_SEED = (
    "seed task whose solution is a plain list of calls. Use --method paraphrase, or --method"
    " scenario."
)
