"""Workers on this machine: under Linux namespaces, or as plain processes."""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

from agentsynth.errors import BadInput
from agentsynth.progress import SILENT, Progress
from agentsynth.records import Json
from agentsynth.sandbox.backends.base import Backend
from agentsynth.sandbox.backends.host_image import SYSTEM_PATH, base_python
from agentsynth.sandbox.blueprint import Blueprint
from agentsynth.sandbox.channel import BOOTSTRAP, WORKER_ENVIRONMENT, Channel

_JAIL = Path(__file__).with_name("jail.py")
_PACKAGE = Path(__file__).parents[2]


class PlainBackend(Backend):
    """No isolation. Only for calls that a scenario's author wrote."""

    name = "none"

    def __init__(self, progress: Progress = SILENT) -> None:
        super().__init__(progress)
        self._processes: list[subprocess.Popen[bytes]] = []
        self._folders: list[str] = []

    def problem(self) -> str | None:
        return None

    def sharing(self, blueprint: Blueprint) -> str:
        _require_no_engine(blueprint)
        return "none"

    def lacks(self, programs: list[str]) -> list[str]:
        return [name for name in programs if not shutil.which(name, path=SYSTEM_PATH)]

    async def start(self, blueprint: Blueprint) -> tuple[Channel, Json]:
        self._folders.append(root := os.path.realpath(tempfile.mkdtemp(prefix="agentsynth-")))
        path = f"{base_python().parent}:{os.environ.get('PATH', SYSTEM_PATH)}"
        channel = await self._launch([str(base_python()), "-sc", BOOTSTRAP], path)
        return channel, {"root": root, "has_cgroup": False}

    async def close(self) -> None:
        for process in self._processes:
            try:
                process.wait(timeout=2)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()
        for folder in self._folders:
            shutil.rmtree(folder, ignore_errors=True)

    async def _launch(self, command: list[str], path: str) -> Channel:
        ours, theirs = socket.socketpair()
        environment = {"PATH": path, **WORKER_ENVIRONMENT}
        self._processes = [process for process in self._processes if process.poll() is None]
        with theirs:
            end = theirs.fileno()
            # In its own session, Ctrl-C reaches us first and no terminal is within its reach.
            process = subprocess.Popen(
                command, stdin=end, stdout=end, stderr=end, env=environment, start_new_session=True
            )
        self._processes.append(process)
        return await Channel.open(ours, multiplexed=False)


class LocalBackend(PlainBackend):
    """An unprivileged user has one user id to give, so each episode gets a worker to itself."""

    name = "local"

    def problem(self) -> str | None:
        if sys.platform != "linux":
            return "The local sandbox needs Linux."
        trial = subprocess.run(_jailed(Blueprint("trial"), "pass"), capture_output=True, text=True)
        if trial.returncode == 0:
            return None
        return (
            f"The local sandbox cannot start ({trial.stderr.strip()}):"
            " allow unprivileged user namespaces, or use Docker."
        )

    def sharing(self, blueprint: Blueprint) -> str:
        _require_no_engine(blueprint)
        return "exclusive"

    async def start(self, blueprint: Blueprint) -> tuple[Channel, Json]:
        path = f"/opt/bin:{SYSTEM_PATH}"
        return await self._launch(_jailed(blueprint, BOOTSTRAP), path), {"has_cgroup": False}


def _jailed(blueprint: Blueprint, program: str) -> list[str]:
    python = base_python()
    plan = {
        "python": str(python),
        "show": [str(Path(sys.base_prefix, name).resolve()) for name in ("bin", "lib", "lib64")],
        "hide": [str(folder.resolve()) for folder in (_PACKAGE, *blueprint.private)],
        "disk": blueprint.disk,
    }
    return [str(python), "-IS", str(_JAIL), json.dumps(plan), program]


def _require_no_engine(blueprint: Blueprint) -> None:
    needs = {
        "`isolation: system`": blueprint.isolation == "system",
        "`services`": bool(blueprint.services),
        "`network: true`": blueprint.network,
        f"the image {blueprint.image}": isinstance(blueprint.image, str),
    }
    for feature, used in needs.items():
        if used:
            raise BadInput(f"Scenario {blueprint.name} uses {feature}, which needs Docker.")
