"""Scenario folders as evaluation sets, which match on task and slots rather than on wording."""

from collections.abc import Iterator
from pathlib import Path

from agentsynth.errors import BadInput
from agentsynth.gate.stage import Defect
from agentsynth.records import Trajectory
from agentsynth.store import Run


def holds_scenarios(path: Path) -> bool:
    files = path.rglob("*") if path.is_dir() else [path]
    return any(file.suffix.lower() in (".yaml", ".yml") for file in files)


class ScenarioTasks:
    def __init__(self, paths: list[Path]) -> None:
        if paths:
            raise BadInput(f"--against {paths[0]}: scenarios cannot be read yet.")

    def match(self, trajectory: Trajectory, run: Run) -> Defect | None:
        return None

    def notes(self) -> Iterator[str]:
        yield from ()
