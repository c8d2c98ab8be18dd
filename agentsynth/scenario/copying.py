"""Copying a scenario, with every file that it names, into a folder of its own."""

import shutil
from itertools import count
from pathlib import Path

from agentsynth.errors import BadInput
from agentsynth.records import Json
from agentsynth.scenario.document import Document
from agentsynth.scenario.model import Scenario

_NAME_FILES = ("file", "openapi", "build")
ANOTHER_OUT = "Choose another --out."


def refuse_inside(out: Path, scenario: Scenario) -> None:
    """A folder that is copied with the scenario cannot also hold the copy."""
    fixtures = (scenario.path.parent / name for name in scenario.spec.state.fixture)
    for folder in (*fixtures, *scenario.blueprint.build_folders):
        if out.resolve().is_relative_to(folder.resolve()):
            raise BadInput(f"{out} is inside {folder}, a part of {scenario.name}. {ANOTHER_OUT}")


def file_in(folder: Path, name: str) -> Path:
    """Where a folder of copies has the scenario of this name, beside its own files."""
    return folder / name / f"{name}.yaml"


def copy_scenario(scenario: Scenario, home: Path) -> Json:
    """Copy its files into `home`. Returns its YAML data, without cases, for a file there."""
    spec, data = scenario.spec, Document(scenario.path).data
    copies: dict[Path, str] = {}

    def copy(name: str) -> str:
        source = scenario.path.parent / name
        if source not in copies:
            own_name = source.resolve().name if source.is_dir() else source.name
            places = (Path("files" + f"-{n}" * (n > 1), own_name) for n in count(1))
            place = next(each for each in places if not (home / each).exists())
            _copy(source, home / place)
            copies[source] = place.as_posix()
        return copies[source]

    def with_copy(part: Json) -> Json:
        named = [key for key in _NAME_FILES if part.get(key) not in (None, "shell")]
        return part | {key: copy(part[key]) for key in named}

    if isinstance(sandbox := scenario.blueprint.image, Path) and not spec.sandbox.build:
        _copy(sandbox, home / "sandboxes" / sandbox.name)
    moved = {
        "tools": [with_copy(tool.model_dump(exclude_unset=True)) for tool in spec.tools],
        "python": list(map(copy, spec.python)),
        "state": spec.state.model_dump(exclude_unset=True)
        | {"fixture": list(map(copy, spec.state.fixture))},
        "system": with_copy(spec.system.model_dump(exclude_unset=True)),
        "services": {name: with_copy(each) for name, each in data.get("services", {}).items()},
        "failure_modes": {
            name: list(map(with_copy, setups)) for name, setups in spec.failure_modes.items()
        },
    }
    moved |= {"sandbox": with_copy(data["sandbox"])} if spec.sandbox.build else {}
    # The anchors under `shared` have been expanded where they are used.
    kept = {key: moved.get(key, data[key]) for key in data if key not in ("cases", "shared")}
    kept |= {"system": moved["system"]} if scenario.system else {}  # perhaps from --system
    return {"name": scenario.name} | kept


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir():
        shutil.copytree(source, target, symlinks=True, ignore=shutil.ignore_patterns("__pycache__"))
    else:
        shutil.copy(source, target)
