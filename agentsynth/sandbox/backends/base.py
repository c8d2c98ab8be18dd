"""What a pool needs from a place where workers run."""

from abc import ABC, abstractmethod
from typing import ClassVar

from agentsynth.progress import SILENT, Progress
from agentsynth.records import Json
from agentsynth.sandbox.blueprint import Blueprint
from agentsynth.sandbox.channel import Channel
from agentsynth.sandbox.services import Pod


class Backend(ABC):
    name: ClassVar[str]

    def __init__(self, progress: Progress = SILENT) -> None:
        self.progress = progress

    @abstractmethod
    def problem(self) -> str | None:
        """Why it cannot be used on this machine, and the fix."""

    @abstractmethod
    def sharing(self, blueprint: Blueprint) -> str:
        """How episodes share a worker, in the terms of the worker's confinement module."""

    def lacks(self, programs: list[str]) -> list[str]:
        """Those that it knows it cannot offer. An image is its Dockerfile's business."""
        return []

    @abstractmethod
    async def start(self, blueprint: Blueprint) -> tuple[Channel, Json]:
        """A new worker, which exits when its channel closes, and what it must know of its place."""

    def pod(self, blueprint: Blueprint, facts: Json) -> Pod:
        """A place for services, beside the worker of these facts. `sharing` refuses if none."""
        raise NotImplementedError

    @abstractmethod
    async def close(self) -> None:
        """Return when nothing that this backend started is left."""
