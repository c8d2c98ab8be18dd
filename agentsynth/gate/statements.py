"""Holding back a model's messages that say more than their task can vouch for."""

from collections.abc import Iterator
from itertools import islice

from agentsynth.gate.settings import JudgeSettings
from agentsynth.gate.stage import Candidates, Defect, Stage, Verdict, excerpt
from agentsynth.store import Run
from agentsynth.store.reviews import Review
from agentsynth.verify import unaccounted

_BEYOND = "beyond what the user, the solution and its writes say"
_JUDGED = "the judge reads every sample"
_NOTHING_TO_COMPARE = "no model's message has a solution to compare with"
_SHOWN = 8


class Statements(Stage):
    name = "statements"

    def __init__(self, run: Run, reviews: dict[str, Review], judge: JudgeSettings | None) -> None:
        """`judge`: one that sees every sample."""
        self._run, self._reviews = run, reviews
        self._read = self._held = 0
        # A reward model scores a turn, and cannot be asked whether it is true.
        is_judged = judge is not None and judge.kind == "rubric"
        self.not_run = _JUDGED if is_judged else _NOTHING_TO_COMPARE

    def check(self, batch: list[Candidates]) -> Iterator[Verdict]:
        if self.not_run == _JUDGED:
            return
        for candidates in batch:
            trajectory = candidates.trajectory
            messages = [
                sample
                for sample in candidates.samples()
                if not sample.target.calls and sample.target.author != "reference"
            ]
            # Logs and open-ended tasks have no solution to compare with.
            if not messages or trajectory.source or trajectory.outcome != "passed":
                continue
            if (task := self._run.task(trajectory.task)) is None:
                continue
            self.not_run = None
            for sample in (each for each in messages if each.id not in self._reviews):
                self._read += 1
                if found := list(islice(unaccounted(task, trajectory, sample.turn), _SHOWN)):
                    self._held += 1
                    evidence = f"{_BEYOND}: {', '.join(dict.fromkeys(found))}"
                    yield sample.id, Defect("unverified_statement", excerpt(evidence))

    def notes(self) -> Iterator[str]:
        if self._held:
            yield (
                f"{self._held:,} of {self._read:,} messages to the user say more than their task"
                " can vouch for, and are held back. Many may be right: accept them in `review`"
                " (filter by stage:statements) or set a judge in --config, and run `gate` again."
            )
