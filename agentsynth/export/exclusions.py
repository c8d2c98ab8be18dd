"""What no row may be, whichever run brings it: a held-out task, or a turn that was rejected."""

from collections.abc import Sequence

from agentsynth.export.example import LeftOut
from agentsynth.export.fingerprints import opening
from agentsynth.gate.suites import HeldOut
from agentsynth.records import Trajectory
from agentsynth.store import Run
from agentsynth.store.copies import copy_keys
from agentsynth.store.holding_out import held_out_trajectories
from agentsynth.store.ledger import Ledger
from agentsynth.store.rejections import rejected_copies


class Exclusions:
    def __init__(self, runs: Sequence[Run]) -> None:
        self._suites = HeldOut(each for run in runs for each in run.setting("held_out") or ())
        self._families: set[str] = set()
        self._openings: dict[str, bool] = {}  # was any of its holders imported?
        self._ledgers = {run.folder: Ledger(run.folder) for run in runs}
        self._rejected: dict[str, str] = {}  # a sample's id, by what its copies share with it
        for run in runs:
            # Separate sources name their families in their own ways, so wording counts too.
            self._read_held_out(run, by_opening=len(runs) > 1)
            self._rejected = rejected_copies(run, self._ledgers[run.folder]) | self._rejected

    def among(self, run: Run, trajectory: Trajectory, turns: list[int]) -> dict[int, LeftOut]:
        """Those of the turns that are excluded, and why."""
        if evidence := self._held_out(run, trajectory):
            return {turn: LeftOut("held_out", evidence) for turn in turns}
        if not self._rejected:
            return {}
        marks, keys = self._ledgers[run.folder].marks(trajectory.id), list(copy_keys(trajectory))
        excluded = {}
        for turn in turns:
            if marks.rejects(turn):
                excluded[turn] = LeftOut("rejected_in_review", "a person rejected it")
            elif (original := self._rejected.get(keys[turn])) and not marks.verdict(turn):
                excluded[turn] = LeftOut("copy_of_rejected", f"the same as {original}")
        return excluded

    def _held_out(self, run: Run, trajectory: Trajectory) -> str | None:
        if trajectory.family in self._families:
            return f"the family {trajectory.family} is kept for evaluation"
        if family := self._in_a_suite(run, trajectory):
            return f"it has a request of the family {family}, which is kept for evaluation"
        # Simulated tasks can open alike and still differ, and their families tell which are one.
        imported = self._openings.get(opening(trajectory)) if self._openings else None
        if imported is not None and (imported or trajectory.source):
            return "a conversation with the same opening is kept for evaluation"
        return None

    def _in_a_suite(self, run: Run, trajectory: Trajectory) -> str | None:
        if not self._suites.families:
            return None
        task = run.task(trajectory.task)
        return self._suites.among(task.families if task else [trajectory.family])

    def _read_held_out(self, run: Run, *, by_opening: bool) -> None:
        for trajectory in held_out_trajectories(run):
            # Its second request may be what is in the suite, which leaves its first free.
            if not self._in_a_suite(run, trajectory):
                self._families.add(trajectory.family)
            if by_opening:
                key = opening(trajectory)
                self._openings[key] = self._openings.get(key) or bool(trajectory.source)
