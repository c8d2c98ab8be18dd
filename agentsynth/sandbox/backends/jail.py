"""A script: run a Python program in new namespaces, with no network and the host's files hidden.

It runs apart from the package, before any of the scenario's code, so it imports nothing of ours.
"""

import ctypes
import fcntl
import json
import os
import signal
import socket
import struct
import sys
from typing import Any

AGENT_UID = 61000
_USER, _MOUNTS, _PIDS = 0x10000000, 0x20000, 0x20000000
_NETWORK, _IPC, _HOSTNAME = 0x40000000, 0x8000000, 0x4000000
_READ_ONLY, _NO_SUID, _NO_DEVICES, _NO_EXEC, _REMOUNT = 1, 2, 4, 8, 32
_BIND, _RECURSIVE, _PRIVATE, _DETACH = 0x1000, 0x4000, 0x40000, 2
_SET_DEATH_SIGNAL, _SET_DUMPABLE, _SET_NO_NEW_PRIVILEGES = 1, 4, 38
_SET_INTERFACE_FLAGS, _UP_AND_RUNNING = 0x8914, 0x41
_SYSTEM = """
    /usr/bin /usr/sbin /usr/lib /usr/lib64 /usr/libexec /usr/share /usr/local/bin /usr/local/lib
    /bin /sbin /lib /lib64 /etc/alternatives /etc/ld.so.cache
""".split()
_DEVICES = ("null", "zero", "full", "random", "urandom")
_OLD = "/.old"

_libc = ctypes.CDLL(None, use_errno=True)


def _call(name: str, *arguments: str | int | None) -> None:
    encoded = [os.fsencode(each) if isinstance(each, str) else each for each in arguments]
    if getattr(_libc, name)(*encoded):
        raise OSError(ctypes.get_errno(), f"{name}: {os.strerror(ctypes.get_errno())}")


def _write(path: str, text: str) -> None:
    with open(path, "w") as file:
        file.write(text)


def _become_agent(namespaces: int) -> None:
    uid, gid = os.getuid(), os.getgid()
    _call("unshare", _USER | namespaces)
    _write("/proc/self/setgroups", "deny")
    _write("/proc/self/uid_map", f"{AGENT_UID} {uid} 1")
    _write("/proc/self/gid_map", f"{AGENT_UID} {gid} 1")


def _tmpfs(path: str, options: str, flags: int = 0) -> None:
    os.makedirs(path, exist_ok=True)
    _call("mount", "tmpfs", path, "tmpfs", _NO_SUID | _NO_DEVICES | flags, options)


def _show(path: str, source: str, *, read_only: bool = True) -> None:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    if os.path.isdir(_OLD + source):
        os.makedirs(path, exist_ok=True)
    else:
        _write(path, "")
    _call("mount", _OLD + source, path, None, _BIND | _RECURSIVE, None)
    if read_only:
        kept = os.statvfs(path).f_flag & (_NO_DEVICES | _NO_EXEC)  # these cannot be cleared
        _call("mount", None, path, None, _REMOUNT | _BIND | _READ_ONLY | _NO_SUID | kept, None)


def _build_root(plan: dict[str, Any]) -> None:
    shown = {path: os.path.realpath(path) for path in (*_SYSTEM, *plan["show"])}
    _call("mount", None, "/", None, _RECURSIVE | _PRIVATE, None)
    _tmpfs("/tmp", "mode=755")
    os.mkdir(f"/tmp{_OLD}")
    _call("pivot_root", "/tmp", f"/tmp{_OLD}")
    os.chdir("/")
    for path, source in shown.items():
        if os.path.exists(_OLD + source):
            _show(path, source)
    for path in filter(os.path.isdir, plan["hide"]):
        if not os.access(path, os.W_OK):  # it lies inside something shown
            _tmpfs(path, "mode=000", _READ_ONLY)
    for device in _DEVICES:
        _show(f"/dev/{device}", f"/dev/{device}", read_only=False)
    for number, name in enumerate(("stdin", "stdout", "stderr")):
        os.symlink(f"/proc/self/fd/{number}", f"/dev/{name}")
    os.symlink("/proc/self/fd", "/dev/fd")
    os.makedirs("/opt/bin", exist_ok=True)
    for name in ("python", "python3"):
        os.symlink(plan["python"], f"/opt/bin/{name}")
    _write("/etc/passwd", f"agent:x:{AGENT_UID}:{AGENT_UID}::/tmp:/bin/sh\n")
    _write("/etc/group", f"agent:x:{AGENT_UID}:\n")
    _write("/etc/hosts", "127.0.0.1 localhost\n")
    for path in ("/sandbox", "/tmp", "/dev/shm"):
        _tmpfs(path, f"mode=1777,size={plan['disk']},nr_inodes={plan['disk'] // 4096}")
    for path, kind in (("/proc", "proc"), ("/dev/mqueue", "mqueue")):
        os.mkdir(path)
        _call("mount", kind, path, kind, _NO_SUID | _NO_DEVICES | _NO_EXEC, None)
    _call("umount2", _OLD, _DETACH)
    os.rmdir(_OLD)
    _call("mount", None, "/", None, _REMOUNT | _BIND | _READ_ONLY | _NO_SUID | _NO_DEVICES, None)


def main(plan: dict[str, Any], program: str) -> None:
    os.umask(0o022)
    namespaces = _MOUNTS | _PIDS | _NETWORK | _IPC | _HOSTNAME
    is_root = os.getuid() == 0
    if is_root:
        _call("unshare", namespaces)
    else:
        _become_agent(namespaces)
    outer_pid = os.getpid()
    if first_process := os.fork():
        sys.exit(os.waitstatus_to_exitcode(os.waitpid(first_process, 0)[1]))
    _build_root(plan)
    socket.sethostname("sandbox")
    with socket.socket() as control:
        fcntl.ioctl(control, _SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", _UP_AND_RUNNING))
    if is_root:
        # Root is exempt from limits and owns the host's files, so it turns into nobody first.
        stranger = 2_000_000_000 + outer_pid
        os.setgroups([])
        os.setgid(stranger)
        os.setuid(stranger)
        _call("prctl", _SET_DUMPABLE, 1, 0, 0, 0)
        _become_agent(0)
    _call("prctl", _SET_NO_NEW_PRIVILEGES, 1, 0, 0, 0)
    _call("prctl", _SET_DEATH_SIGNAL, signal.SIGKILL, 0, 0, 0)
    # Starting a program as a user other than root drops the namespace's capabilities.
    os.execv(plan["python"], [plan["python"], "-sc", program])


if __name__ == "__main__":
    try:
        main(json.loads(sys.argv[1]), sys.argv[2])
    except OSError as error:
        sys.exit(str(error))
