"""The examples, made buildable where no registry answers."""

import re
import shutil
import subprocess
from contextlib import closing
from pathlib import Path

import docker
from docker.errors import APIError

from agentsynth.records import digest

EXAMPLES = Path(__file__).parents[2] / "examples"
_FROM = re.compile(r"^FROM (\S+)", re.MULTILINE)
_TRUSTED = "/etc/ssl/host.crt"  # a package mirror may need this machine's authorities
_RECIPE = [
    "mmdebstrap",
    "--quiet",
    "--variant=apt",
    "--include=python3-pip",
    "--dpkgopt=force-unsafe-io",
    "--dpkgopt=path-exclude=/usr/share/man/man[1-9]/*",
    '--customize-hook=rm "$1"/usr/lib/python3*/EXTERNALLY-MANAGED',
    f"--customize-hook=upload /etc/ssl/certs/ca-certificates.crt {_TRUSTED}",
    "bookworm",
    "-",
    "deb http://deb.debian.org/debian bookworm main",
]


def copy_example(name: str, folder: Path) -> Path:
    """Only a FROM line that cannot be pulled is changed: to a Debian made by `mmdebstrap`."""
    copy = Path(shutil.copytree(EXAMPLES / name, folder / name))
    with closing(docker.from_env(timeout=600)) as client:
        for file in copy.rglob("Dockerfile"):
            file.write_text(_FROM.sub(lambda m: f"FROM {_base(client, m[1])}", file.read_text()))
    return copy


def _base(client: docker.DockerClient, wanted: str) -> str:
    repository, tag = "agentsynth-debian", digest(_RECIPE)
    if client.images.list(wanted):
        return wanted
    if not client.images.list(f"{repository}:{tag}"):
        try:
            client.images.pull(wanted)
            return wanted
        except APIError:
            root = subprocess.run(_RECIPE, stdout=subprocess.PIPE, check=True).stdout
        settings = [f"ENV PIP_CERT={_TRUSTED}", "ENV PATH=/usr/local/bin:/usr/sbin:/usr/bin"]
        client.api.import_image_from_data(root, repository, tag, changes=settings)
    without_python = "\nRUN rm /usr/bin/python3*" * wanted.startswith("debian")
    return f"{repository}:{tag}{without_python}"
