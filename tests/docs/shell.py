"""A real bash, whose `agentsynth` runs in this process, to save a start-up for each command."""

import json
import os
import pty
import select
import shlex
import shutil
import subprocess
import sys
from contextlib import chdir, suppress
from itertools import pairwise
from pathlib import Path

from click.testing import CliRunner

from agentsynth.cli import main

# For the options that an example leaves out.
SMALL = {
    "simulate": {"tasks": 4},
    "mine": {"variants": 4, "episodes": 16},
    "iterate": {"rounds": 1, "rollouts": 2, "tasks": 4, "per_mode": 1},
    "generate": {"proposals": 1, "cases": 2},
}
# With no PATH, an example that would install or start something fails instead.
_PRELUDE = f"""
set -eu
PATH=/nowhere
exec 3>&1 1>&2
agentsynth() {{ printf '%s\\0' "$PWD" "$@" >&3; echo >&3; read -r; }}
find() {{ {shlex.quote(shutil.which("find"))} "$@"; }}
pytest() {{ {shlex.quote(sys.executable)} -m pytest "$@"; }}
"""


def run(script):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(["bash", "-c", _PRELUDE + script], text=True, **pipes) as bash:
        try:
            for request in bash.stdout:
                folder, *arguments, _ = request.split("\0")
                with chdir(folder):
                    _agentsynth(arguments)
                print(file=bash.stdin, flush=True)
        except BaseException:
            bash.kill()
            raise
    assert bash.returncode == 0, script


def _agentsynth(arguments):
    if arguments[0] == "review":
        return _in_a_terminal(arguments)
    small = SMALL | {"regress": {"per_mode": 3} if "--update" in arguments else {}}
    done = CliRunner().invoke(main, arguments, catch_exceptions=False, default_map=small)
    print("$ agentsynth", shlex.join(arguments), "\n" + done.output)
    assert done.exit_code == 0, done.output
    for option, path in pairwise(arguments):
        assert option not in ("--out", "--html", "--junit") or Path(path).exists(), path
    if "--json" in arguments:
        json.loads(done.stdout)
    return None


def _in_a_terminal(arguments):
    screen, child = pty.openpty()
    command = [sys.executable, "-m", "agentsynth", *arguments]
    with subprocess.Popen(command, stdin=child, stdout=child, stderr=child) as process:
        os.close(child)
        shown = b""
        with suppress(OSError):  # how a terminal says that its program has ended
            while select.select([screen], [], [], 60)[0] and (more := os.read(screen, 65536)):
                shown += more
                if b"Episodes" in shown[-len(more) - 7 :]:  # it may straddle two reads
                    os.write(screen, b"q")
        os.close(screen)
        assert process.wait(60) == 0, shown.decode(errors="replace")
    assert b"Episodes" in shown
