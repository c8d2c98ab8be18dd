"""SIGKILL at any moment, and a second process on the same folder."""

import multiprocessing
import random
import signal
import time
from collections import Counter
from contextlib import closing
from itertools import pairwise

import pytest

from agentsynth.errors import BadInput
from agentsynth.gate import gate_logs
from agentsynth.progress import Progress
from agentsynth.store import Run
from tests import till
from tests.simulate import rig

KILLS = 50
# What one run is put through, before it may finish.
ORDEAL = "opening starting drawing playing playing starting playing gating gating writing".split()
PHASES = {"Starting": "starting", "Playing": "drawing", "Gating": "gating", "Writing": "writing"}

# Forked from a process that has done the importing.
forks = multiprocessing.get_context("forkserver")
forks.set_forkserver_preload(["tests.simulate.rig", "pytest"])


class Herald(Progress):
    def __init__(self, pipe):
        self._pipe, self._phase = pipe, None

    def enter(self, phase):
        self._phase = phase
        self._pipe.send((phase, time.monotonic()))

    def start(self, label, total=None):
        if phase := PHASES.get(label.split()[0]):
            self.enter(phase)

    def advance(self, count=1, status=""):
        if self._phase == "drawing" and status:  # a new episode has finished
            self.enter("playing")


def sit(pipe, *arguments, **options):
    herald = Herald(pipe)
    herald.enter("opening")
    try:
        rig.play(*arguments, progress=herald, **options)
    except BadInput as error:
        herald.enter(str(error))
    else:
        herald.enter("done")


class Sitting:
    def __init__(self, *arguments, **options):
        self._pipe, theirs = forks.Pipe(duplex=False)
        self.process = forks.Process(target=sit, args=(theirs, *arguments), kwargs=options)
        with closing(theirs):
            self.process.start()
        self.began = {}

    def wait_for(self, phase=None):
        """Whether it got there. Without a phase, until it has ended."""
        while phase not in self.began:
            assert self._pipe.poll(120)
            try:
                self.began.update([self._pipe.recv()])
            except EOFError:
                self.process.join()
                return False
        return True

    @property
    def phase(self):
        return list(self.began)[-1]


def test_fifty_kills_lose_and_double_nothing(path, clerk, unbroken, tmp_path, needs_docker):
    dice, struck, pids = random.Random(0), Counter(), []
    timed = Sitting(path, clerk.endpoint(), tmp_path / "timed", sandbox="docker")
    timed.wait_for()
    lasts = {phase: end - began for (phase, began), (_, end) in pairwise(timed.began.items())}
    lasts["playing"] /= 3
    while struck.total() < KILLS or len(struck) < len(lasts):
        assert len(pids) < 3 * KILLS, struck
        out = tmp_path / str(len(pids))
        for phase in ORDEAL:
            if struck.total() >= KILLS and struck[phase]:
                continue
            # By then the containers are gone, and the other sandbox starts sooner.
            sandbox = "local" if phase in ("gating", "writing") else "docker"
            sitting = Sitting(path, clerk.endpoint(), out, sandbox=sandbox)
            pids.append(sitting.process.pid)
            if sitting.wait_for(phase):
                time.sleep(dice.uniform(0, lasts[phase]))
                sitting.process.kill()
            sitting.wait_for()
            assert sitting.process.exitcode in (0, -signal.SIGKILL)
            if sitting.phase != "done":
                struck[sitting.phase] += 1
            else:  # the timed run was slower than this one
                lasts[phase] /= 2
            if (out / "samples.jsonl").exists():
                assert (out / "samples.jsonl").read_text() == unbroken["samples.jsonl"]
        rig.play(path, clerk.endpoint(), out, sandbox="docker")
        assert rig.result(out) == unbroken
        assert [file.name for file in out.glob(".*")] == [".lock"]
        with Run.open(out) as run:
            assert run.db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
            stored = run.db.execute("SELECT count(*) FROM trajectories").fetchone()[0]
        assert stored == len(unbroken["trajectories"])
    rig.wait_until(lambda: not rig.containers(*pids), 30)


def test_of_several_processes_on_one_folder_one_writes_at_a_time(path, clerk, unbroken, tmp_path):
    sittings = [Sitting(path, clerk.endpoint(), tmp_path / "run") for _ in range(4)]
    for each in sittings:
        each.wait_for()
    refusal = f"Another process is writing to {tmp_path}/run. Wait for it, or choose another --out."
    assert {each.phase for each in sittings} == {"done", refusal}
    assert rig.result(tmp_path / "run") == unbroken


def test_a_run_that_is_being_written_can_be_read_but_not_gated(path, clerk, tmp_path):
    rig.play(path, clerk.endpoint(), tmp_path, tasks=1)
    with Run.open(tmp_path, write=True):
        assert till.trajectories(tmp_path)
        with pytest.raises(BadInput, match="Another process"):
            gate_logs([tmp_path])
