"""Choosing what to draw next: by weight, and so that every pair of dimensions gets covered."""

import itertools
from collections import Counter
from dataclasses import dataclass
from random import Random
from typing import TypeVar

from agentsynth.records import Task
from agentsynth.scenario import Scenario, Template
from agentsynth.scenario.spec import Case
from agentsynth.text.personas import PERSONAS

T = TypeVar("T")
Pair = tuple[str, ...]

_CANDIDATES = 24  # compared for each cell, while pairs are left to cover
_BARREN_CELLS = 150  # in a row without a new pair, after which coverage is taken as complete
_GIVE_UP_AFTER = 4  # cells in which a mode never applied to a template


@dataclass(frozen=True)
class Cell:
    scenario: Scenario
    template: Template
    language: str
    persona: str = "plain"
    modes: tuple[str, ...] = ()
    case: Case | None = None  # where the cell is pinned

    @classmethod
    def of(cls, scenario: Scenario, case: Case) -> "Cell":
        template, modes = scenario.templates[case.task], tuple(sorted(case.modes))
        return cls(scenario, template, case.language, case.persona, modes, case)

    def pairs(self) -> set[Pair]:
        fixed = [f"{self.scenario.name}/{self.template.name}", self.language, self.persona]
        with_modes = {(value, mode) for value in fixed for mode in self.modes or ["plain"]}
        return with_modes | set(itertools.combinations(fixed, 2))


class Matrix:
    def __init__(self, scenarios: list[Scenario], seed: int, *, has_model: bool) -> None:
        self._rng = Random(f"{seed}/matrix")
        self._templates = {
            (scenario, template): template.spec.weight
            for scenario in scenarios
            for template in scenario.templates.values()
            if not scenario.spec.cases
        }
        self._modes = {
            template: {
                name: sum(mode.weight for mode in setups)
                for name, setups in scenario.modes_for(template).items()
                if has_model or not setups[0].needs_model
            }
            for scenario, template in self._templates
        }
        self._covered: set[Pair] = set()
        self._barren = 0
        self._misses: Counter[tuple[Template, str]] = Counter()
        self._proven: set[tuple[Template, str]] = set()

    def plan(self, count: int) -> list[Cell]:
        planned, cells = set(self._covered), []
        for _ in range(count if self._templates else 0):
            # One roll sets the difficulty of all candidates, or coverage would favour the hardest.
            roll = self._rng.random()
            tries = _CANDIDATES if self._barren < _BARREN_CELLS else 1
            candidates = [self._candidate(roll) for _ in range(tries)]
            cell = max(candidates, key=lambda each: len(each.pairs() - planned))
            self._barren = 0 if cell.pairs() - planned else self._barren + 1
            planned |= cell.pairs()
            cells.append(cell)
        return cells

    def record(self, cell: Cell, drawn: bool) -> None:
        """Learn which modes a template can really carry. Call it in the order of planning."""
        if drawn:
            self._covered |= cell.pairs()
            self._proven.update((cell.template, mode) for mode in cell.modes)
        elif len(cell.modes) == 1 and (key := (cell.template, cell.modes[0])) not in self._proven:
            self._misses[key] += 1
            if self._misses[key] >= _GIVE_UP_AFTER:
                self._modes[cell.template].pop(cell.modes[0], None)

    def gave_up_on(self, scenario: str, mode: str) -> bool:
        """Has it been dropped from all the scenario's templates?"""
        return not any(mode in self._modes[t] for s, t in self._templates if s.name == scenario)

    def _choose(self, weights: dict[T, float]) -> T:
        return self._rng.choices(list(weights), [each or 1e-12 for each in weights.values()])[0]

    def _candidate(self, roll: float) -> Cell:
        scenario, template = self._choose(self._templates)
        mix = scenario.spec.mix.model_dump()
        levels = list(itertools.accumulate(scenario.spec.mix.by_mode_count))
        wanted = sum(roll * levels[-1] >= level for level in levels[:-1])
        available = self._modes[template]
        modes: list[str] = []
        while available and len(modes) < wanted:
            modes.append(name := self._choose(available))
            available = {
                other: weight
                for other, weight in available.items()
                if other != name and not any(scenario.modes[n][0].solitary for n in (name, other))
            }
        return Cell(
            scenario,
            template,
            self._choose({each: mix["language"].get(each, 1) for each in template.spec.say}),
            self._choose({each: mix["persona"].get(each, 1) for each in PERSONAS}),
            tuple(sorted(modes)),
        )


def case_of(task: Task) -> Case:
    """The case that makes this task again."""
    fields = task.model_dump(
        mode="json", include={"seed", "language", "persona", "modes", "split", "lineage"}
    )
    return Case(task=task.template, slots=task.pinned, **fields)
