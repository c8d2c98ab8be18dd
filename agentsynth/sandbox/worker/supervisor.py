"""The sandbox's first process: it forks episodes, relays their frames and enforces deadlines."""

from __future__ import annotations

import contextlib
import gc
import json
import os
import selectors
import signal
import socket
import time

from . import frames
from .confinement import Confinement, hide_memory
from .episode import Episode
from .world import World, explain

PATROL_SECONDS = 0.05
_urandom = os.urandom  # before the clock module seeds it


class _Child:
    def __init__(self, number: int, pid: int, uid: int, channel: socket.socket) -> None:
        self.number, self.pid, self.uid, self.channel = number, pid, uid, channel
        self.buffer = bytearray()
        self.deadline: float | None = None  # set while a request is in flight
        self.ticket = 0  # a reply must quote it, so that none can be written ahead of its request
        self.death = ""


class Supervisor:
    def __init__(self) -> None:
        # Whatever tools print or read must not touch the client's channel.
        self._input, self._output = os.dup(0), os.dup(1)
        nothing = os.open(os.devnull, os.O_RDWR)
        for descriptor in (0, 1, 2):
            os.dup2(nothing, descriptor)
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        self._buffer = bytearray()
        self._replies = b""
        self._children: dict[int, _Child] = {}
        self._selector = selectors.PollSelector()
        self._selector.register(self._input, selectors.EVENT_READ)

    def run(self) -> None:
        loaded, next_patrol = self._load(), 0.0
        while True:
            # One write for a whole round: each passes through the engine, which is not free.
            frames.send(self._output, self._replies)
            self._replies = b""
            if not loaded:
                return
            for key, _ in self._selector.select(PATROL_SECONDS if self._children else None):
                if key.data is not None:
                    self._hear(key.data)
                elif chunk := os.read(self._input, 1 << 16):
                    self._buffer += chunk
                    while frame := frames.take(self._buffer):
                        self._dispatch(*frame)
                else:
                    for child in self._children.values():
                        self._end(child, "the client left")
                    return
            if time.monotonic() > next_patrol:
                self._patrol()
                next_patrol = time.monotonic() + PATROL_SECONDS

    def _load(self) -> bool:
        spec = json.loads(frames.receive(self._input, self._buffer)[2])
        os.environ.update(spec["environment"])
        os.umask(0o022)
        self._confinement = Confinement(spec)
        uid, home = self._confinement.admit()
        try:
            with self._confinement.acting_as(uid):
                self._confinement.set_home(home)
                os.mkdir(f"{home}/workspace")
                self._world = World(spec, f"{home}/workspace")
        except BaseException as error:
            self._answer(0, {"broken": explain(error)})
            return False
        os.chdir("/")
        self._confinement.kill(uid, 0)
        self._confinement.release(uid)
        gc.freeze()  # or each episode's collector would copy every inherited page
        self._answer(0, {"value": None})
        return True

    def _answer(self, number: int, reply: dict[str, object]) -> None:
        self._replies += frames.pack(number, frames.encode(reply))

    def _dispatch(self, number: int, seconds: float, payload: bytes) -> None:
        if number > frames.ENDING:
            if ended := self._children.pop(number - frames.ENDING, None):
                self._end(ended, "closed")
            self._answer(number, {"value": not ended or self._confinement.release(ended.uid)})
            return
        child = self._children.get(number) or self._fork(number)
        if child.death:
            self._answer(number, {"died": child.death})
            return
        child.deadline = time.monotonic() + seconds
        child.ticket = int.from_bytes(_urandom(4), "big")
        try:
            child.channel.sendall(frames.pack(child.ticket, payload))
        except OSError:
            self._end(child, "its process stopped answering")

    def _fork(self, number: int) -> _Child:
        uid, home = self._confinement.admit()
        ours, theirs = socket.socketpair()
        pid = os.fork()
        if pid == 0:
            try:
                for channel in (ours, *(child.channel for child in self._children.values())):
                    channel.close()
                os.close(self._input)
                os.close(self._output)
                self._confinement.enter(uid, home)
                Episode(self._world, f"{home}/workspace").serve(theirs.fileno())
            finally:
                os._exit(1)
        theirs.close()
        ours.settimeout(5)
        child = self._children[number] = _Child(number, pid, uid, ours)
        self._selector.register(ours, selectors.EVENT_READ, child)
        return child

    def _hear(self, child: _Child) -> None:
        if child.death:
            return
        try:
            chunk = os.read(child.channel.fileno(), 1 << 16)
            child.buffer += chunk
            frame = frames.take(child.buffer)
        except (OSError, ValueError) as error:
            self._end(child, f"its process sent {error}")
            return
        if not chunk:
            self._end(child, "its process ended")
        elif frame and (child.deadline is None or frame[0] != child.ticket):
            self._end(child, "it wrote to the worker's channel")
        elif frame:
            child.deadline = None
            self._replies += frames.pack(child.number, frame[2])

    def _end(self, child: _Child, cause: str) -> None:
        if child.death:
            return
        child.death = cause
        self._selector.unregister(child.channel)
        child.channel.close()
        self._confinement.kill(child.uid, child.pid)
        if child.deadline is not None and child.number in self._children:
            self._answer(child.number, {"died": cause})

    def _patrol(self) -> None:
        by_pid = {child.pid: child for child in self._children.values()}
        with contextlib.suppress(ChildProcessError):
            while pid := os.waitpid(-1, os.WNOHANG)[0]:
                if pid in by_pid:
                    by_pid[pid].pid = 0  # the number may now go to another process
                    self._end(by_pid[pid], "its process ended")
        offenders = self._confinement.offenders(by_pid)
        for child in self._children.values():
            if child.uid in offenders:
                self._end(child, f"it used more {offenders[child.uid]} than its limit")
                self._confinement.free_disk(child.uid)
            elif child.deadline is not None and time.monotonic() > child.deadline:
                self._end(child, "it ignored its time limit")


def main() -> None:
    hide_memory()
    with contextlib.suppress(EOFError, BrokenPipeError):
        Supervisor().run()
    os._exit(0)
