"""One copy of a model that runs on this machine, however many roles it plays."""

import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Protocol, TypeVar

from agentsynth.models.endpoint import Endpoint


class Closable(Protocol):
    def close(self) -> None: ...


T = TypeVar("T", bound=Closable)

_lock = threading.RLock()
_users: Counter[object] = Counter()
_loaded: dict[object, Any] = {}


@contextmanager
def keep_loaded(endpoint: Endpoint) -> Iterator[None]:
    """Once a client has loaded this `hf:` or `vllm:` model, it stays until the block ends."""
    key = _key(endpoint)
    with _lock:
        _users[key] += 1
    try:
        yield
    finally:
        with _lock:
            _users[key] -= 1
            if not _users[key] and key in _loaded:
                _loaded.pop(key).close()


@contextmanager
def shared(load: Callable[[Endpoint], T], endpoint: Endpoint) -> Iterator[T]:
    with keep_loaded(endpoint):
        with _lock:
            if (key := _key(endpoint)) not in _loaded:
                _loaded[key] = load(endpoint)
        yield _loaded[key]


def _key(endpoint: Endpoint) -> object:
    template = endpoint.chat_template if endpoint.backend == "vllm" else None
    return endpoint.model, template, *endpoint.serve_args
