"""Workers in hardened Docker containers."""

import asyncio
import contextlib
import os
import select
import socket
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import docker
from docker.errors import DockerException
from docker.types import LogConfig
from requests import RequestException

from agentsynth.errors import BadInput
from agentsynth.progress import SILENT, Progress
from agentsynth.records import Json
from agentsynth.sandbox.backends.base import Backend
from agentsynth.sandbox.backends.images import image_for
from agentsynth.sandbox.blueprint import PROCESSES, ROOT, Blueprint
from agentsynth.sandbox.channel import BOOTSTRAP, Channel, SandboxLost

LABEL = "agentsynth.client"
# For the supervisor. Tool code loses them when it takes its own user id.
_CAPABILITIES = ["SETUID", "SETGID", "KILL", "CHOWN", "DAC_OVERRIDE", "FOWNER"]
_SHARING = {"process": "shared", "container": "exclusive", "system": "system"}
_SHARED_SCALE = 8  # a shared container's limits, in episodes at their own limit
_ABANDONED_AFTER = 300
_ENGINE_ERRORS = (DockerException, RequestException)


class DockerBackend(Backend):
    name = "docker"

    def __init__(self, progress: Progress = SILENT) -> None:
        super().__init__(progress)
        self._owner = f"{socket.gethostname()}/{os.getpid()}/{uuid.uuid4().hex}"
        self._threads = ThreadPoolExecutor(4)
        self._per_thread = threading.local()  # the SDK does not promise thread safety
        self._images: dict[str | Path | None, Json] = {}
        self._image_lock = threading.Lock()
        self._sockets: list[socket.socket] = []

    @property
    def _client(self) -> docker.DockerClient:
        if not hasattr(self._per_thread, "client"):
            self._per_thread.client = docker.from_env()
        client: docker.DockerClient = self._per_thread.client
        return client

    def problem(self) -> str | None:
        try:
            with contextlib.closing(docker.from_env(timeout=10)) as client:
                system = client.version().get("Os")
        except _ENGINE_ERRORS as error:
            if "Permission denied" in str(error):
                return "This user may not use Docker's socket: join the `docker` group."
            return "No Docker engine answers: start one, or set DOCKER_HOST."
        return None if system == "linux" else "Switch Docker to Linux containers."

    def sharing(self, blueprint: Blueprint) -> str:
        return _SHARING[blueprint.isolation]

    async def start(self, blueprint: Blueprint) -> tuple[Channel, Json]:
        try:
            connection = await asyncio.wrap_future(self._threads.submit(self._run, blueprint))
        except _ENGINE_ERRORS as error:
            cause = getattr(error, "explanation", None) or error
            raise SandboxLost(f"Docker could not start a sandbox: {cause}") from error
        return await Channel.open(connection, multiplexed=True), {"has_cgroup": True}

    async def close(self) -> None:
        # Blocking on purpose: a second Ctrl-C cannot cancel it halfway.
        self._threads.shutdown(cancel_futures=True)
        for connection in self._sockets:
            connection.close()
        mine = {"label": f"{LABEL}={self._owner}"}
        deadline = time.monotonic() + 30
        with contextlib.suppress(*_ENGINE_ERRORS), ThreadPoolExecutor(4) as threads:
            while time.monotonic() < deadline:
                left = self._client.api.containers(all=True, quiet=True, filters=mine)
                if not left:
                    break
                list(threads.map(self._remove, left))
                time.sleep(0.02)

    def _remove(self, container: Json) -> None:
        with contextlib.suppress(*_ENGINE_ERRORS):  # it may be removing itself
            self._client.api.remove_container(container["Id"], force=True, v=True)

    def _sweep(self) -> None:
        """Remove containers whose client was killed between creating and starting them."""
        unstarted: Json = {"label": LABEL, "status": "created"}
        for container in self._client.api.containers(all=True, filters=unstarted):
            host, pid, _ = container["Labels"][LABEL].split("/")
            gone = host == socket.gethostname() and not _is_running(int(pid))
            if gone or time.time() - container["Created"] > _ABANDONED_AFTER:
                self._remove(container)

    def _image(self, blueprint: Blueprint) -> str:
        with self._image_lock:
            if not self._images:
                self._sweep()
            if blueprint.image not in self._images:
                name = image_for(self._client, blueprint.image, self._progress)
                self._images[blueprint.image] = self._client.images.get(name).attrs
        image = self._images[blueprint.image]
        if image["Config"].get("Volumes") and blueprint.isolation != "system":
            raise BadInput(
                f"Scenario {blueprint.name}: its image declares a VOLUME, which would carry files"
                " from one episode to the next. Remove it, or set `isolation: system`."
            )
        return str(image["Id"])

    def _run(self, blueprint: Blueprint) -> socket.socket:
        api = self._client.api
        # With stdin open and no `detach`, the engine closes stdin when we go, the worker exits,
        # and the container removes itself.
        container = api.create_container(
            self._image(blueprint),
            entrypoint=["python3", "-c", BOOTSTRAP],
            command=[],
            user="0:0",
            hostname="sandbox",
            working_dir="/",
            stdin_open=True,
            environment={"PYTHONHASHSEED": "0", "PYTHONUTF8": "1", "TZ": "UTC"},
            labels={LABEL: self._owner},
            healthcheck={"test": ["NONE"]},
            use_config_proxy=False,
            host_config=api.create_host_config(**_host_settings(blueprint)),
        )
        stream = api.attach_socket(container, {"stdin": 1, "stdout": 1, "stderr": 1, "stream": 1})
        connection = _plain_socket(stream)
        self._sockets = [*(each for each in self._sockets if each.fileno() >= 0), connection]
        api.start(container)
        return connection


