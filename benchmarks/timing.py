"""Running a command as a user would, and noting what it cost."""

import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

SCENARIOS = Path(__file__).parent / "episodes_scenarios"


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
