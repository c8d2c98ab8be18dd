"""The wire format, between client and supervisor and between supervisor and episode.

A frame is a header and a JSON payload. An episode has one request in flight at most, so its
number pairs a reply with its request. The first frame for a number starts that episode. Number 0
loads the scenario. ENDING plus a number ends that episode: it may overtake an abandoned request,
whose reply must not be taken for its own.
"""

from __future__ import annotations

import json
import os
import struct
from typing import Any

HEADER = struct.Struct(">IfI")  # episode, seconds allowed, payload length
ENDING = 1 << 31
MAX_PAYLOAD = 64 << 20


def pack(episode: int, payload: bytes, seconds: float = 0) -> bytes:
    return HEADER.pack(episode, seconds, len(payload)) + payload


def encode(value: Any) -> bytes:
    return json.dumps(value, ensure_ascii=False, default=plain).encode("utf-8", "replace")


def plain(value: Any) -> Any:
    """JSON data for the other things that tools return: rows, dataclasses, dates, bytes."""
    if isinstance(value, (bytes, bytearray)):
        return value.decode("utf-8", "replace")
    if isinstance(value, (set, frozenset)):
        return sorted(value, key=str)
    if hasattr(value, "keys"):
        return dict(value)
    if hasattr(value, "model_dump"):
        return value.model_dump()
    if hasattr(value, "__dataclass_fields__"):
        return {name: getattr(value, name) for name in value.__dataclass_fields__}
    if hasattr(value, "isoformat"):
        return value.isoformat()
    if hasattr(value, "__next__"):
        return list(value)
    return getattr(value, "value", str(value))


def take(buffer: bytearray) -> tuple[int, float, bytes] | None:
    """Remove and return the first frame, if it has arrived whole."""
    if len(buffer) < HEADER.size:
        return None
    episode, seconds, length = HEADER.unpack_from(buffer)
    if length > MAX_PAYLOAD:
        raise ValueError(f"a message of {length} bytes, over the limit of {MAX_PAYLOAD}")
    end = HEADER.size + length
    if len(buffer) < end:
        return None
    payload = bytes(buffer[HEADER.size : end])
    del buffer[:end]
    return episode, seconds, payload


def receive(descriptor: int, buffer: bytearray) -> tuple[int, float, bytes]:
    while (frame := take(buffer)) is None:
        chunk = os.read(descriptor, 1 << 16)
        if not chunk:
            raise EOFError
        buffer += chunk
    return frame


def send(descriptor: int, frame: bytes) -> None:
    rest = memoryview(frame)
    while rest:
        rest = rest[os.write(descriptor, rest) :]
