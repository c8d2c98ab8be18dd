"""Checking the entries under `failure_modes`."""

import runpy
from typing import Any

from agentsynth.modes import Mode, built_in, modes_in
from agentsynth.modes.described import Described
from agentsynth.scenario.document import Document, Where, suggestion
from agentsynth.scenario.model import Template, suits
from agentsynth.scenario.spec import ScenarioSpec
from agentsynth.scenario.toolkit import Toolkit
from agentsynth.scenario.validation import validate


def read_modes(
    document: Document, spec: ScenarioSpec, toolkit: Toolkit, templates: list[Template]
) -> dict[str, list[Mode]]:
    modes: dict[str, list[Mode]] = {}
    all_tasks_read = len(templates) == len(document.data["tasks"]) and toolkit.complete
    for name, setups in spec.failure_modes.items():
        for index, options in enumerate(setups):
            at: Where = ("failure_modes", name)
            at = (*at, index) if document.has((*at, index)) else at
            kind = _mode_class(document, name, options, at)
            options = {key: value for key, value in options.items() if key != "file"}
            if not kind or not (mode := validate(document, kind, options, at)):
                continue
            problems = len(document.problems)
            _check_names(document, mode, toolkit, templates if all_tasks_read else None, at)
            fits = any(suits(mode, template) for template in templates)
            if not fits and all_tasks_read and len(document.problems) == problems:
                document.complain(at, f"fits no task. {mode.requires}".strip())
            modes.setdefault(name, []).append(mode)
    return modes


def _mode_class(
    document: Document, name: str, options: dict[str, Any], at: Where
) -> type[Mode] | None:
    if "rewrite_as" in options:
        return type(name, (Described,), {"name": name, "__module__": __name__})
    known = built_in()
    if "file" in options:
        path = document.path.parent / str(options["file"])
        try:
            known = modes_in(runpy.run_path(str(path)))
        except Exception as error:
            document.complain(
                (*at, "file"), f"{path} cannot be run: {type(error).__name__}: {error}"
            )
            return None
    if name not in known:
        document.complain(at, f"is not a failure mode. {suggestion(name, known)}")
    return known.get(name)


def _check_names(
    document: Document, mode: Mode, toolkit: Toolkit, templates: list[Template] | None, at: Where
) -> None:
    for key in ("tool", "confirm_with", "urge"):
        if tool := getattr(mode, key, None):
            toolkit.check_tool(tool, (*at, key))
    for task in set(mode.tasks or ()) - document.data["tasks"].keys():
        fix = suggestion(task, document.data["tasks"])
        document.complain((*at, "tasks"), f"there is no task `{task}`. {fix}")
    slots = {name for template in templates or () for name in template.outline.slots}
    for key in ("slot", "of", "among") if templates else ():
        if (slot := getattr(mode, key, None)) and slot not in slots:
            document.complain((*at, key), f"no task has a slot `{slot}`. {suggestion(slot, slots)}")
