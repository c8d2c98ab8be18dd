"""The workspace's files and git repositories: copying them in, and finding what changed."""

from __future__ import annotations

import fnmatch
import hashlib
import os
import stat
import subprocess
import time
from collections.abc import Iterator
from typing import Any

from .rows import Changes, differences

LONGEST_TEXT = 32_768  # longer files are compared by hash
LONGEST_PATH = 1024  # walking a deeper tree takes time in the square of its depth
# A file can change twice within one tick of the kernel's clock and keep the same stamps.
CLOCK_TICK = 0.02
_real_time = time.time

Image = list[tuple[str, int, bytes]]  # path, mode, content or link target


def _walk(root: str, enter_repositories: bool) -> Iterator[tuple[str, os.stat_result]]:
    folders = [""]
    while folders:
        folder = folders.pop()
        try:
            entries = [
                (e.name, e.stat(follow_symlinks=False)) for e in os.scandir(f"{root}/{folder}")
            ]
        except OSError:
            continue
        for name, status in sorted(entries):
            if name != "__pycache__":
                yield folder + name, status
                enters = len(folder) < LONGEST_PATH and (enter_repositories or name[-4:] != ".git")
                if enters and stat.S_ISDIR(status.st_mode):
                    folders.append(f"{folder}{name}/")


def _read(path: str) -> bytes:
    with open(path, "rb", buffering=0) as file:
        return file.read()


def capture(root: str) -> Image:
    image = []
    for path, status in _walk(root, enter_repositories=True):
        if stat.S_ISLNK(status.st_mode):
            image.append((path, status.st_mode, os.fsencode(os.readlink(f"{root}/{path}"))))
        elif stat.S_ISDIR(status.st_mode):
            image.append((path, status.st_mode, b""))
        elif stat.S_ISREG(status.st_mode) and not fnmatch.fnmatch(path, "*.git/hooks/*.sample"):
            image.append((path, status.st_mode, _read(f"{root}/{path}")))
    return image


def restore(image: Image, root: str, now: float) -> None:
    for path, mode, content in image:
        if stat.S_ISDIR(mode):
            os.mkdir(f"{root}/{path}")
        elif stat.S_ISLNK(mode):
            os.symlink(content, os.fsencode(f"{root}/{path}"))
        else:
            descriptor = os.open(f"{root}/{path}", os.O_WRONLY | os.O_CREAT, mode & 0o777)
            while content:  # a full disk takes a part, and only the next write says why
                content = content[os.write(descriptor, content) :]
            os.utime(descriptor, (now, now))
            os.close(descriptor)
    for path, mode, _ in image:
        if stat.S_ISDIR(mode):
            os.utime(f"{root}/{path}", (now, now))


class FileState:
    def __init__(self, ignored: list[str], now: float) -> None:
        self._ignored = ignored
        self._now = now
        self._files: dict[str, Any] = {}
        self._git: dict[str, Any] = {}
        self._stamps: dict[str, Any] = {}
        self._git_views: dict[tuple[str, str], tuple[Any, dict[str, Any]]] = {}

    def adopt(self, root: str) -> None:
        """Take the files in `root` to be a fresh copy of those last seen."""
        if self._files:
            self._stamps = {path: self._stamp(status) for path, status in _walk(root, False)}

    def changes(self, root: str) -> Changes:
        files: dict[str, Any] = {}
        git: dict[str, Any] = {}
        for path, status in _walk(root, enter_repositories=False):
            if self._ignored and any(matches(path, pattern) for pattern in self._ignored):
                continue
            if stat.S_ISDIR(status.st_mode) and path.endswith(".git"):
                git.update(self._repository(f"{root}/{path}", path.removesuffix(".git")))
                continue
            stamp = self._stamp(status)
            unchanged = stamp and stamp == self._stamps.get(path) and path in self._files
            files[path] = self._files[path] if unchanged else _describe(f"{root}/{path}", status)
            self._stamps[path] = stamp
        found = differences("<files>", self._files, files) + differences("<git>", self._git, git)
        self._files, self._git = files, git
        return found

    def _stamp(self, status: os.stat_result) -> tuple[int, ...] | None:
        if status.st_mtime != self._now and _real_time() - status.st_ctime < CLOCK_TICK:
            return None
        return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns

    def _repository(self, folder: str, prefix: str) -> dict[str, Any]:
        """Refs, index, HEAD and settings. Objects and logs follow from those, or don't matter."""
        prefix = prefix and prefix.rstrip("/") + ": "
        try:
            refs = [
                (path, _read(f"{folder}/refs/{path}"))
                for path, status in _walk(f"{folder}/refs", True)
                if stat.S_ISREG(status.st_mode)
            ]
            head, config, packed, index, merging = (
                _read(path) if os.path.isfile(path) else b""
                for name in ("HEAD", "config", "packed-refs", "index", "MERGE_HEAD")
                for path in [f"{folder}/{name}"]
            )
        except OSError:
            return {f"{prefix}HEAD": {"unreadable": True}}
        rows = {
            "HEAD": {"at": _text(head).strip(), "merging": bool(merging)},
            "config": {"content": _text(config)},
        }
        for source, view in (((refs, packed), _refs), (index, _index)):
            # Starting git costs more than a typical command does, so only when its input changed.
            known = self._git_views.get((prefix, view.__name__))
            if known is None or known[0] != source:
                known = self._git_views[prefix, view.__name__] = source, view(folder)
            rows.update(known[1])
        return {prefix + key: row for key, row in rows.items()}


def matches(path: str, pattern: str) -> bool:
    pattern = pattern.rstrip("/")
    return any(fnmatch.fnmatchcase(f"/{path}/", form % pattern) for form in ("/%s/*", "*/%s/*"))


def _text(content: bytes) -> str:
    return content.decode("utf-8", "replace")


def _describe(path: str, status: os.stat_result) -> dict[str, Any]:
    if stat.S_ISDIR(status.st_mode):
        return {"kind": "folder"}
    if stat.S_ISLNK(status.st_mode):
        return {"kind": "link", "target": os.readlink(path)}
    if not stat.S_ISREG(status.st_mode) or not os.access(path, os.R_OK):
        return {"kind": "unreadable"}
    row: dict[str, Any] = {"mode": f"{status.st_mode & 0o777:o}"}
    with open(path, "rb") as file:
        content = file.read(LONGEST_TEXT + 1)
        if len(content) <= LONGEST_TEXT and _text(content).encode() == content:
            return {**row, "content": _text(content)}
        digest = hashlib.sha256(content)
        while content := file.read(1 << 20):
            digest.update(content)
    return {**row, "size": status.st_size, "sha256": digest.hexdigest()}


def _git(folder: str, *arguments: str) -> list[str]:
    command = ["git", "-c", "core.fsmonitor=false", f"--git-dir={folder}", *arguments]
    output = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL).stdout
    return _text(output).splitlines()


def _refs(folder: str) -> dict[str, Any]:
    fields = ("tree", "parent", "*objectname", "subject")
    names = ("tree", "parents", "tagged", "message")
    layout = "%00".join(f"%({field})" for field in ("refname", *fields))
    lines = [line.split("\0") for line in _git(folder, "for-each-ref", f"--format={layout}")]
    return {ref: {n: v for n, v in zip(names, values) if v} for ref, *values in lines}


def _index(folder: str) -> dict[str, Any]:
    lines = [line.partition("\t") for line in _git(folder, "ls-files", "--stage")]
    return {f"index/{path}": {"staged": entry} for entry, _, path in lines}
