"""What an episode runs in: the sandbox, its services and its tools."""

# ruff: noqa: RUF012  # pydantic copies defaults, and ruff cannot see that Part is a model

import json
import shlex
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ByteSize, ConfigDict, Field, model_validator

from agentsynth.sandbox.blueprint import Isolation
from agentsynth.scenario.spec.fields import Name, Names, Part, Variable, short_for

Host = Annotated[str, Field(pattern=r"^[a-z][a-z0-9_-]{0,62}$")]
Effect = Literal["read", "write", "idempotent"]
Setting = Annotated[
    str, BeforeValidator(lambda v: json.dumps(v) if isinstance(v, int | float) else v, Any)
]
CommandLine = Annotated[
    list[Setting],
    BeforeValidator(lambda v: shlex.split(v) if isinstance(v, str) else v, str | list[Any]),
]


class SandboxSpec(Part):
    name: str | None = Field(
        default=None, description="A folder under sandboxes/ that has a Dockerfile."
    )
    image: str | None = Field(
        default=None, description="An image with Python 3.9+, instead of a folder."
    )
    build: str | None = Field(
        default=None, description="A folder with a Dockerfile, by its path from the scenario."
    )
    isolation: Isolation | None = Field(
        default=None,
        description="By default `container` where a tool runs commands, else `process`.",
    )
    memory: ByteSize = Field(
        default=ByteSize(1 << 30), ge=64 << 20, description="Per episode: 512MiB."
    )
    disk: ByteSize = Field(
        default=ByteSize(64 << 20), ge=1 << 20, description="Per episode: 64MiB."
    )
    cpus: float | None = Field(default=None, gt=0, description="Per container.")
    network: bool = False
    programs: Names = Field(
        default=[], description="Without Docker, a host that lacks one skips it."
    )

    @model_validator(mode="after")
    def _one_image(self) -> Self:
        if self.build and (self.name or self.image):
            raise ValueError("give one of `name`, `image` and `build`")
        return self


class ServiceSpec(Part):
    image: str | None = None
    build: str | None = Field(default=None, description="A folder with a Dockerfile.")
    command: CommandLine = Field(default=[], description="In place of the image's CMD.")
    env: dict[str, Setting] = {}
    memory: ByteSize = Field(default=ByteSize(1 << 30), ge=16 << 20)
    ready: int | str = Field(description="A port that it listens on, or a command that exits 0.")
    reset: str = Field(default="", description="A command that puts it in its start state.")
    snapshot: str = Field(default="", description="A command that prints its tables as JSON.")
    stateless: bool = Field(default=False, description="It keeps nothing between requests.")

    @model_validator(mode="after")
    def _one_image(self) -> Self:
        if bool(self.image) == bool(self.build):
            raise ValueError("give either `image` or `build`")
        if isinstance(self.ready, str) and self.ready.isdecimal():
            self.ready = int(self.ready)
        if not self.ready or (isinstance(self.ready, int) and not 0 < self.ready < 1 << 16):
            raise ValueError("`ready` should be a port or a command")
        return self


class Parameter(BaseModel):
    """A JSON Schema. One with a `default` is optional."""

    model_config = ConfigDict(extra="allow")

    type: Literal["string", "integer", "number", "boolean", "array", "object"] = "string"
    description: str = ""


class ToolSpec(Part):
    file: str | None = Field(default=None, description="A Python file, or `shell` for a bash tool.")
    name: Name | None = None
    description: str = ""
    command: str | None = Field(
        default=None, description="A bash script. Arguments are its variables."
    )
    parameters: dict[
        Variable, Annotated[Parameter, BeforeValidator(short_for("description"), str | Parameter)]
    ] = {}
    mcp: CommandLine = Field(default=[], description="Starts an MCP server on stdio.")
    env: dict[str, Setting] = Field(default={}, description="For the MCP server.")
    openapi: str | None = Field(default=None, description="An OpenAPI 3 document.")
    url: str = Field(default="", description="Where its paths start: http://SERVICE:PORT.")
    headers: dict[str, Setting] = Field(default={}, description="Sent with every request.")
    only: Names = Field(default=[], description="The tools to take. By default, all.")
    effects: dict[str, Effect] = Field(
        default={}, description="In place of what annotations and methods say."
    )
    visible: bool = Field(default=False, description="All that they write shows in the state.")

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if sum(map(bool, (self.file, self.name and self.command, self.mcp, self.openapi))) != 1:
            raise ValueError(
                "name a Python file, an `mcp` server or an `openapi` document,"
                " or give a command tool its `name` and `command`"
            )
        if bool(self.openapi) != bool(self.url):
            raise ValueError("`openapi` goes with `url`, such as http://api:8000")
        if (self.env and not self.mcp) or (self.headers and not self.openapi):
            raise ValueError("`env` goes with `mcp`, and `headers` with `openapi`")
        if (self.only or self.effects or self.visible) and not (self.mcp or self.openapi):
            raise ValueError("`only`, `effects` and `visible` go with `mcp` or `openapi`")
        return self
