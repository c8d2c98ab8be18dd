"""The scenarios, toolkits and sandboxes that come with agentsynth."""

import json
import shutil
from pathlib import Path

from agentsynth.modes import built_in
from agentsynth.records import Json
from agentsynth.scenario.spec import ScenarioSpec

SCHEMA_FILE = "scenario.schema.json"
_PACKAGE = Path(__file__).parents[1]


def starter_folder(name: str) -> Path:
    """A wheel carries them inside the package; a checkout has them beside it."""
    packaged = _PACKAGE / "starter" / name
    return packaged if packaged.is_dir() else _PACKAGE.parent / name


def json_schema() -> Json:
    """For editors. It also describes the options of the built-in failure modes."""
    schema = ScenarioSpec.model_json_schema()
    options = {}
    for name, mode in sorted(built_in().items()):
        one = mode.model_json_schema()
        schema["$defs"] |= one.pop("$defs", {}) | {name: one}
        reference = {"$ref": f"#/$defs/{name}"}
        options[name] = {
            "anyOf": [reference, {"type": "array", "items": reference}, {"type": "null"}]
        }
    schema["properties"]["failure_modes"]["anyOf"][-1]["properties"] = options
    return schema


def init(folder: Path) -> tuple[list[Path], list[Path]]:
    """Copy the starter files into `folder`. Returns those written, and those already there."""
    written, kept = [], []
    for name in ("scenarios", "tools", "sandboxes"):
        source = starter_folder(name)
        for file in sorted(source.rglob("*")):
            target = folder / name / file.relative_to(source)
            if file.is_dir() or "__pycache__" in file.parts or file.name == SCHEMA_FILE:
                continue
            if target.exists():
                kept.append(target)
            else:
                target.parent.mkdir(parents=True, exist_ok=True)
                written.append(Path(shutil.copy(file, target)))
    (folder / "scenarios" / SCHEMA_FILE).write_text(json.dumps(json_schema(), indent=1) + "\n")
    return written, kept
