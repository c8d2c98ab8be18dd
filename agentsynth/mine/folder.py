"""The output: an ordinary scenario folder, to which later minings add cases."""

import tempfile
from pathlib import Path

from agentsynth.errors import BadInput
from agentsynth.files import write_whole
from agentsynth.records import Json, Task
from agentsynth.scenario import Scenario, load_scenarios
from agentsynth.scenario.copying import ANOTHER_OUT, copy_scenario, file_in, refuse_inside
from agentsynth.scenario.document import Document, read_text
from agentsynth.scenario.dumping import case_lines, with_cases_last
from agentsynth.scenario.spec import Case
from agentsynth.tasks import case_of

_HEADER = "# Written by `agentsynth mine`, which adds to `cases`. Keep them last in this file.\n"


class Folder:
    def __init__(self, path: Path, scenarios: list[Scenario], sandbox: str | None = None) -> None:
        """Refuses, before any work is done, a folder that cases cannot be added to."""
        self.path = path
        if path.is_file():
            raise BadInput(f"{path} is a file. {ANOTHER_OUT}")
        for entry in sorted(path.glob("[!.]*")):
            file = file_in(path, entry.name)
            if not (file.is_file() and read_text(file).startswith(_HEADER)):
                raise BadInput(
                    f"{path} holds {entry.name}, which mining did not write. {ANOTHER_OUT}"
                )
        self.cases: dict[Scenario, list[Case]] = {}
        for scenario in scenarios:
            refuse_inside(path, scenario)
            if (file := file_in(path, scenario.name)).exists():
                (copy,) = load_scenarios(file, sandbox=sandbox)
                if _substance(copy) != _substance(scenario):
                    raise BadInput(f"{file} and {scenario.path} have come to differ. {ANOTHER_OUT}")
                if list(Document(file).data)[-1] != "cases":
                    raise BadInput(f"{file} must end with its `cases`. Move them to the end.")
                self.cases[scenario] = copy.spec.cases

    def add(self, scenario: Scenario, tasks: list[Task]) -> None:
        """With no tasks nothing is written, since a scenario without cases draws its own."""
        if not tasks:
            return
        cases = (case_of(task).model_dump(exclude_defaults=True) for task in tasks)
        file = file_in(self.path, scenario.name)
        if file.exists():
            write_whole(file, f"{read_text(file).rstrip()}\n{case_lines(cases)}")
            return
        self.path.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".", dir=self.path) as hidden:
            home = Path(hidden, scenario.name)
            home.mkdir()
            text = _HEADER + with_cases_last(copy_scenario(scenario, home), cases)
            (home / file.name).write_text(text, "utf-8")
            home.rename(file.parent)


def _substance(scenario: Scenario) -> object:
    """All that decides what task a case makes, wherever the files are."""
    with_paths = {"name", "tools", "python", "state", "system", "failure_modes", "shared", "cases"}
    builds: Json = {"sandbox": {"build"}, "services": {"__all__": {"build"}}}
    return (
        scenario.spec.model_dump(exclude=dict.fromkeys(with_paths, True) | builds),
        scenario.fingerprint.get("the images' files"),
        scenario.blueprint.for_worker(),
        scenario.system,
        {name: [mode.model_dump() for mode in each] for name, each in scenario.modes.items()},
    )
