"""Running a command as a user would, and noting what it cost."""

import contextlib
import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

SCENARIOS = Path(__file__).resolve().parent / "episodes_scenarios"
BARE = {"PATH": os.defpath}  # like the peers' containers: no locale for each program to load


@dataclass
class Cost:
    seconds: float
    cpu_seconds: float  # of the command's own process, without its containers
    peak_mb: float


def cost_of(*arguments, cwd=None):
    """Of `python ARGUMENTS`, which must succeed."""
    with tempfile.TemporaryFile("w+") as output:
        started = time.perf_counter()
        command = [sys.executable, *map(str, arguments)]
        process = subprocess.Popen(command, stdout=output, stderr=output, cwd=cwd)
        _, status, usage = os.wait4(process.pid, 0)
        seconds, process.returncode = time.perf_counter() - started, status
        if status:
            output.seek(0)
            sys.exit(f"{' '.join(command)} failed:\n{output.read()[-2000:]}")
    megabyte = 1 << (20 if sys.platform == "darwin" else 10)
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / megabyte)


def simulation(scenario, count, out, *options, turns=6):
    """The cost of `count` episodes in Docker, each of which must pass and be cut into `turns`."""
    options = "--sandbox=docker", f"--tasks={count}", f"--out={out}", *options
    cost = cost_of("-m", "agentsynth", "simulate", scenario, *options)
    report = json.loads(Path(out, "report.json").read_text())
    assert report["episodes"]["passed"] == count and report["samples"]["cut"] == turns * count
    return cost


@contextlib.contextmanager
def serving(*arguments):
    """The port of `python ARGUMENTS DESCRIPTOR`, which serves on that descriptor."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        command = [sys.executable, *arguments, str(listener.fileno())]
        with subprocess.Popen(command, pass_fds=[listener.fileno()], env=BARE) as server:
            try:
                yield listener.getsockname()[1]
            finally:
                server.terminate()
