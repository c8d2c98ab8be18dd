"""Reading `services`, and refusing state that episodes would share."""

from pathlib import Path
from urllib.parse import urlsplit

from agentsynth.records import Json
from agentsynth.sandbox.blueprint import Service
from agentsynth.scenario.document import Document, Where, suggestion
from agentsynth.scenario.spec import ScenarioSpec

_WOULD_SHARE = "episodes would share its state and be graded on each other's writes"


def read_services(document: Document, spec: ScenarioSpec) -> tuple[Service, ...]:
    if spec.services and spec.sandbox.network:
        document.complain(("sandbox", "network"), "services have no way out. Remove it.")
    if spec.services and spec.sandbox.isolation == "process":
        message = "episodes with services cannot share a container. Use `container`."
        document.complain(("sandbox", "isolation"), message)
    services: list[Service] = []
    for name, service in spec.services.items():
        at = ("services", name)
        if service.stateless and (service.reset or service.snapshot):
            document.complain(at, "a `stateless` service has no `reset` or `snapshot`. Choose.")
        elif service.reset and not service.snapshot:
            document.complain(at, "needs a `snapshot`, to grade writes and to verify its `reset`.")
        elif not (service.reset or service.stateless or spec.sandbox.isolation == "system"):
            document.complain(
                at,
                f"has no `reset`, so {_WOULD_SHARE}. Add a `reset` and a `snapshot`; or say"
                " `stateless: true` if it keeps nothing; or start it anew for each episode with"
                " `sandbox: {isolation: system}`.",
            )
        if isinstance(service.ready, int) and any(s.ready == service.ready for s in services):
            document.complain((*at, "ready"), "another service has that port. Give each its own.")
        image = service.image or build_folder(document, service.build or "", (*at, "build"))
        settings = service.model_dump(exclude={"image", "build", "command"})
        services.append(Service(name, image, command=tuple(service.command), **settings))
    return tuple(services)


def build_folder(document: Document, name: str, at: Where) -> Path:
    folder = (document.path.parent / name).resolve()
    if not (folder / "Dockerfile").is_file():
        document.complain(at, f"there is no {folder}/Dockerfile. Paths start at the scenario.")
    elif document.path.resolve().is_relative_to(folder):
        document.complain(
            at,
            "holds the scenario itself, whose solutions must stay out of images. Move the"
            " Dockerfile to a folder of its own, or build it yourself and name it as `image`.",
        )
    return folder


def check_url(document: Document, spec: ScenarioSpec, url: str, at: Where) -> None:
    try:
        parts = urlsplit(url)
        host = parts.hostname if parts.scheme == "http" and parts.port != 0 else None
    except ValueError:
        host = None
    if host is None:
        document.complain(at, "should look like http://SERVICE:PORT.")
    elif host not in spec.services:
        fix = suggestion(host, spec.services)
        document.complain(at, f"`{host}` is not under `services`, so {_WOULD_SHARE}. {fix}")


def refuse_shared_writes(document: Document, spec: ScenarioSpec, how: Json, at: Where) -> None:
    """`how` is a tool that writes."""
    if "server" in how and spec.sandbox.network:
        message = f"with `network: true` it may write anywhere, so {_WOULD_SHARE}."
        document.complain(at, f"{message} Run its backend under `services`, or take `only` reads.")
    elif "url" in how and spec.services and all(s.stateless for s in spec.services.values()):
        message = "has operations that write, yet every service is `stateless`."
        document.complain(at, f"{message} Give one a `reset`, or mark them `read` in `effects`.")
