"""Places where a worker can run, from the most isolated to the least."""

from agentsynth.errors import InfrastructureError
from agentsynth.progress import SILENT, Progress
from agentsynth.sandbox.backends.base import Backend
from agentsynth.sandbox.backends.engine import DockerBackend
from agentsynth.sandbox.backends.local import LocalBackend, PlainBackend

__all__ = ["Backend", "DockerBackend", "LocalBackend", "PlainBackend", "choose_backend"]


def choose_backend(name: str | None, *, trusted: bool, progress: Progress = SILENT) -> Backend:
    """The named backend, or the best that works. `trusted`: no model writes the calls."""
    problems: list[str] = []
    for kind in (DockerBackend, LocalBackend):
        if name in (None, kind.name):
            backend = kind(progress)
            problem = backend.problem()
            if problem is None:
                if problems:
                    progress.note("No Docker engine answers, so tools run under Linux namespaces.")
                return backend
            problems.append(problem)
    if name is None and trusted:
        progress.note("Neither Docker nor Linux namespaces work here, so tools run unisolated.")
        return PlainBackend(progress)
    reason = "" if name else " A model's calls never run unisolated."
    raise InfrastructureError(" ".join(problems) + reason)
