"""Drawing a candidate's cases, and putting each through `check`."""

import re
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path
from typing import get_args

from agentsynth.check import check_task
from agentsynth.errors import BadInput
from agentsynth.generate.candidates import Candidate, with_candidates
from agentsynth.generate.off_limits import OffLimits
from agentsynth.generate.refusal import Refusal
from agentsynth.modes import built_in
from agentsynth.records import Json, Task
from agentsynth.sandbox import Pool
from agentsynth.scenario import Scenario, load_scenarios
from agentsynth.scenario.dumping import as_yaml
from agentsynth.scenario.spec import Persona
from agentsynth.tasks import Cell, Drawing

_DRAWS_PER_CASE = 4
_FEWEST_DRAWS = 16
_PLACE = re.compile(r"\S*\.yaml:\d+: (?:tasks\.[\w-]+\.?)?")


def load_staged(data: Json, file: Path, sandbox: str | None) -> Scenario:
    file.write_text(as_yaml(data), "utf-8")
    try:
        return load_scenarios(file, sandbox=sandbox)[0]
    finally:
        file.unlink()


@dataclass
class Trial:
    data: Json  # of the scenario, as it is staged in `home`
    home: Path
    pool: Pool
    off_limits: OffLimits
    cases: int
    seed: int
    sandbox: str | None

    async def plain(self, candidate: Candidate) -> list[Task]:
        """Draws that the tools refuse are passed over. Most of the others must pass `check`."""
        scenario = self._load(candidate)
        template = scenario.templates[candidate.name]
        personas = cycle(get_args(Persona) if candidate.origin.scripted_personas else ["plain"])
        branches = 2 if candidate.gist and candidate.gist.condition else 1
        wanted = max(self.cases, branches)
        passed: dict[str, Task] = {}
        failures, passed_over = [], "every draw is an evaluation item."
        for number in range(max(_DRAWS_PER_CASE * wanted, _FEWEST_DRAWS)):
            cell = Cell(scenario, template, next(iter(template.spec.say)), next(personas))
            task = await self._draw(cell, f"{candidate.name}/{number}")
            if task and task.broken:
                passed_over = task.broken
            elif task and _decision(task) not in passed:
                alike = sum(_writes(each) == _writes(task) for each in passed.values())
                if branches == 2 and alike >= (wanted + _writes(task)) // 2:
                    continue
                if problem := await self._problem(cell, task, candidate):
                    failures.append(problem)
                else:
                    passed[_decision(task)] = task
            if len(passed) == wanted or len(failures) > len(passed) + 1:
                break
        if len(failures) > len(passed) or not passed:
            raise Refusal("check", _PLACE.sub("", failures[0] if failures else passed_over)[:400])
        if len(set(map(_writes, passed.values()))) < branches:
            raise Refusal("check", "No draw takes the other branch of the condition.")
        return list(passed.values())

    async def under_modes(self, candidate: Candidate) -> list[Task]:
        """One for each mode that fits and passes `check`. Sets up the built-in ones that do."""
        scenario = self._load(candidate)
        template = scenario.templates[candidate.name]
        own = scenario.modes_for(template)
        new = (name for name in candidate.origin.modes if name not in own)
        candidate.modes = tuple(name for name in new if built_in()[name]().fits(template.outline))
        scenario = self._load(candidate)
        template, passed = scenario.templates[candidate.name], {}
        for name in scenario.modes_for(template):
            cell = Cell(scenario, template, next(iter(template.spec.say)), modes=(name,))
            task = await self._draw(cell, f"{candidate.name}/{name}", _DRAWS_PER_CASE)
            if task and not task.broken and not await self._problem(cell, task, None):
                passed[name] = task
        candidate.modes = tuple(name for name in candidate.modes if name in passed)
        return list(passed.values())

    def _load(self, candidate: Candidate) -> Scenario:
        try:
            data = with_candidates(self.data, [candidate])
            return load_staged(data, self.home / f".{candidate.name}.yaml", self.sandbox)
        except BadInput as error:
            raise Refusal("check", _PLACE.sub("", str(error).partition("\n")[2])[:400]) from error

    async def _draw(self, cell: Cell, seed: str, attempts: int = 1) -> Task | None:
        drawing = Drawing({cell.scenario: self.pool}, self.seed)
        task = await drawing.draft(cell, f"{self.seed}/{seed}", attempts)
        if task and not task.broken:
            quoted = any(self.off_limits.source_of(each.text) for each in task.requests)
            if quoted or self.off_limits.has_subject(task, cell.template):
                return None
        return task

    async def _problem(self, cell: Cell, task: Task, plain: Candidate | None) -> str:
        if plain and plain.gist and plain.gist.writes is not None:
            changed = sum(bool(step.changes) for step in task.solution)
            if changed != plain.gist.writes and not (plain.gist.condition and not changed):
                return "On some draws a call changes nothing, so the reply would be false."
        report = await check_task(cell, task, self.pool)
        problems = [f"{each.what}: {each.detail}" for each in sorted(report.problems)]
        problems += [f"an agent passes that {each.what}" for each in sorted(report.survivors)]
        return f"`check` finds that {problems[0]}" if problems else ""


def _writes(task: Task) -> bool:
    return any(step.changes for step in task.solution)


def _decision(task: Task) -> str:
    """Draws that differ only in slots that the task does not use are one case."""
    return repr([(step.tool, step.arguments, step.text) for step in task.solution])
