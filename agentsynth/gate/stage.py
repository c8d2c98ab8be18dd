"""What every stage of the gate is given, and what it gives back."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from agentsynth.records import Drop, Sample, Trajectory


@dataclass(frozen=True, slots=True)
class Defect:
    reason: str  # a short name to count by
    evidence: str


@dataclass(slots=True)
class Candidates:
    """A trajectory, and those of its assistant turns that no stage has dropped yet."""

    trajectory: Trajectory
    turns: list[int]

    def samples(self) -> Iterator[Sample]:
        return (Sample(self.trajectory, turn) for turn in self.turns)


Verdict = tuple[str, Defect]  # a sample's id, and why it goes


class Stage:
    """A stage only decides and says why; the gate counts, stores and reports.

    One instance sees a whole run, a batch of trajectories at a time and always in the same order.
    """

    name: str
    not_run: str | None = None  # why, if it could not do its work

    def check(self, batch: list[Candidates]) -> Iterable[Verdict]:
        raise NotImplementedError

    def finish(self) -> Iterable[Verdict]:
        """Verdicts that had to wait for the whole run. Only the last stage may have any."""
        return ()

    def notes(self) -> Iterable[str]:
        """Sentences for the summary."""
        return ()


def apply(stage: Stage, batch: list[Candidates]) -> list[Drop]:
    """Run a stage, and take what it drops out of `batch`."""
    defects = dict(stage.check(batch))
    drops = []
    if defects:
        for candidates in batch:
            for sample in list(candidates.samples()):
                if defect := defects.get(sample.id):
                    drops.append(Drop(sample.id, stage.name, defect.reason, defect.evidence))
                    candidates.turns.remove(sample.turn)
        batch[:] = [candidates for candidates in batch if candidates.turns]
    return drops


def lot(purpose: str, key: str) -> float:
    """A draw from [0, 1) that depends on nothing else in the run, so regating repeats it."""
    drawn = hashlib.blake2b(f"{purpose} {key}".encode(), digest_size=6).digest()
    return int.from_bytes(drawn) / (1 << 48)


def excerpt(text: str, limit: int = 160) -> str:
    """One line of evidence."""
    line = " ".join(text[: limit * 4].split())
    return line if len(line) <= limit else line[: limit - 1] + "…"
