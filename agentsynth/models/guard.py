"""`python guard.py PARENT COMMAND...` runs a command, and ends it and its children with PARENT.

A process of its own, so that it works even when the parent is killed outright.
"""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

GRACE = 15


def guard(parent: int, command: list[str]) -> int:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    child = subprocess.Popen(command, process_group=0)
    try:
        while child.poll() is None and os.getppid() == parent:
            time.sleep(0.1)
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        with suppress(ProcessLookupError):
            os.killpg(child.pid, signal.SIGTERM)
            with suppress(subprocess.TimeoutExpired):
                child.wait(GRACE)
            os.killpg(child.pid, signal.SIGKILL)
    return child.wait()


if __name__ == "__main__":
    sys.exit(guard(int(sys.argv[1]), sys.argv[2:]))
