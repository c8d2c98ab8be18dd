"""What no row may be, whichever run brings it: a held-out task, or a turn that was rejected."""

from collections.abc import Sequence

from agentsynth.export.example import LeftOut
from agentsynth.export.fingerprints import action, opening, situations
from agentsynth.gate.suites import HeldOut
from agentsynth.records import Trajectory, digest
from agentsynth.store import Run
from agentsynth.store.gatings import CUT_OUTCOMES
from agentsynth.store.holding_out import held_out_trajectories
from agentsynth.store.ledger import Ledger


class Exclusions:
    def __init__(self, runs: Sequence[Run]) -> None:
        self._suites = HeldOut(each for run in runs for each in run.setting("held_out") or ())
        self._families: set[str] = set()
        self._openings: dict[str, bool] = {}  # was any of its holders imported?
        self._ledgers = {run: Ledger(run.folder) for run in runs}
        self._rejected: dict[str, str] = {}  # a sample's id, by what its copies share with it
        self.lost_rejections = 0  # of trajectories that an import has replaced
        for run in runs:
            # Separate sources name their families in their own ways, so wording counts too.
            self._read_held_out(run, by_opening=len(runs) > 1)
            self._read_rejections(run)

    def among(self, run: Run, trajectory: Trajectory, turns: list[int]) -> dict[int, LeftOut]:
        """Those of the turns that are excluded, and why."""
        if evidence := self._held_out(run, trajectory):
            return {turn: LeftOut("held_out", evidence) for turn in turns}
        if not self._rejected:
            return {}
        marks, keys = self._ledgers[run].marks(trajectory.id), _copy_keys(trajectory)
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

    def _read_rejections(self, run: Run) -> None:
        for name, marks in self._ledgers[run].by_trajectory.items():
            if "reject" not in marks.verdicts():
                continue
            if (trajectory := run.trajectory(name)) is None:
                self.lost_rejections += 1
                continue
            for turn, key in enumerate(_copy_keys(trajectory)):
                if marks.rejects(turn):
                    self._rejected.setdefault(key, f"{name}:{turn}")


def _copy_keys(trajectory: Trajectory) -> list[str]:
    """Rejecting a run that failed or errored says nothing against a passing run's turns."""
    ending = "" if trajectory.outcome in CUT_OUTCOMES else trajectory.outcome
    return [
        digest([situation, action(turn), turn.reasoning, ending])
        for situation, turn in zip(situations(trajectory), trajectory.turns, strict=True)
    ]
