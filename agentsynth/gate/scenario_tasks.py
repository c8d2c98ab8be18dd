"""Scenario folders as evaluation sets, which match on task and slots rather than on wording."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from agentsynth.formats.folders import is_corpus_file, not_read, visible_files
from agentsynth.gate.stage import Defect, excerpt
from agentsynth.gate.suites import is_baseline
from agentsynth.records import Json, Trajectory
from agentsynth.store import Run

_YAML = (".yaml", ".yml")
_HAS_TASKS = re.compile(rb"""^\W*tasks["']?\s*:""", re.MULTILINE)


def holds_scenarios(path: Path) -> bool:
    """A data set's folder may hold YAML too, such as its card."""
    if not path.is_dir():
        return path.suffix.lower() in _YAML
    files = (file for file in path.rglob("*") if file.suffix.lower() in _YAML and file.is_file())
    return any(_HAS_TASKS.search(file.read_bytes()) for file in files)


def _data_beside_scenarios(folder: Path) -> list[Path]:
    """What may be an evaluation set: a fixture is named in a scenario, or lies in one that is."""
    files = list(visible_files(folder))
    named = "\n".join(f.read_text(errors="replace") for f in files if f.suffix.lower() in _YAML)
    return [
        file
        for file in files
        if is_corpus_file(file)
        and not is_baseline(file)
        and not any(part in named for part in file.relative_to(folder).parts)
    ]


class ScenarioTasks:
    """A slot with `choices` matches those, and what a case pins. One that is drawn matches any."""

    def __init__(self, paths: list[Path]) -> None:
        self._choices: dict[tuple[str, str], list[tuple[str, Json]]] = defaultdict(list)
        self._paths = paths
        for path in paths:
            from agentsynth.scenario import load_scenarios  # gating logs needs no sandbox code

            for scenario in load_scenarios(path):
                for name, template in scenario.templates.items():
                    choices = template.draw["choices"]
                    pinned = (case.slots for case in scenario.spec.cases if case.task == name)
                    self._choices[scenario.name, name] += [
                        (scenario.path.name, choices | {k: [v] for k, v in slots.items()})
                        for slots in ({}, *filter(None, pinned))
                    ]
        self._unmatchable = 0
        self._scenarios = {scenario for scenario, _ in self._choices}

    def match(self, trajectory: Trajectory, run: Run) -> Defect | None:
        if not self._choices:
            return None
        self._unmatchable += not trajectory.template or trajectory.scenario not in self._scenarios
        entries = self._choices.get((trajectory.scenario, trajectory.template))
        task = run.task(trajectory.task) if entries else None
        for file, choices in entries or ():
            for slots in [request.slots for request in task.requests] if task else [{}]:
                if all(slots[name] in values for name, values in choices.items() if name in slots):
                    evidence = f"task {trajectory.template} of {file}, with {slots}"
                    return Defect("evaluation_task", excerpt(evidence))
        return None

    def notes(self) -> Iterator[str]:
        if self._paths:
            yield (
                f"Decontaminated against the tasks of {', '.join(map(str, self._paths))}, by their"
                " names and slots, not by their wording."
            )
        for folder in filter(Path.is_dir, self._paths):
            yield from not_read(folder, _data_beside_scenarios(folder))
        if self._unmatchable:
            yield (
                f"{self._unmatchable:,} trajectories could not match the evaluation scenarios:"
                f" they were not drawn from one named {' or '.join(sorted(self._scenarios))}."
            )
