"""A scenario that has been read and checked."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import cast

from agentsynth.modes import Mode, Outline
from agentsynth.records import Json, Obligation, Task
from agentsynth.sandbox.blueprint import Blueprint
from agentsynth.scenario.document import Where
from agentsynth.scenario.spec import ScenarioSpec, TaskSpec
from agentsynth.text.slots import Language, Locale


@dataclass(frozen=True, eq=False)
class Template:
    """One entry under `tasks`, from which tasks are drawn. Hooks are in the worker's terms."""

    name: str
    spec: TaskSpec
    outline: Outline
    draw: Json
    prepare: Json | None
    solver: Json | None
    checkers: list[Json]
    obligations: list[Obligation]
    place: Callable[[Where], str]  # "file:line: field" of a part of the entry


@dataclass(frozen=True, eq=False)
class Scenario:
    name: str
    path: Path
    spec: ScenarioSpec
    blueprint: Blueprint
    system: str
    schemas: dict[str, Json]
    templates: dict[str, Template]
    modes: dict[str, list[Mode]]  # by name; a mode may be set up in several ways
    fingerprint: dict[str, str]  # a digest of each source, under a name fit for messages

    @property
    def generator(self) -> str | None:
        """The model that wrote its tasks, if one did."""
        marked = (case.lineage for case in self.spec.cases if "generator" in case.lineage)
        return next((str(lineage["generator"]) for lineage in marked), None)

    @property
    def authored(self) -> bool:
        """No model wrote its calls, so they may run where there is no sandbox."""
        return self.generator is None

    def locale(self, language: str) -> Locale:
        glossary = self.spec.glossary.get(cast(Language, language), {})
        # An agent that is not told the year would have to make it up for "January 12".
        says_years = str(self.spec.now.year) not in self.system
        return Locale(language, self.spec.currency, glossary, says_years)

    def modes_for(self, template: Template) -> dict[str, list[Mode]]:
        fitting = {
            name: [mode for mode in setups if suits(mode, template)]
            for name, setups in self.modes.items()
        }
        return {name: setups for name, setups in fitting.items() if setups}

    def system_for(self, task: Task) -> str:
        return f"{self.system}\n\n{task.system_note}".strip() if task.system_note else self.system

    def tools_for(self, task: Task) -> list[Json]:
        tools = self.schemas | task.tool_edits
        # An added tool is sorted in among the rest, so that its place does not give it away.
        names = sorted(tools) if tools.keys() - self.schemas.keys() else tools
        return [{"type": "function", "function": tools[name]} for name in names if tools[name]]


def suits(mode: Mode, template: Template) -> bool:
    return (mode.tasks is None or template.name in mode.tasks) and mode.fits(template.outline)


def clock_values(now: datetime) -> Json:
    """What every template may use besides slots."""
    return {"now": now.strftime("%Y-%m-%d %H:%M"), "today": now.date().isoformat()}
