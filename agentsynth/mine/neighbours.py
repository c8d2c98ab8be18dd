"""Making tasks to order: ones that meet some conditions, and twins that lack one of them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from random import Random

from agentsynth.agent import prove
from agentsynth.mine.conditions import Condition, Conditions, Traits, named
from agentsynth.records import Task
from agentsynth.sandbox import CodeBroken, EpisodeDied, Pool
from agentsynth.scenario import Scenario, Template
from agentsynth.scenario.spec import Case
from agentsynth.tasks import Cell, Drafter, Drawing, case_of
from agentsynth.text.personas import PERSONAS

Filter = Callable[[Traits], bool]

_DRAFTS = 24  # tried for one task before it is given up


class Neighbours:
    def __init__(self, pools: dict[Scenario, Pool]) -> None:
        self.pools = pools
        self.scenarios = {scenario.name: scenario for scenario in pools}
        self._drawing = Drawing(pools, 0)

    def traits(self, task: Task, idle_modes: tuple[str, ...] = ()) -> Traits:
        return Traits(task, self.scenarios[task.scenario].templates[task.template], idle_modes)

    async def make(
        self, scenario: Scenario, case: Case, wanted: Filter = lambda _: True
    ) -> Traits | None:
        """The case's task, if it can be made, is wanted, and passes by its own solution."""
        template = scenario.templates[case.task]  # which may have changed since the run
        if case.language not in template.spec.say or not _modes_fit(scenario, template, case.modes):
            return None
        task = await self._drawing.pinned(scenario, case)
        if task.broken or not wanted(self.traits(task)):
            return None
        return None if await prove(scenario, task, self.pools[scenario]) else self.traits(task)

    async def draw(
        self, cells: Sequence[Cell], seed: str, conditions: Conditions, wanted: Filter = bool
    ) -> Traits | None:
        """A new task from one of the cells that meets the conditions."""
        rng = Random(seed)
        for attempt in range(_DRAFTS if cells else 0):
            cell = rng.choice(cells)
            case = _case(cell, f"{seed}/{attempt}")
            found = await self.make(
                cell.scenario, case, lambda each: each.meets(conditions) and wanted(each)
            )
            if found:
                return found
        return None

    async def twin(self, traits: Traits, condition: Condition, rest: Conditions) -> Traits | None:
        """The same task with nothing changed but the condition, where there is such a task."""
        scenario, case = self.scenarios[traits.task.scenario], case_of(traits.task)
        edits: list[dict[str, object]] = []
        if condition.kind == "mode":
            edits = [{"modes": [mode for mode in case.modes if mode != condition.name]}]
        elif condition.kind == "language":
            edits = [{"language": language} for language in traits.template.spec.say]
        elif condition.kind == "persona":
            edits = [{"persona": persona} for persona in PERSONAS]
        elif condition.kind == "slot":
            # A whole draw is pinned: other slots, the answer among them, may depend on this one.
            edits = [{"slots": slots} for slots in await self._siblings(traits, condition.name)]
        for edit in edits:
            found = await self.make(
                scenario,
                case.model_copy(update=edit),
                lambda each: each.meets(rest) and not each.has(condition),
            )
            if found:
                return found
        return None

    async def across_the_limit(self, traits: Traits) -> Traits | None:
        """The same request, by the same dice, where policy gives it the opposite answer."""
        scenario, ours = self.scenarios[traits.task.scenario], traits.template
        for other in scenario.templates.values():
            if _said(ours) == _said(other) and (_forbids(ours, other) or _forbids(other, ours)):
                modes = [mode for mode in traits.task.modes if mode in scenario.modes_for(other)]
                edit = {"task": other.name, "modes": modes, "slots": {}}
                if traits.task.language in other.spec.say:
                    return await self.make(scenario, case_of(traits.task).model_copy(update=edit))
        return None

    async def _siblings(self, traits: Traits, slot: str) -> list[dict[str, object]]:
        task = traits.task
        outline = traits.template.outline
        if task.pinned or slot not in outline.slots or task.language not in outline.say:
            return []
        scenario = self.scenarios[task.scenario]
        drafter = Drafter(Cell.of(scenario, case_of(task)), task.seed, self.pools[scenario])
        try:
            return await drafter.siblings(slot, wanted=6)  # some lie on this side of a threshold
        except (CodeBroken, EpisodeDied):
            return []


def cells_meeting(scenarios: Sequence[Scenario], conditions: Conditions) -> list[Cell]:
    """Every cell that has just the conditions' modes, and whose tasks may meet the rest."""
    modes = tuple(named(conditions, "mode"))
    cells = [
        Cell(scenario, template, language, persona, modes)
        for scenario in scenarios
        for template in scenario.templates.values()
        if _modes_fit(scenario, template, modes)
        for language in template.spec.say
        for persona in PERSONAS
    ]
    cells = [cell for cell in cells if all(may_meet(cell, each) for each in conditions)]
    return [cell for cell in cells if _in_the_mix(cell)] or cells


def may_meet(cell: Cell, condition: Condition) -> bool:
    outline = cell.template.outline
    offered = {
        "mode": cell.modes,
        "tool": outline.calls,
        "task": [f"{cell.scenario.name}/{outline.name}"],
        "language": [cell.language],
        "persona": [cell.persona],
        "slot": outline.slots,
        "wording": outline.say[cell.language],
    }
    return condition.kind not in offered or condition.name in offered[condition.kind]


def harder(cell: Cell) -> list[Cell]:
    """The cell with each further mode that it can carry."""
    further = (
        tuple(sorted({*cell.modes, mode})) for mode in _offered(cell.scenario, cell.template)
    )
    return [
        replace(cell, modes=modes)
        for modes in further
        if modes != cell.modes and _modes_fit(cell.scenario, cell.template, modes)
    ]


def _offered(scenario: Scenario, template: Template) -> list[str]:
    setups = scenario.modes_for(template)
    return [name for name in setups if not setups[name][0].needs_model]


def _modes_fit(scenario: Scenario, template: Template, modes: Sequence[str]) -> bool:
    return set(modes) <= set(_offered(scenario, template)) and not (
        len(modes) > 1 and any(scenario.modes[mode][0].solitary for mode in modes)
    )


def _in_the_mix(cell: Cell) -> bool:
    mix = cell.scenario.spec.mix
    left_out = {key for each in (mix.language, mix.persona) for key, w in each.items() if not w}
    return left_out.isdisjoint((cell.language, cell.persona))


def _case(cell: Cell, seed: str) -> Case:
    fields = {"language": cell.language, "persona": cell.persona, "modes": list(cell.modes)}
    return Case.model_validate({"task": cell.template.name, "seed": seed, **fields})


def _said(template: Template) -> set[str]:
    return {slot.name for slot in template.outline.said()}


def _forbids(one: Template, other: Template) -> bool:
    return any(r.kind == "never" and r.tool in other.outline.calls for r in one.obligations)
