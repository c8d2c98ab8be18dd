"""Everything needed to start a scenario's sandbox."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from agentsynth.records import Json

Isolation = Literal["process", "container", "system"]

ROOT = "/sandbox"
PROCESSES = 128

_ENVIRONMENT = {
    "HOME": "/tmp",
    "LANG": "C.UTF-8",
    "USER": "agent",
    "PAGER": "cat",
    "EDITOR": "true",
    "PYTHONDONTWRITEBYTECODE": "1",
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_AUTHOR_NAME": "agent",
    "GIT_AUTHOR_EMAIL": "agent@example.com",
    "GIT_COMMITTER_NAME": "agent",
    "GIT_COMMITTER_EMAIL": "agent@example.com",
    "GIT_CONFIG_COUNT": "3",
    "GIT_CONFIG_KEY_0": "init.defaultBranch",
    "GIT_CONFIG_VALUE_0": "main",
    # Housekeeping after each commit starts another process, and may outlive the call.
    "GIT_CONFIG_KEY_1": "maintenance.auto",
    "GIT_CONFIG_VALUE_1": "false",
    "GIT_CONFIG_KEY_2": "gc.auto",
    "GIT_CONFIG_VALUE_2": "0",
}


@dataclass(frozen=True)
class Service:
    name: str
    image: str | Path
    ready: int | str  # a port, or a command
    reset: str = ""
    snapshot: str = ""
    stateless: bool = False
    command: tuple[str, ...] = ()
    env: dict[str, str] = field(default_factory=dict)
    memory: int = 1 << 30


@dataclass(frozen=True)
class Blueprint:
    name: str
    isolation: Isolation = "process"
    image: str | Path | None = None  # a name, a folder with a Dockerfile, or None for plain Python
    memory: int = 1 << 30  # bytes for each episode, as is `disk`
    disk: int = 64 << 20
    cpus: float | None = None
    network: bool = False
    call_seconds: float = 30
    output_bytes: int = 16_384
    private: tuple[Path, ...] = ()  # host folders that hold solutions and checkers
    services: tuple[Service, ...] = ()

    now: float = 0
    modules: dict[str, str] = field(default_factory=dict)  # sources, by name
    tools: dict[str, Json] = field(default_factory=dict)
    servers: list[Json] = field(default_factory=list)  # how to start each MCP server
    setup: Json | None = None
    sql: str = ""
    json: str | None = None
    files: list[tuple[str, int, str]] = field(default_factory=list)  # path, mode, base64
    ignore_files: list[str] = field(default_factory=list)

    @property
    def build_folders(self) -> list[Path]:
        images = [self.image, *(service.image for service in self.services)]
        return [image for image in images if isinstance(image, Path)]

    def for_worker(self) -> Json:
        on_host = ("name", "isolation", "image", "cpus", "network", "private", "services")
        spec = {name: value for name, value in vars(self).items() if name not in on_host}
        return spec | {"processes": PROCESSES, "environment": _ENVIRONMENT, "root": ROOT}
