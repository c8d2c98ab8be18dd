"""New cases aimed at a group: variants, their contrast twins, and a held-out share of both."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from random import Random

from agentsynth.concurrency import gather
from agentsynth.gate.suites import HeldOut
from agentsynth.mine.conditions import Traits, in_order, named
from agentsynth.mine.leads import Lead, Parent
from agentsynth.mine.neighbours import Neighbours, cells_meeting, harder
from agentsynth.records import Json, Task
from agentsynth.tasks import Cell

VARIANT, TWIN, REPRODUCER = "variant", "twin", "reproducer"

# Of so many variants, one is held out, one carries a further mode, and one gets twins.
# The second of each four is the one held out, so that a group of two has one too.
_HOLD_OUT_EVERY, _HARDER_EVERY, _TWINS_EVERY = 4, 5, 3
_PASSES = 3  # over the variants that are still lacking


@dataclass
class Splits:
    """Who is spoken for. No entity is both trained on and held out."""

    suite: HeldOut
    reserved: set[tuple[str, str]]  # scenario and template, of those with only held-out cases
    entities: dict[str, set[str]] = field(
        default_factory=lambda: {"train": set(), "held_out": set()}
    )
    tasks: set[str] = field(default_factory=set)

    def admits(self, traits: Traits, split: str) -> bool:
        task = traits.task
        if split == "train" and (
            (task.scenario, task.template) in self.reserved or self.suite.among(task.families)
        ):
            return False
        other = self.entities["train" if split == "held_out" else "held_out"]
        return task.id not in self.tasks and other.isdisjoint(traits.entities)

    def add(self, traits: Traits, split: str) -> None:
        self.tasks.add(traits.task.id)
        self.entities[split] |= traits.entities


@dataclass
class Spawner:
    neighbours: Neighbours
    splits: Splits
    lineage: Json  # what all cases share
    seed: int
    tasks: list[Task]  # of the folder, old and new

    @cached_property
    def _generators(self) -> dict[str, str | None]:
        return {name: each.generator for name, each in self.neighbours.scenarios.items()}

    async def spawn(self, lead: Lead, count: int) -> None:
        """Bring the group up to `count` variants, as far as its scenario has that many."""
        if lead.reproducer and not self._of(lead, REPRODUCER):
            self._keep(lead.reproducer, "train", {"group": lead.group.id, "role": REPRODUCER})
        stale = lead.entities
        for attempt in range(_PASSES):
            done = {task.lineage.get("number") for task in self._of(lead, VARIANT)}
            lacking = [number for number in range(count) if number not in done]
            # Drawn together and admitted in order, so that timing decides nothing.
            drawn = await gather(self._variant(lead, n, attempt, stale) for n in lacking)
            for number, (parent, traits) in zip(lacking, drawn, strict=True):
                lineage = {"group": lead.group.id, "parent": parent.trajectory, "number": number}
                kept = traits and self._keep(traits, _split(number), lineage | {"role": VARIANT})
                if traits and kept and number % _TWINS_EVERY == 0:
                    await self._add_twins(lead, traits, _split(number), lineage)
        cases = [task.split for task in self._of(lead, VARIANT, TWIN, REPRODUCER)]
        lead.group.training_cases = cases.count("train")
        lead.group.held_out_cases = cases.count("held_out")
        if not self._of(lead, VARIANT):
            lead.group.uncovered = "No other such task could be drawn. Give its slots more values."

    def _of(self, lead: Lead, *roles: str) -> list[Task]:
        ours = (task for task in self.tasks if task.lineage.get("group") == lead.group.id)
        return [task for task in ours if task.lineage.get("role") in roles]

    def _keep(self, traits: Traits, split: str, lineage: Json) -> bool:
        if admitted := self.splits.admits(traits, split):
            self.splits.add(traits, split)
            # This mark is what keeps a model's calls from running without a sandbox.
            if generator := self._generators[traits.task.scenario]:
                lineage = lineage | {"generator": generator}
            update = {"split": split, "lineage": self.lineage | lineage}
            self.tasks.append(traits.task.model_copy(update=update))
        return admitted

    async def _variant(
        self, lead: Lead, number: int, attempt: int, stale: set[str]
    ) -> tuple[Parent, Traits | None]:
        seed = f"{self.seed}/{lead.group.id}/{number}.{attempt}"
        rng = Random(seed)
        parent = rng.choice(lead.parents)
        cells = _cells(lead, parent, rng)
        if not attempt and _gets_a_mode(lead, parent, number, rng):
            cells = [each for cell in cells for each in harder(cell)]
        # A scenario may have one wording or few entities. The last pass makes do with those.
        strict = attempt < _PASSES - 1
        old = parent.traits and parent.traits.wording
        reword = strict and all(each.kind != "wording" for each in lead.conditions)

        def wanted(traits: Traits) -> bool:
            fresh = stale.isdisjoint(traits.entities if strict else [traits.task.family])
            reworded = not reword or traits.wording != old or len(traits.wordings) == 1
            return fresh and reworded and self.splits.admits(traits, _split(number))

        return parent, await self.neighbours.draw(cells, seed, lead.conditions, wanted)

    async def _add_twins(self, lead: Lead, traits: Traits, split: str, lineage: Json) -> None:
        """Without them a model learns to do the cautious thing always, trigger or no trigger."""
        # With no known cause, any mode may be the trigger.
        triggers = lead.conditions or {each for each in traits.coordinates if each.kind == "mode"}
        twins = {
            f"without {each}": await self.neighbours.twin(traits, each, frozenset())
            for each in in_order(triggers)
        }
        twins["across a policy's limit"] = await self.neighbours.across_the_limit(traits)
        for contrast, twin in twins.items():
            if twin:
                self._keep(twin, split, lineage | {"role": TWIN, "contrast": contrast})


def _split(number: int) -> str:
    return "held_out" if number % _HOLD_OUT_EVERY == 1 else "train"


def _gets_a_mode(lead: Lead, parent: Parent, number: int, rng: Random) -> bool:
    """A cause that names no mode gets them as often as uniform draws do, and crowds none out."""
    if not lead.conditions or named(lead.conditions, "mode"):
        return number % _HARDER_EVERY == _HARDER_EVERY - 1
    plain, *with_modes = parent.cell.scenario.spec.mix.by_mode_count
    return rng.uniform(0, plain + sum(with_modes)) > plain


def _cells(lead: Lead, parent: Parent, rng: Random) -> list[Cell]:
    """A known cause goes to any task that can carry it. Otherwise only the manner may change."""
    home = parent.cell
    if not lead.conditions:
        plain = cells_meeting([home.scenario], frozenset())
        alike = [c for c in plain if (c.template, c.language) == (home.template, home.language)]
        return [replace(cell, modes=home.modes) for cell in alike] or [home]
    cells = cells_meeting([home.scenario], lead.conditions)
    at_home = [cell for cell in cells if cell.template is home.template]
    return at_home if at_home and rng.random() < 0.5 else cells
