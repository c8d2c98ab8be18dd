"""The output: an ordinary scenario folder, to which later minings add cases."""

import tempfile
from pathlib import Path

from agentsynth.errors import BadInput
from agentsynth.files import write_whole
from agentsynth.mine.copying import as_yaml, copy_scenario
from agentsynth.records import Json, Task
from agentsynth.scenario import Scenario, load_scenarios
from agentsynth.scenario.document import Document, read_text
from agentsynth.scenario.spec import Case
from agentsynth.tasks import case_of

_HEADER = "# Written by `agentsynth mine`, which adds to `cases`. Keep them last in this file.\n"
_ANOTHER = "Choose another --out."


class Folder:
    def __init__(self, path: Path, scenarios: list[Scenario], sandbox: str | None = None) -> None:
        """Refuses, before any work is done, a folder that cases cannot be added to."""
        self.path = path
        if path.is_file():
            raise BadInput(f"{path} is a file. {_ANOTHER}")
        for entry in sorted(path.glob("[!.]*")):
            file = self._file(entry.name)
            if not (file.is_file() and read_text(file).startswith(_HEADER)):
                raise BadInput(f"{path} holds {entry.name}, which mining did not write. {_ANOTHER}")
        self.cases: dict[Scenario, list[Case]] = {}
        for scenario in scenarios:
            for fixture in scenario.spec.state.fixture:
                if path.resolve().is_relative_to((scenario.path.parent / fixture).resolve()):
                    raise BadInput(f"{path} is inside a fixture of {scenario.name}. {_ANOTHER}")
            if (file := self._file(scenario.name)).exists():
                (copy,) = load_scenarios(file, sandbox=sandbox)
                if _substance(copy) != _substance(scenario):
                    raise BadInput(f"{file} and {scenario.path} have come to differ. {_ANOTHER}")
                if list(Document(file).data)[-1] != "cases":
                    raise BadInput(f"{file} must end with its `cases`. Move them to the end.")
                self.cases[scenario] = copy.spec.cases

    def add(self, scenario: Scenario, tasks: list[Task]) -> None:
        """With no tasks nothing is written, since a scenario without cases draws its own."""
        if not tasks:
            return
        cases = (case_of(task).model_dump(exclude_defaults=True) for task in tasks)
        lines = "".join(f"- {as_yaml(case, one_line=True)}" for case in cases)
        file = self._file(scenario.name)
        if file.exists():
            write_whole(file, f"{read_text(file).rstrip()}\n{lines}")
            return
        self.path.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".", dir=self.path) as hidden:
            home = Path(hidden, scenario.name)
            home.mkdir()
            text = f"{_HEADER}{as_yaml(copy_scenario(scenario, home))}cases:\n{lines}"
            (home / file.name).write_text(text, "utf-8")
            home.rename(file.parent)

    def _file(self, name: str) -> Path:
        return self.path / name / f"{name}.yaml"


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
