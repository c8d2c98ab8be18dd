"""Running a shell command under limits on time and output."""

from __future__ import annotations

import contextlib
import os
import select
import shutil
import signal
import time

FLOOD = 32 << 20  # bytes of output after which a command is stopped
_POLL = 0.02
_LONGEST_SCRIPT = 30_000  # characters; the kernel limits one argument to 128 KiB
_BASH = shutil.which("bash") or "/bin/bash"
# `date` has no setting for the time, so it is given one unless the caller names their own.
_PRELUDE = (
    'date() { case " $* " in *" -d"*|*" --date"*|*" -r"*) command date "$@";;'
    ' *) command date -d "@$SOURCE_DATE_EPOCH" "$@";; esac; }; '
)
# Pipes that background processes still write to. Closing one would kill its writers.
_still_open: list[int] = []


def run(script: str, variables: dict[str, str], seconds: float, keep: int) -> tuple[bytes, str]:
    """The first `keep` bytes of output, and how the command failed ("" if it did not).

    Arguments are shell variables. They arrive on standard input, which has no limit on size,
    and are never part of the script's text.
    """
    if any("\0" in text for text in (script, *variables.values())):
        return b"", "an argument holds a NUL character"
    prelude = _PRELUDE if any("date" in text for text in (script, *variables.values())) else ""
    if len(script) > _LONGEST_SCRIPT:
        script, variables = 'eval "$_script"', {**variables, "_script": script}
    if variables:
        reads = "".join(f"IFS= read -r -d '' {name}; " for name in variables)
        prelude += f"{reads}exec </dev/null; "
    process = _Process(prelude + script, "".join(f"{value}\0" for value in variables.values()))
    kept, problem = _collect(process, time.monotonic() + seconds, keep)
    if problem:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
        process.has_ended(wait=True)
        return kept, f"timed out after {seconds:g} s" if problem == "time" else problem
    status = process.status or 0
    if status < 0:
        return kept, f"killed by signal {-status}"
    return kept, f"exit status {status}" if status else ""


class _Process:
    """subprocess.Popen costs as much again as the shell that it starts."""

    def __init__(self, script: str, standard_input: str) -> None:
        self.status: int | None = None
        self.output, sink = os.pipe()
        source = _file_with(standard_input.encode())
        try:
            self.pid = os.posix_spawn(
                _BASH,
                ["bash", "-c", "--", script],
                os.environ,
                file_actions=[
                    (os.POSIX_SPAWN_DUP2, *pair) for pair in ((source, 0), (sink, 1), (sink, 2))
                ],
                setpgroup=0,
                setsigdef=(signal.SIGPIPE, signal.SIGXFSZ),  # Python ignores these two
            )
        finally:
            os.close(source)
            os.close(sink)

    def has_ended(self, wait: bool = False) -> bool:
        if self.status is None:
            pid, status = os.waitpid(self.pid, 0 if wait else os.WNOHANG)
            self.status = os.waitstatus_to_exitcode(status) if pid else None
        return self.status is not None


def _file_with(content: bytes) -> int:
    if hasattr(os, "memfd_create"):
        descriptor = os.memfd_create("arguments")
    else:
        import tempfile

        descriptor, path = tempfile.mkstemp()
        os.unlink(path)
    os.pwrite(descriptor, content, 0)
    return descriptor


def _collect(process: _Process, deadline: float, keep: int) -> tuple[bytes, str]:
    kept, seen, problem = b"", 0, ""
    while not problem:
        ended = process.has_ended()
        if select.select([process.output], [], [], 0 if ended else _POLL)[0]:
            chunk = os.read(process.output, 1 << 16)
            if not chunk:
                break
            kept += chunk[: keep - len(kept)]
            seen += len(chunk)
            problem = "stopped for flooding its output" if seen > FLOOD else ""
        elif ended:
            _still_open.append(process.output)
            return kept, ""
        if time.monotonic() > deadline:
            problem = "time"
    os.close(process.output)
    pause = 0.0002
    while not problem and not process.has_ended():  # it closed its output and went on
        time.sleep(pause)
        pause = min(pause * 2, _POLL)
        problem = "time" if time.monotonic() > deadline else ""
    return kept, problem