def _host_settings(blueprint: Blueprint) -> Json:
    shared = blueprint.isolation == "process"
    scale = _SHARED_SCALE if shared else 1
    disk = blueprint.disk * scale
    tmpfs = f"rw,exec,nosuid,nodev,size={disk},nr_inodes={disk // 4096},mode="
    # Files in tmpfs count as memory. Room for them keeps a full disk from killing the container.
    memory = blueprint.memory * scale + 3 * disk + (128 << 20)
    return {
        "auto_remove": True,
        "network_mode": "bridge" if blueprint.network else "none",
        "read_only": blueprint.isolation != "system",
        "cap_drop": ["ALL"],
        "cap_add": _CAPABILITIES,
        "security_opt": ["no-new-privileges"],
        "mem_limit": memory,
        "memswap_limit": memory,
        "pids_limit": PROCESSES * scale * scale,
        "nano_cpus": int((blueprint.cpus or 0) * 1e9) or None,
        "cpu_shares": 1024 * scale,
        "init": False,
        "ipc_mode": "none" if shared else "private",
        "shm_size": blueprint.disk,
        "tmpfs": {ROOT: f"{tmpfs}711"} if shared else dict.fromkeys((ROOT, "/tmp"), f"{tmpfs}1777"),
        "log_config": LogConfig(type="none"),  # or the engine would write every call to disk
    }


def _is_running(pid: int) -> bool:
    try:
        os.kill(pid, 0)
    except OSError as error:
        return isinstance(error, PermissionError)
    return True


def _plain_socket(stream: Any) -> socket.socket:
    """The attached stream as a socket that asyncio can take. TLS and SSH go through a thread."""
    inner = getattr(stream, "_sock", stream)
    if type(inner) is socket.socket:
        connection = inner.dup()
        stream._response.close()
        inner.close()
        return connection
    ours, theirs = socket.socketpair()

    def relay() -> None:
        with contextlib.suppress(OSError), theirs, contextlib.closing(stream._response):
            while True:
                for source in select.select([inner, theirs], [], [])[0]:
                    if not (data := source.recv(1 << 16)):
                        return
                    (theirs if source is inner else inner).sendall(data)

    threading.Thread(target=relay, daemon=True).start()
    return ours
