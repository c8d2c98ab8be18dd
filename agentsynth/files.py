"""Writing a file so that a reader, or a crash, never meets half of it."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from agentsynth.errors import InfrastructureError

StrPath = str | os.PathLike[str]


def write_whole(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    write_together({path: [text.encode()]})


def write_together(files: Mapping[Path, Iterable[bytes]]) -> None:
    """None replaces its older self until all are on the disk."""
    unfinished = {path: path.with_name(f".{path.name}.unfinished") for path in files}
    try:
        for path, parts in files.items():
            with unfinished[path].open("wb", buffering=1 << 20) as file:
                file.writelines(parts)
                file.flush()
                os.fsync(file.fileno())
        for path in files:
            unfinished[path].replace(path)
    except OSError as error:
        raise InfrastructureError(
            f"Cannot write {path}: {error.strerror}. Check free space and permissions."
        ) from error
    finally:
        for each in unfinished.values():
            each.unlink(missing_ok=True)
