"""Reading scenario files, and reporting everything that is wrong with them at once."""

import os
from collections.abc import Iterable
from pathlib import Path

from agentsynth.errors import BadInput
from agentsynth.records import digest
from agentsynth.scenario.document import Document, suggestion
from agentsynth.scenario.mode_entries import read_modes
from agentsynth.scenario.model import Scenario
from agentsynth.scenario.surroundings import blueprint, system_text
from agentsynth.scenario.task_entries import TaskEntry, obligations
from agentsynth.scenario.toolkit import Toolkit
from agentsynth.scenario.validation import validate_scenario


def load_scenarios(path: str | os.PathLike[str]) -> list[Scenario]:
    """The scenario in a file, or all those under a folder."""
    scenarios: dict[str, Scenario] = {}
    problems: list[str] = []
    fixtures: list[Path] = []
    for file in _yaml_files(Path(path)):
        if any(file.resolve().is_relative_to(folder) for folder in fixtures):
            continue
        try:
            document = Document(file)
            scenario = _read(document)
        except BadInput as error:
            problems.append(str(error))
            continue
        if scenario:
            fixtures += [(file.parent / name).resolve() for name in scenario.spec.state.fixture]
            if other := scenarios.get(scenario.name):
                document.complain(("name",), f"{other.path} has that name too. Rename one.")
            scenarios[scenario.name] = scenario
            if not document.problems:
                _check_cases(scenario, document)
        problems += document.problems
    if problems := list(dict.fromkeys(problems)):
        count = f"{len(problems)} problem{'s' * (len(problems) > 1)}"
        raise BadInput("\n".join([f"{count} in the scenarios:", *problems]))
    return sorted(scenarios.values(), key=lambda scenario: scenario.name)


def _yaml_files(path: Path) -> list[Path]:
    """Shallowest first, so that a scenario is read before the YAML files among its fixtures."""
    if path.is_file():
        return [path]
    files = [
        file
        for file in path.rglob("*.[yY]*[lL]")
        if file.suffix.lower() in (".yaml", ".yml")
        and not any(part.startswith(".") for part in file.relative_to(path).parts)
    ]
    if not files:
        problem = "holds no .yaml file" if path.is_dir() else "does not exist"
        raise BadInput(f"{path} {problem}. `agentsynth init` writes scenarios to start from.")
    return sorted(files, key=lambda file: (len(file.parts), file))


def _read(document: Document) -> Scenario | None:
    spec, invalid = validate_scenario(document)
    if spec is None:
        return None
    name = spec.name or document.path.stem
    toolkit = Toolkit(document, spec)
    toolkit.complete &= "python" not in invalid
    shared = list(obligations(spec.rules, toolkit, document, ()))
    # Without the shared slots, every use of one would be reported as well.
    entries = () if "slots" in invalid else spec.tasks
    templates = [TaskEntry(task, spec, toolkit, document).template(shared) for task in entries]
    plan, system = blueprint(name, document, spec, toolkit), system_text(document, spec)
    return Scenario(
        name,
        document.path,
        spec,
        plan,
        system,
        toolkit.schemas,
        {template.name: template for template in templates},
        read_modes(document, spec, toolkit, templates),
        fingerprint={
            "the scenario file": digest(document.data),
            "the system text": digest(system),
            "the Python files": digest(toolkit.sources),
            "the fixtures": digest([plan.sql, plan.json, plan.files]),
        },
    )


def _check_cases(scenario: Scenario, document: Document) -> None:
    for index, case in enumerate(scenario.spec.cases):
        template = scenario.templates.get(case.task)
        known: dict[str, tuple[Iterable[str], Iterable[str]]] = {
            "task": ([case.task], scenario.templates)
        }
        if template:
            known["language"] = [case.language], template.spec.say
            known["modes"] = case.modes, scenario.modes_for(template)
        for field, (names, choices) in known.items():
            for name in set(names) - set(choices):
                fix = suggestion(name, choices)
                document.complain(("cases", index, field), f"`{name}` is not on offer. {fix}")
