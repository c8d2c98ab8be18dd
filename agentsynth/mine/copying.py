"""Copying a scenario, with every file that it names, into a folder of its own."""

import re
import shutil
from decimal import Decimal
from itertools import count
from pathlib import Path

import yaml

from agentsynth.records import Json
from agentsynth.scenario import Scenario
from agentsynth.scenario.document import Document

_NAME_FILES = ("file", "openapi", "build")

_NO_FOLDING = 1 << 30
_PLAIN = re.compile(r"(?i)(?!(?:true|false|null)$)[^\W\d]")


class _Dumper(yaml.SafeDumper):
    """Scenarios are read by YAML 1.2's rules, and PyYAML writes by 1.1's."""

    def ignore_aliases(self, data: object) -> bool:
        return True

    def text(self, value: str) -> yaml.Node:
        style = None if _PLAIN.match(value) and value.isprintable() else '"'
        return self.represent_scalar("tag:yaml.org,2002:str", value, style)

    def decimal(self, value: float) -> yaml.Node:
        digits = f"{Decimal(repr(value)):f}"  # never with an exponent
        return self.represent_scalar("tag:yaml.org,2002:float", digits + ".0" * ("." not in digits))


_Dumper.add_representer(str, _Dumper.text)
_Dumper.add_representer(float, _Dumper.decimal)


def as_yaml(data: object, *, one_line: bool = False) -> str:

    return yaml.dump(
        data,
        Dumper=_Dumper,
        sort_keys=False,
        allow_unicode=True,
        default_flow_style=one_line,
        width=_NO_FOLDING,
    )


def copy_scenario(scenario: Scenario, home: Path) -> Json:
    """Copy its files into `home`. Returns its YAML data, without cases, for a file there."""
    spec, data = scenario.spec, Document(scenario.path).data
    copies: dict[Path, str] = {}

    def copy(name: str) -> str:
        source = scenario.path.parent / name
        if source not in copies:
            places = (
                Path(
                    "files" + f"-{n}" * (n > 1),
                    source.resolve().name if source.is_dir() else source.name,
                )
                for n in count(1)
            )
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
