"""Running a shell command under limits on time and output."""

from __future__ import annotations

import contextlib
import os
import select
import shutil
import signal
import subprocess
import time

FLOOD = 32 << 20  # bytes of output after which a command is stopped
_POLL = 0.02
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
    if any("\0" in value for value in variables.values()):
        return b"", "an argument holds a NUL character"
    if "date" in script or any("date" in value for value in variables.values()):
        script = _PRELUDE + script
    reads = "".join(f"IFS= read -r -d '' {name}; " for name in variables)
    source = _file_with("".join(f"{value}\0" for value in variables.values()).encode())
    output, sink = os.pipe()
    try:
        process = subprocess.Popen(
            ["bash", "-c", f"{reads}exec </dev/null; {script}"],
            executable=shutil.which("bash"),
            stdin=source,
            stdout=sink,
            stderr=sink,
            start_new_session=True,
        )
    finally:
        os.close(source)
        os.close(sink)
    kept, problem = _collect(process, output, time.monotonic() + seconds, keep)
    if problem:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
    status = process.wait()
    if problem == "time":
        return kept, f"timed out after {seconds:g} s"
    if status < 0 and not problem:
        return kept, f"killed by signal {-status}"
    return kept, problem or (f"exit status {status}" if status else "")


def _file_with(content: bytes) -> int:
    if hasattr(os, "memfd_create"):
        descriptor = os.memfd_create("arguments")
    else:
        import tempfile

        descriptor, path = tempfile.mkstemp()
        os.unlink(path)
    os.pwrite(descriptor, content, 0)
    return descriptor


def _collect(
    process: subprocess.Popen[bytes], output: int, deadline: float, keep: int
) -> tuple[bytes, str]:
    kept, seen, problem = b"", 0, ""
    while not problem:
        ended = process.poll() is not None
        if select.select([output], [], [], 0 if ended else _POLL)[0]:
            chunk = os.read(output, 1 << 16)
            if not chunk:
                break
            kept += chunk[: keep - len(kept)]
            seen += len(chunk)
            problem = "stopped for flooding its output" if seen > FLOOD else ""
        elif ended:
            _still_open.append(output)
            return kept, ""
        if time.monotonic() > deadline:
            problem = "time"
    os.close(output)
    pause = 0.00005
    while not problem and process.poll() is None:  # it closed its output and went on
        time.sleep(pause)
        pause = min(pause * 2, _POLL)
        problem = "time" if time.monotonic() > deadline else ""
    return kept, problem
