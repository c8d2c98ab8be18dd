"""Keeping episodes apart: users, limits, and removing every trace of one that ended.

`sharing` says what the sandbox is:
  shared     a container with many episodes at once, each under its own user id
  exclusive  a container or namespace with one episode at a time, wiped in between
  system     a container for one episode, which runs as root
  none       a plain process on the host
"""

from __future__ import annotations

import contextlib
import ctypes
import os
import random
import resource
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter, deque
from collections.abc import Collection, Iterator
from typing import Any

AGENT_UID = 61000
_SHARED_UIDS = 4096
_PR_SET_DUMPABLE = 4
_SCRATCH = ("/tmp", "/dev/shm", "/dev/mqueue")
_prctl = ctypes.CDLL(None).prctl if sys.platform == "linux" else None


def hide_memory() -> None:
    """Keep other processes of the same user out of this one's memory and descriptors."""
    if _prctl:
        _prctl(_PR_SET_DUMPABLE, 0, 0, 0, 0)


class Confinement:
    def __init__(self, spec: dict[str, Any]) -> None:
        self._spec = spec
        self._root: str = spec["root"]
        self._sharing: str = spec["sharing"]
        # Signalling every process is safe only as the first process of a namespace.
        self._owns_namespace = self._sharing != "none" and os.getpid() == 1
        self._switches_user = self._sharing in ("shared", "exclusive") and os.getuid() == 0
        self._free_uids = deque([AGENT_UID if self._switches_user else os.getuid()])
        self._disk_seen = 0
        if self._sharing == "shared":
            # The limit on processes counts per user across the host, so containers spread out.
            with open("/proc/self/uid_map") as mapping:
                top = min(max(int(line.split()[2]) for line in mapping), 1 << 31)
            first = random.randrange(top // 4, top - _SHARED_UIDS)
            self._free_uids = deque(range(first, first + _SHARED_UIDS))
            with contextlib.suppress(OSError):
                os.chmod("/dev/mqueue", 0o700)

    def admit(self) -> tuple[int, str]:
        """A user id, and a folder that only it can enter, for a new episode."""
        uid = self._free_uids.popleft()
        home = self._home(uid)
        if self._sharing == "shared":
            os.mkdir(home, 0o700)
            os.chown(home, uid, uid)
        return uid, home

    def _home(self, uid: int) -> str:
        return f"{self._root}/{uid}" if self._sharing == "shared" else self._root

    @contextlib.contextmanager
    def acting_as(self, uid: int) -> Iterator[None]:
        if self._switches_user:
            os.setresgid(uid, uid, 0)
            os.setresuid(uid, uid, 0)
        try:
            yield
        finally:
            if self._switches_user:
                os.setresuid(0, 0, 0)
                os.setresgid(0, 0, 0)

    def set_home(self, home: str) -> None:
        """Where /tmp is not the episode's own."""
        if self._sharing in ("shared", "none"):
            os.environ.update(HOME=home, TMPDIR=home)

    def enter(self, uid: int, home: str) -> None:
        """Confine the calling process, for good."""
        os.setsid()
        self.set_home(home)
        limits = {resource.RLIMIT_CORE: 0, resource.RLIMIT_FSIZE: self._spec["disk"]}
        if self._sharing != "none":
            limits[resource.RLIMIT_DATA] = self._spec["memory"]
            # An exclusive container's user id is not unique, and its cgroup has a limit anyway.
            if self._sharing == "shared" or not self._spec["has_cgroup"]:
                limits[resource.RLIMIT_NPROC] = self._spec["processes"]
            # When memory runs out, the kernel should pick an episode and not the supervisor.
            with contextlib.suppress(OSError), open("/proc/self/oom_score_adj", "wb", 0) as score:
                score.write(b"1000")
        for kind, limit in limits.items():
            resource.setrlimit(kind, (limit, limit))
        if self._switches_user:
            os.setgroups([])
            os.setresgid(uid, uid, uid)
            os.setresuid(uid, uid, uid)
        hide_memory()

    def kill(self, uid: int, pid: int) -> None:
        """End every process of an episode, those that left its session too."""
        with contextlib.suppress(ProcessLookupError):
            if pid:
                os.kill(pid, signal.SIGKILL)
        if self._owns_namespace:
            with self.acting_as(uid), contextlib.suppress(ProcessLookupError):
                os.kill(-1, signal.SIGKILL)

    def release(self, uid: int) -> bool:
        """Remove what a killed episode left. False if the sandbox must not be used again."""
        self._free_uids.append(uid)
        if self._sharing == "shared":
            return _remove(self._home(uid))
        places = [self._root]
        if self._owns_namespace:
            with contextlib.suppress(ChildProcessError):
                while True:
                    os.wait()
            places += filter(os.path.isdir, _SCRATCH)
        try:
            left = [f"{place}/{name}" for place in places for name in os.listdir(place)]
            return all(map(_remove, left)) and not (self._owns_namespace and _marked(places))
        except OSError:
            return False

    def free_disk(self, uid: int) -> None:
        """Give neighbours their space back at once, without waiting for the client."""
        if self._sharing == "shared":
            _remove(self._home(uid))

    def offenders(self, pids: Collection[int]) -> dict[int, str]:
        """User ids that are over their share of memory or disk. `pids` are episodes' own."""
        if not self._owns_namespace:
            return {}
        memory: Counter[int] = Counter()
        for name in os.listdir("/proc"):
            if name.isdigit() and int(name) != 1 and int(name) not in pids:
                with contextlib.suppress(OSError, KeyError), open(f"/proc/{name}/status") as file:
                    status = dict(line.split(":", 1) for line in file)
                    used = sum(int(status[key].split()[0]) for key in ("RssAnon", "RssShmem"))
                    memory[int(status["Uid"].split()[0])] += used << 10
        found = {uid: "memory" for uid, used in memory.items() if used > self._spec["memory"]}
        if self._sharing == "shared":
            found.update(dict.fromkeys(self._disk_hogs(), "disk"))
        return found

    def _disk_hogs(self) -> list[int]:
        """Docker has no quotas on tmpfs, so folders are measured when its usage has moved."""
        space = os.statvfs(self._root)
        used = (space.f_blocks - space.f_bfree) * space.f_bsize
        used += (space.f_files - space.f_ffree) * 4096
        if abs(used - self._disk_seen) < self._spec["disk"] / 4:
            return []
        self._disk_seen = used
        homes = [int(name) for name in os.listdir(self._root) if name.isdigit()]
        return [uid for uid in homes if _exceeds(self._home(uid), self._spec["disk"])]


def _exceeds(folder: str, limit: int) -> bool:
    folders = [folder]
    while folders and limit >= 0:
        with contextlib.suppress(OSError), os.scandir(folders.pop()) as entries:
            for entry in entries:
                limit -= entry.stat(follow_symlinks=False).st_blocks * 512 + 4096
                if entry.is_dir(follow_symlinks=False):
                    folders.append(entry.path)
    return limit < 0


def _remove(path: str) -> bool:
    with contextlib.suppress(OSError, RecursionError):
        (shutil.rmtree if os.path.isdir(path) and not os.path.islink(path) else os.unlink)(path)
    for _ in range(3):
        if not os.path.lexists(path):
            return True
        # Locked folders and very deep trees defeat rmtree, and so does a writer that is dying.
        subprocess.run(["sh", "-c", 'chmod -R u+rwX "$1"; rm -rf "$1"', "sh", path])
        time.sleep(0.005)
    return not os.path.lexists(path)


def _marked(places: list[str]) -> bool:
    """Whether anything is left that is not a file: SysV objects, attributes, changed modes."""
    for kind in ("shm", "msg", "sem"):
        with contextlib.suppress(FileNotFoundError), open(f"/proc/sysvipc/{kind}", "rb") as table:
            if len(table.readlines()) > 1:
                return True
    return any(
        os.stat(place).st_mode & 0o7777 != 0o1777
        or any(not name.startswith("security.") for name in os.listxattr(place))
        for place in places
    )
