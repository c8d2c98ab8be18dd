"""Workers in hardened Docker containers."""

import asyncio
import contextlib
import os
import select
import socket
import threading
import time
import uuid
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

import docker
from docker.errors import APIError, DockerException
from requests import RequestException

from agentsynth.errors import BadInput
from agentsynth.progress import SILENT, Progress
from agentsynth.records import Json
from agentsynth.sandbox.backends import containers
from agentsynth.sandbox.backends.base import Backend
from agentsynth.sandbox.backends.images import image_for
from agentsynth.sandbox.blueprint import Blueprint, Service
from agentsynth.sandbox.channel import Channel, CodeBroken, SandboxLost
from agentsynth.sandbox.console import Console
from agentsynth.sandbox.services import COMMAND_SECONDS, Pod

T = TypeVar("T")

LABEL = "agentsynth.client"
_SHARING = {"process": "shared", "container": "exclusive", "system": "system"}
_NATIVE = ("", "runc", "crun")  # the runtimes that use the host's own network stack
_ABANDONED_AFTER = 300
_ENGINE_ERRORS = (DockerException, RequestException, ConnectionError)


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
        if blueprint.services and os.environ.get(containers.RUNTIME_VARIABLE, "") not in _NATIVE:
            raise BadInput(
                f"Scenario {blueprint.name} has services, which cannot join the network of a"
                f" sandbox under another runtime. Unset {containers.RUNTIME_VARIABLE}."
            )
        return _SHARING[blueprint.isolation]

    async def start(self, blueprint: Blueprint) -> tuple[Channel, Json]:
        complaint = (
            f"Scenario {blueprint.name}: its image declares a VOLUME, which would carry files"
            " from one episode to the next. Remove it, or set `isolation: system`."
        )
        settings, reused = containers.for_worker(blueprint), blueprint.isolation != "system"
        container, connection = await self._in_thread(
            self._run, blueprint.image, settings, complaint if reused else ""
        )
        facts = {"has_cgroup": True, "container": container}
        return await Channel.open(connection, multiplexed=True), facts

    def pod(self, blueprint: Blueprint, facts: Json) -> Pod:
        return _Pod(self, blueprint, facts["container"])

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

    def _image(self, source: str | Path | None, no_volume: str = "") -> str:
        """`no_volume`: the complaint, if the image must not declare one."""
        with self._image_lock:
            if not self._images:
                self._sweep()
            if source not in self._images:
                name = image_for(self._client, source, self.progress)
                self._images[source] = self._client.images.get(name).attrs
        if no_volume and self._images[source]["Config"].get("Volumes"):
            raise BadInput(no_volume)
        return str(self._images[source]["Id"])

    async def _in_thread(self, work: Callable[..., T], *arguments: Any) -> T:
        try:
            return await asyncio.wrap_future(self._threads.submit(work, *arguments))
        except _ENGINE_ERRORS as error:
            cause = getattr(error, "explanation", None) or error
            if "runtime" in str(cause).lower() and os.environ.get(containers.RUNTIME_VARIABLE):
                cause = f"{cause}. Check {containers.RUNTIME_VARIABLE} against `docker info`."
            raise SandboxLost(f"Docker could not start a sandbox: {cause}") from error

    def _run(
        self, source: str | Path | None, settings: Json, no_volume: str = ""
    ) -> tuple[str, socket.socket]:
        api, settings = self._client.api, dict(settings)
        container = api.create_container(
            self._image(source, no_volume),
            labels={LABEL: self._owner},
            healthcheck={"test": ["NONE"]},
            use_config_proxy=False,
            host_config=api.create_host_config(**settings.pop("host_config")),
            **settings,
        )["Id"]
        streams = {"stdin": int("stdin_open" in settings), "stdout": 1, "stderr": 1, "stream": 1}
        connection = self._keep(api.attach_socket(container, streams))
        api.start(container)
        return container, connection

    def _shell(self, container: str) -> socket.socket:
        api = self._client.api
        try:
            shell = api.exec_create(container, ["sh"], stdin=True)["Id"]
            return self._keep(api.exec_start(shell, socket=True))
        except APIError as error:
            raise CodeBroken(str(error.explanation)) from error

    def _keep(self, stream: Any) -> socket.socket:
        connection = _plain_socket(stream)
        self._sockets = [*(each for each in self._sockets if each.fileno() >= 0), connection]
        return connection


class _Pod:
    """Services join their sandbox's network, which is a loopback interface and nothing else.

    So there is no Docker network to create or leave behind, and no gateway to the host.
    """

    def __init__(self, engine: DockerBackend, blueprint: Blueprint, sandbox: str) -> None:
        self._engine, self._blueprint, self._sandbox = engine, blueprint, sandbox
        self._containers: dict[str, str] = {}
        self._consoles: list[Console] = []  # the keeper's is the first
        self._keeper = ""

    async def start(self, service: Service) -> Console:
        if not self._keeper:
            settings = containers.for_keeper(self._sandbox)
            self._keeper, _ = await self._run(self._blueprint.image, settings)
        complaint = (
            f"Scenario {self._blueprint.name}: the image of {service.name} declares a VOLUME, so"
            " it is not `stateless`. Give it a `reset` and a `snapshot`."
        )
        settings = containers.for_service(service, self._sandbox, self._keeper)
        self._containers[service.name], console = await self._run(
            service.image, settings, complaint if service.stateless else ""
        )
        return console

    async def shell_in(self, service: Service) -> Console:
        engine, container = self._engine, self._containers[service.name]
        return await self._watch(await engine._in_thread(engine._shell, container), True)

    async def is_listening(self, port: int) -> bool:
        return not (await self._consoles[0].run(str(port), COMMAND_SECONDS))[1]

    def close(self) -> None:
        for console in self._consoles:
            console.close()

    async def _run(
        self, image: str | Path | None, settings: Json, no_volume: str = ""
    ) -> tuple[str, Console]:
        engine = self._engine
        container, connection = await engine._in_thread(engine._run, image, settings, no_volume)
        return container, await self._watch(connection, "stdin_open" in settings)

    async def _watch(self, connection: socket.socket, interactive: bool) -> Console:
        self._consoles.append(await Console.open(connection, interactive=interactive))
        return self._consoles[-1]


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
