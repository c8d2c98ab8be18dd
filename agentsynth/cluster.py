"""A Ray cluster as a place to send work to. Its nodes need share no files with this machine."""

import logging
import socket
import uuid
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from agentsynth.errors import BadInput, InfrastructureError
from agentsynth.records import digest

T = TypeVar("T")
R = TypeVar("R")

_MOST_AHEAD = 64  # items in flight, which the sender holds in memory meanwhile
_opened: dict[str, Any] = {}  # in a worker: the functions that it has been sent, by parcel


@dataclass(frozen=True)
class Parcel:
    """An object that is sent to each node once. Only the same code as the sender's opens it."""

    name: str
    code: str
    contents: Any  # Ray's reference

    @classmethod
    def of(cls, contents: object) -> "Parcel":
        import ray

        return cls(uuid.uuid4().hex, _code(), ray.put(contents))

    def checked(self) -> Any:
        if self.code != _code():
            raise InfrastructureError(
                f"{socket.gethostname()} has another version of agentsynth than this machine."
                " Install the same one on every node."
            )
        return self.contents


class Cluster:
    def cpus(self) -> dict[str, int]:
        """By the id of each living node that offers any."""
        import ray

        found = {n["NodeID"]: int(n["Resources"].get("CPU", 0)) for n in ray.nodes() if n["Alive"]}
        return {node: count for node, count in found.items() if count}

    def spread(self, function: Callable[[T], R]) -> Callable[[Iterable[T]], Iterator[R]]:
        """A lazy, ordered `map` of a function that is safe to repeat when a node dies."""
        import ray

        parcel, remote = Parcel.of(function), ray.remote(_apply)

        def result(pending: Any) -> Any:
            try:
                return ray.get(pending)
            except ray.exceptions.RayTaskError as error:
                raise error.cause from error
            except ray.exceptions.RayError as error:
                raise InfrastructureError(f"The Ray cluster failed: {error}") from error

        def over(items: Iterable[T]) -> Iterator[R]:
            if not (ahead := min(2 * sum(self.cpus().values()), _MOST_AHEAD)):
                raise InfrastructureError("No node of the Ray cluster has a CPU. Start one.")
            pending: deque[Any] = deque()
            for item in items:
                pending.append(remote.remote(parcel, item))
                if len(pending) > ahead:
                    yield result(pending.popleft())
            yield from map(result, pending)

        return over


@contextmanager
def connected(address: str | None) -> Iterator[Cluster | None]:
    """The running cluster at `address`, which is HOST:PORT or `auto`. None is this machine."""
    if address is None:
        yield None
        return
    if address != "auto":
        _require_an_answer(address)
    try:
        import ray
    except ImportError:
        raise BadInput("--ray needs Ray. Install agentsynth with its `ray` extra.") from None
    if ray.is_initialized():  # by the program that called us
        yield Cluster()
        return
    try:
        ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
    except (ConnectionError, RuntimeError) as error:
        raise InfrastructureError(
            f"Cannot join the Ray cluster at {address}. Run this on one of its nodes. {error}"
        ) from error
    try:
        yield Cluster()
    finally:
        ray.shutdown()


def _require_an_answer(address: str) -> None:
    """Ray itself would keep trying for minutes."""
    host, _, port = address.rpartition(":")
    if not host or "/" in host or not port.isdecimal() or int(port) > 65535:
        raise BadInput(f"--ray takes the head node's HOST:PORT, or `auto`, and not {address!r}.")
    try:
        socket.create_connection((host.strip("[]"), int(port)), timeout=10).close()
    except OSError as error:
        raise InfrastructureError(
            f"No Ray cluster answers at {address} ({error}). Start one with `ray start --head`."
        ) from error


def _apply(parcel: Parcel, item: object) -> object:
    import ray

    if parcel.name not in _opened:
        _opened[parcel.name] = ray.get(parcel.checked())
    return _opened[parcel.name](item)


@cache
def _code() -> str:
    return digest([file.read_text("utf-8") for file in sorted(Path(__file__).parent.rglob("*.py"))])
