"""The scenario, once for each split, with that split's own wordings and entities."""

import random
import shutil
from pathlib import Path

import yaml

HERE = Path(__file__).parent
SHARES = {"train": (0, 0.6), "validation": (0.6, 0.75), "test": (0.75, 1)}


def _dealt(values: range, split: str) -> list[int]:
    start, end = (round(share * len(values)) for share in SHARES[split])
    return sorted(random.Random(0).sample(values, len(values))[start:end])


def write_scenario(folder: Path, split: str, *, plain: bool = False) -> Path:
    scenario = yaml.safe_load((HERE / "desk.yaml").read_text())
    own = yaml.safe_load((HERE / "splits.yaml").read_text())[split]
    tasks = scenario["tasks"]
    for name, task in tasks.items():
        task["say"] = own[name]
    scenario["slots"]["order"]["choices"] = list(map(str, _dealt(range(100, 1000), split)))
    tasks["refund"]["slots"]["amount"]["choices"] = _dealt(range(2, 100), split)
    tasks["redirect"]["slots"]["city"]["choices"] = own["cities"]
    if plain:
        del scenario["failure_modes"]
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copy(HERE / "desk.py", folder)
    (folder / "desk.yaml").write_text(yaml.safe_dump(scenario, sort_keys=False))
    return folder
