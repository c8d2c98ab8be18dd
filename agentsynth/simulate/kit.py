"""All that a node is sent in place of the driver's files."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from agentsynth.errors import BadInput
from agentsynth.records import Json
from agentsynth.sandbox import Blueprint
from agentsynth.sandbox.backends.images import context_files
from agentsynth.scenario import Scenario
from agentsynth.simulate.player import Roles

Files = dict[Path, tuple[bytes, int]]  # content and mode, by the path within a folder


@dataclass(frozen=True)
class Kit:
    scenarios: list[Scenario]
    roles: Roles
    sandbox: str
    folders: dict[Path, Files]
    agent: Json  # its identity

    @classmethod
    def of(cls, scenarios: list[Scenario], roles: Roles, sandbox: str) -> Self:
        folders = {
            path: _files(path) for each in scenarios for path in each.blueprint.build_folders
        }
        return cls(scenarios, roles, sandbox, folders, roles.setup.identity())

    def unpacked(self, scratch: Path) -> list[Scenario]:
        """The scenarios, with their folders under `scratch`."""
        moved: dict[object, Path] = {}
        for number, (folder, files) in enumerate(self.folders.items()):
            moved[folder] = scratch / str(number) / folder.name
            for name, (content, mode) in files.items():
                file = moved[folder] / name
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(content)
                file.chmod(mode)
        return [replace(each, blueprint=_moved(each.blueprint, moved)) for each in self.scenarios]

    def require_the_same_agent(self) -> None:
        """One that is named as module:factory is imported from the node's own files."""
        setup = self.roles.setup
        if isinstance(setup.agent, str):
            setup.policy(None)
            if setup.identity() != self.agent:
                raise BadInput(f"A node has other code for {setup.agent}. Copy it there again.")


def _files(folder: Path) -> Files:
    files = [folder / name for name in context_files(folder)]
    return {file.relative_to(folder): (file.read_bytes(), file.stat().st_mode) for file in files}


def _moved(blueprint: Blueprint, moved: dict[object, Path]) -> Blueprint:
    services = tuple(replace(s, image=moved.get(s.image, s.image)) for s in blueprint.services)
    return replace(blueprint, image=moved.get(blueprint.image, blueprint.image), services=services)
