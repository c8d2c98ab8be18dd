"""How fast `agentsynth review` opens and answers keys, on a run of 100,000 trajectories.

    python benchmarks/review.py SMALL_RUN BIG_RUN

BIG_RUN is made from copies of SMALL_RUN's rows, unless it exists. The real command then runs in
a pseudo-terminal. A time runs from a key being written until the expected text has been read.
The command's CPU time over the same span is given too, as other work on the machine spares it.
"""

import argparse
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
REPEATS = 3
COLUMNS, LINES = 120, 40
QUIET, IDLE = 0.15, 0.002  # a key waits for this many seconds with no output and so little CPU
PATIENCE = 30
ESCAPE, ENTER, CLEAR = "\x1b", "\r", "\x15"
COUNTED = r"1 of [\d,]+|no match"
ABSENT = "nowhere-to-be-found"
FILTERS = (
    *("outcome:failed", "mode:ellipsis language:zh", "is:unreviewed", "is:kept"),
    *("stage:dedup", "stage:rules", "stage:judge"),
)
Times = tuple[float, float]  # on the wall clock, and on the CPU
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
        self._since = time.perf_counter(), 0.0
        self.process = subprocess.Popen(command, stdin=child, stdout=child, stderr=child)
        os.close(child)

    def press(self, keys: str, *expected: str) -> list[Times]:
        self._since = self._clocks()
        os.write(self._screen, keys.encode())
        return self.wait(*expected)

    def wait(self, *expected: str) -> list[Times]:
        """Seconds until each pattern in turn has been shown. Then lets the screen settle."""
        times, output = [], b""
        for pattern in expected:
            while not re.search(pattern, _STYLE.sub("", output.decode(errors="ignore"))):
                if not select.select([self._screen], [], [], PATIENCE)[0]:
                    raise SystemExit(f"{pattern!r} never appeared.")
                output = output[-65536:] + os.read(self._screen, 65536)
            wall, cpu = self._clocks()
            times.append((wall - self._since[0], cpu - self._since[1]))
        self._settle()
        return times

    def _settle(self) -> None:
        while True:
            _, before = self._clocks()
            if select.select([self._screen], [], [], QUIET)[0]:
                os.read(self._screen, 65536)
            elif self._clocks()[1] - before < IDLE:
                return

    def _clocks(self) -> Times:
        threads = Path(f"/proc/{self.process.pid}/task").glob("*/schedstat")
        return time.perf_counter(), sum(int(each.read_text().split()[0]) for each in threads) / 1e9


def listed(title: str) -> tuple[str, str]:
    """The title counts the rows once they are drawn: first those found so far, then all."""
    return rf"{title} · ([1-9][\d,]* so far|{COUNTED})", f"{title} · ({COUNTED})"


def visit(terminal: Terminal, times: dict[str, list[Times]]) -> None:
    def timed(name: str, keys: str, *expected: str) -> None:
        labels = (name, f"{name}, all counted")
        for label, taken in zip(labels, terminal.press(keys, *expected), strict=False):
            times[label].append(taken)

    times["open, until the figures show"] += terminal.wait("Pass rate by failure mode")
    timed("open the list", ENTER, *listed("run order"))
    timed("down", "j", "2 of")
    timed("last row", "G", r"([\d,]{7}) of \1")
    timed("accept", "a", "Accepted")
    timed("undo", "u", "Undid")
    timed("open a trajectory", ENTER, "State diff")
    timed("previous trajectory", "[", "whole trajectory")
    timed("back", ESCAPE, "Trajectories")
    for order in ("last first", "outcome", "task", "mode", "most tokens", "run order"):
        timed(f"sort by {order}", "s", *listed(order))
    for query in (*FILTERS, "refund", ABSENT):
        timed("open the filter", "/", "words, or")
        terminal.press(CLEAR)
        terminal.press(query, re.escape(query))
        title = f"Trajectories {query} +run order"
        first, counted = listed(title)
        first = f"{title} · (0 so far|no match)" if query == ABSENT else first  # no row to show
        timed(f"filter {query}", ENTER, first, counted)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", type=Path, nargs=2, metavar="RUN")
    small, big = parser.parse_args().runs
    if not big.exists():
        multiply(small, big)
    times: dict[str, list[Times]] = defaultdict(list)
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
    print(f"{'':52}{'median':>8}{'worst':>8}{'CPU':>8}")
    for name, taken in times.items():
        wall, cpu = zip(*taken, strict=True)
        figures = statistics.median(wall), max(wall), statistics.median(cpu)
        print(f"{name:52}" + "".join(f"{1000 * each:8.0f}" for each in figures))


if __name__ == "__main__":
    main()
