"""How fast `agentsynth review` opens and answers keys, on a run of 100,000 trajectories.

    python benchmarks/review.py SMALL_RUN BIG_RUN

BIG_RUN is made from copies of SMALL_RUN's rows, unless it exists. The real command then runs in
a pseudo-terminal. A time runs from a key being written until the expected text has been read.
"""

import fcntl
import os
import pty
import re
import select
import shutil
import statistics
import struct
import subprocess
import sys
import termios
import time
from collections import defaultdict
from pathlib import Path

from agentsynth.store import Run
from agentsynth.store.gatings import Verdicts, latest_gating

SIZE = 100_000
REPEATS = 5
COLUMNS, LINES = 120, 40
QUIET = 0.15  # seconds without output before the next key
PATIENCE = 30
ESCAPE, ENTER, CLEAR = "\x1b", "\r", "\x15"
ROWS, COUNT = r"passed|failed", r"1 of [\d,]+|no match"
FILTERS = ("outcome:failed", "mode:ellipsis language:zh", "is:unreviewed", "stage:dedup", "is:kept")
_STYLE = re.compile(r"\x1b\[[0-9;?<>$]*[a-zA-Z]")


def multiply(small: Path, big: Path) -> None:
    shutil.copytree(small, big)
    with Run.open(big, write=True) as run:
        gating, db = latest_gating(run), run.db
        have, span = db.execute("SELECT count(*), max(position) + 1 FROM trajectories").fetchone()
        for table in ("trajectories", "gated", "drops"):
            db.execute(f"CREATE TEMP TABLE seed_{table} AS SELECT * FROM {table}")
        changed = {
            "id": "id || :tag",
            "task": "task || :tag",
            "position": "position + :shift",
            "data": "json_set(data, '$.id', id || :tag, '$.task', task || :tag)",
            "trajectory": "trajectory || :tag",
        }
        for copy in range(1, -(-SIZE // have)):
            for table in ("trajectories", "gated", "drops"):
                names = (column[1] for column in db.execute(f"PRAGMA table_info({table})"))
                columns = ", ".join(changed.get(name, name) for name in names)
                db.execute(
                    f"INSERT INTO {table} SELECT {columns} FROM seed_{table}",
                    {"tag": f"-{copy}", "shift": copy * span},
                )
        verdicts = Verdicts.begin(run, gating.settings)
        for table in ("gated", "drops"):
            newest = "(SELECT max(id) FROM gatings)"
            db.execute(f"UPDATE {table} SET gating = {newest} WHERE gating = ?", (gating.id,))
        verdicts.finish(list(gating.reasons), gating.not_run, gating.notes, gating.void)


class Terminal:
    def __init__(self, run: Path) -> None:
        self._screen, child = pty.openpty()
        fcntl.ioctl(child, termios.TIOCSWINSZ, struct.pack("HHHH", LINES, COLUMNS, 0, 0))
        command = [Path(sys.executable).with_name("agentsynth"), "review", run]
        self._since = time.perf_counter()
        self.process = subprocess.Popen(command, stdin=child, stdout=child, stderr=child)
        os.close(child)

    def press(self, keys: str, *expected: str) -> list[float]:
        os.write(self._screen, keys.encode())
        self._since = time.perf_counter()
        return self.wait(*expected)

    def wait(self, *expected: str) -> list[float]:
        """Milliseconds until each pattern in turn has been shown. Then lets the screen settle."""
        times, output = [], b""
        for pattern in expected:
            while not re.search(pattern, _STYLE.sub("", output.decode(errors="ignore"))):
                if not select.select([self._screen], [], [], PATIENCE)[0]:
                    raise SystemExit(f"{pattern!r} never appeared.")
                output = output[-65536:] + os.read(self._screen, 65536)
            times.append((time.perf_counter() - self._since) * 1000)
        while select.select([self._screen], [], [], QUIET)[0]:
            os.read(self._screen, 65536)
        return times


def visit(terminal: Terminal, times: dict[str, list[float]]) -> None:
    def timed(name: str, keys: str, *expected: str) -> None:
        labels = (name, f"{name}, all counted")
        for label, taken in zip(labels, terminal.press(keys, *expected), strict=False):
            times[label].append(taken)

    times["open, until the figures show"] += terminal.wait("Pass rate by failure mode")
    time.sleep(1)  # a person reads the overview
    timed("open the list", ENTER, r"\w+/\w+", COUNT)
    timed("down", "j", "2 of")
    timed("last row", "G", r"([\d,]{7}) of \1")
    timed("accept", "a", "Accepted")
    timed("undo", "u", "Undid")
    timed("open a trajectory", ENTER, "State diff")
    timed("previous trajectory", "[", "assistant")
    timed("back", ESCAPE, "Trajectories")
    for order in ("last first", "outcome", "task", "mode", "most tokens", "run order"):
        timed(f"sort by {order}", "s", ROWS, COUNT)
    for query in (*FILTERS, "refund", "nowhere-to-be-found"):
        timed("open the filter", "/", "words, or")
        terminal.press(CLEAR)
        terminal.press(query, re.escape(query))
        timed(f"filter {query}", ENTER, f"Trajectories {query}(?s:.*)({ROWS}|no match)", COUNT)


def main(small: Path, big: Path) -> None:
    if not big.exists():
        multiply(small, big)
    times: dict[str, list[float]] = defaultdict(list)
    for _ in range(REPEATS):
        terminal = Terminal(big)
        try:
            visit(terminal, times)
        finally:
            terminal.process.terminate()
            terminal.process.wait()
    with Run.open(big) as run:
        (count,) = run.db.execute("SELECT count(*) FROM trajectories").fetchone()
    size = (big / "run.db").stat().st_size / 1e6
    print(f"{count:,} trajectories, {size:,.0f} MB, load {os.getloadavg()[0]:.1f}; ms")
    print(f"{'':52}{'median':>8}{'worst':>8}")
    for name, taken in times.items():
        print(f"{name:52}{statistics.median(taken):8.0f}{max(taken):8.0f}")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
