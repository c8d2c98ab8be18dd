"""A real Ray cluster of two nodes, which see neither the driver's files nor any network."""

import ctypes
import fcntl
import itertools
import json
import os
import shutil
import signal
import socket
import struct
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import pytest

from agentsynth.errors import BadInput, InfrastructureError
from agentsynth.gate import GateSettings
from agentsynth.models import Endpoint
from agentsynth.store import Run
from tests import till
from tests.simulate import rig
from tests.stub_server import StubServer

CLONE_NEWNET, SIOCSIFFLAGS, IFF_UP = 0x40000000, 0x8914, 1
ENVIRONMENT = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # makes Ray take 127.0.0.1 for its own address
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_AUTH_MODE": "disabled",
    "RAY_worker_niceness": "0",  # at its default of 15, a busy machine starves the workers
    "HF_HUB_OFFLINE": "1",
    "PYTHONPATH": str(till.ROOT),
}
HIDING = 'mount -t tmpfs tmpfs "$0" && exec "$@"'


@contextmanager
def only_loopback():
    """For this thread, and the threads and processes that it starts."""
    libc = ctypes.CDLL(None)
    with Path("/proc/thread-self/ns/net").open() as usual:
        assert libc.unshare(CLONE_NEWNET) == 0
        try:
            with socket.socket() as control:
                fcntl.ioctl(control, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
            yield
        finally:
            assert libc.setns(usual.fileno(), CLONE_NEWNET) == 0


class Node:
    def __init__(self, hidden, *arguments):
        program = [sys.executable, "-m", "tests.simulate.ray_node", *arguments]
        self._process = subprocess.Popen(
            ["unshare", "--mount", "sh", "-c", HIDING, hidden, *program],
            env=os.environ | {"HF_HOME": str(hidden)},
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        self.killed = []

    def address(self):
        return self._process.stdout.readline().strip() or pytest.fail("The node did not start.")

    def pids(self):
        found = []
        for pid in map(int, (each.name for each in Path("/proc").glob("[0-9]*"))):
            with suppress(ProcessLookupError):
                found += [pid] * (os.getsid(pid) == self._process.pid)
        return found

    def runs_a_container(self):
        return any(each["State"] == "running" for each in rig.containers(*self.pids()))

    def kill(self):
        """All its processes at once, as when a machine fails."""
        if self._process.returncode is None:
            self.killed = self.pids()
            for pid in self.killed:
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
            self._process.wait()


def files(folder):
    report = json.loads((folder / "report.json").read_text())
    return rig.result(folder) | {key: report[key] for key in ("episodes", "samples")}


def test_a_cluster_that_loses_a_node_gives_one_machines_samples(
    tmp_path, monkeypatch, needs_docker, needs_root
):
    path = rig.scenario(tmp_path)
    shutil.copytree(till.ROOT / "sandboxes/python", tmp_path / "sandboxes/python")
    evaluation = tmp_path / "eval.txt"
    evaluation.write_text("Could you pay back 7.50 dollars for my order 4108?\n")
    with StubServer() as server:
        server.answer = rig.clerk
        gate = GateSettings(against=[evaluation])
        alone = rig.play(path, server.endpoint(), tmp_path / "alone", sandbox="docker", gate=gate)
        server.shutdown()
    assert "reworded_item" in alone.samples.reasons["decontaminate"]  # so vectors had a say
    for name, value in ENVIRONMENT.items():
        monkeypatch.setenv(name, value)

    with only_loopback(), ExitStack() as stack:
        scratch = stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        stack.callback((head := Node(tmp_path, scratch)).kill)
        address = head.address()
        stack.callback((other := Node(tmp_path, scratch, address)).kill)
        other.address()
        counter = itertools.count(1)

        def answer(body):
            number = next(counter)
            if number <= 8:  # the first worker waits for the second
                rig.wait_until(head.runs_a_container)
                rig.wait_until(other.runs_a_container)
            if number == 100:
                other.kill()
            return rig.clerk(body)

        replicas = [stack.enter_context(StubServer()) for _ in range(2)]
        for each in replicas:
            each.answer = answer
            stack.callback(each.shutdown)
        done = till.cli(
            *("simulate", path, f"--ray={address}", f"--out={tmp_path}/spread", "--model=stub"),
            *(f"--base-url={each.url}" for each in replicas),
            *(f"--tasks={rig.TASKS}", "--rollouts=2", "--pairs", "--concurrency=4"),
            *(f"--against={evaluation}", "--token-budget=100000"),
        )
        assert done.returncode == 0, done.stderr
        assert "Going on without a worker of node" in done.stderr
        assert all(each.requests for each in replicas)
        assert not rig.containers(*head.pids())

    assert files(tmp_path / "spread") == files(tmp_path / "alone")
    with Run.open(tmp_path / "spread") as spread, Run.open(tmp_path / "alone") as one:
        assert spread.setting("spent") == one.setting("spent")
    rig.wait_until(lambda: not rig.containers(*other.killed))


def test_what_cannot_work_on_a_cluster_is_refused_at_once(path, stub, tmp_path):
    with pytest.raises(BadInput, match="HOST:PORT"):
        rig.play(path, stub.endpoint(), tmp_path, ray="local")
    with pytest.raises(BadInput, match="every worker would load hf:x"):
        rig.play(path, Endpoint(model="hf:x"), tmp_path, ray="auto")
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        with pytest.raises(InfrastructureError, match="No Ray cluster answers"):
            rig.play(path, stub.endpoint(), tmp_path, ray=f"127.0.0.1:{ours.getsockname()[1]}")
    assert not any(tmp_path.iterdir())
