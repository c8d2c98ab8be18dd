"""Finding or building the image that a sandbox starts from."""

import hashlib
import re
import sys
from pathlib import Path

import docker
from docker.errors import APIError, BuildError, ImageNotFound
from docker.utils import exclude_paths

from agentsynth.errors import BadInput, InfrastructureError
from agentsynth.progress import Progress
from agentsynth.records import digest
from agentsynth.sandbox.backends import host_image

DEFAULT_BASE = "python:3.12-slim"
# A Dockerfile that takes its base from this argument lets us swap it where no registry answers.
_SWAPPABLE_BASE = re.compile(r"^ARG BASE=(\S+)", re.MULTILINE)


def image_for(client: docker.DockerClient, source: str | Path | None, progress: Progress) -> str:
    if source is None:
        return _base(client, DEFAULT_BASE, progress)
    if isinstance(source, Path):
        return _built(client, source, progress)
    if not _has(client, source) and (problem := _pull(client, source, progress)):
        raise InfrastructureError(f"Cannot pull {source}: {problem}. Check the name, or load it.")
    return source


def context_digest(folder: Path) -> str:
    return digest([(name, _hash(folder / name)) for name in context_files(folder)])


def context_files(folder: Path) -> list[str]:
    """Those that a build can see, by their paths within the folder."""
    ignore = folder / ".dockerignore"
    lines = map(str.strip, ignore.read_text("utf-8-sig").splitlines()) if ignore.is_file() else ()
    names = exclude_paths(str(folder), [line for line in lines if line and line[0] != "#"])
    return sorted(name for name in names if "__pycache__" not in name and (folder / name).is_file())


def _hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _has(client: docker.DockerClient, name: str) -> bool:
    try:
        client.images.get(name)
    except ImageNotFound:
        return False
    return True


def _pull(client: docker.DockerClient, name: str, progress: Progress) -> str | None:
    progress.note(f"Pulling {name}")
    try:
        client.images.pull(name)
    except APIError as error:
        return str(error.explanation)
    return None


def _base(client: docker.DockerClient, wanted: str, progress: Progress) -> str:
    stand_in = f"agentsynth-base:{digest([sys.version, host_image.PROGRAMS])}"
    for name in (wanted, stand_in):
        if _has(client, name):
            return name
    if not (problem := _pull(client, wanted, progress)):
        return wanted
    if sys.platform != "linux":
        raise InfrastructureError(f"Cannot pull {wanted}: {problem}. Load it with `docker load`.")
    progress.note("No registry answers, so the base image is made from this machine's programs.")
    with host_image.archive() as tar:
        repository, tag = stand_in.split(":")
        client.api.import_image_from_data(tar, repository, tag, changes=[host_image.SETTINGS])
    return stand_in


def _built(client: docker.DockerClient, folder: Path, progress: Progress) -> str:
    label = re.sub("[^a-z0-9]", "", folder.name.lower()) or "box"
    name = f"agentsynth-{label}:{context_digest(folder)}"
    if _has(client, name):
        return name
    arguments = {}
    if base := _SWAPPABLE_BASE.search((folder / "Dockerfile").read_text("utf-8-sig")):
        # Only a base that offers no more than Python can be stood in for.
        wanted = base[1]
        arguments["BASE"] = _base(client, wanted, progress) if wanted == DEFAULT_BASE else wanted
    progress.note(f"Building {folder}")
    # An engine that runs without its default bridge leaves a build no other way to its packages.
    network = None if client.api.networks(names=["^bridge$"]) else "host"
    try:
        client.images.build(
            path=str(folder),
            tag=name,
            buildargs=arguments,
            network_mode=network,
            rm=True,
            forcerm=True,
        )
    except BuildError as error:
        log = "".join(str(line.get("stream", "")) for line in error.build_log)
        raise BadInput(f"{folder}/Dockerfile does not build: {error}\n{log[-1500:]}") from None
    return name
