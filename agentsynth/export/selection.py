"""The examples that a run offers for each objective."""

from collections import defaultdict
from collections.abc import Iterator

from agentsynth.export.example import Example, LeftOut
from agentsynth.export.exclusions import Exclusions
from agentsynth.export.fingerprints import action, situations
from agentsynth.export.mistakes import Mistake
from agentsynth.records import Trajectory
from agentsynth.store import Run
from agentsynth.store.gatings import CUT_OUTCOMES, Gating, Verdicts

# These stages find no fault with what they drop.
_BLAMELESS = ("statements", "dedup", "semantic", "balance")
_WHY = {
    "also_a_kept_turn": "a passing run did the same in the same situation",
    "no_right_turn_to_compare": "no kept turn has the same context",
    "not_decontaminated": "its context was never compared with the evaluation sets",
}


class Selection:
    """An example that must not be written is still offered, as `unfit`, so that it is counted."""

    def __init__(self, run: Run, gating: Gating, exclusions: Exclusions) -> None:
        self._run = run
        self._gating = gating
        self._verdicts = Verdicts(run, gating.id)
        self._exclusions = exclusions

    def demonstrations(self, *, whole: bool) -> Iterator[Example]:
        for trajectory, turns, excluded in self._kept_turns():
            for targets in [turns] if whole and turns else ([turn] for turn in turns):
                yield Example(trajectory, targets)
            yield from (Example(trajectory, [turn], unfit=why) for turn, why in excluded.items())

    def preferences(self, mistakes: list[Mistake]) -> Iterator[Example]:
        """Each mistake against the first kept turn made in the same situation."""
        waiting: dict[str, list[Mistake]] = defaultdict(list)
        for mistake, negative in self._negatives(mistakes, alone="no_right_turn_to_compare"):
            if negative.unfit:
                yield negative
            else:
                waiting[mistake.situation].append(mistake)
        for trajectory, turns, _ in self._kept_turns() if waiting else ():
            before = list(situations(trajectory))
            for turn in turns:
                for mistake in waiting.pop(before[turn], ()):
                    wrong = self._load(mistake).turns[mistake.turn]
                    yield Example(trajectory, [turn], rejected=wrong, wrong_because=mistake.grounds)

    def judgements(self, mistakes: list[Mistake]) -> Iterator[Example]:
        """Kept turns as desirable, and mistakes as undesirable."""
        yield from self.demonstrations(whole=False)
        # Failed runs skip the gate. Only a context that a kept turn shares is known to be clean.
        alone = "not_decontaminated" if "decontaminate" in self._gating.reasons else ""
        yield from (negative for _, negative in self._negatives(mistakes, alone=alone))

    def _kept_turns(self) -> Iterator[tuple[Trajectory, list[int], dict[int, LeftOut]]]:
        """The gate's kept turns: those that stand, and those that are excluded."""
        for trajectory, turns in self._verdicts.kept_turns():
            excluded = self._exclusions.among(self._run, trajectory, turns)
            yield trajectory, [turn for turn in turns if turn not in excluded], excluded

    def _negatives(
        self, mistakes: list[Mistake], *, alone: str
    ) -> Iterator[tuple[Mistake, Example]]:
        """`alone` is the reason to leave one out if no kept turn shares its situation."""
        shared, right = self._right_turns({mistake.situation for mistake in mistakes})
        for mistake in mistakes:
            failed, turns = self._load(mistake), [mistake.turn]
            reason = "" if mistake.situation in shared else alone
            if (mistake.situation, mistake.action) in right:
                reason = "also_a_kept_turn"
            unfit = self._exclusions.among(self._run, failed, turns).get(mistake.turn)
            if reason and not unfit:
                unfit = LeftOut(reason, _WHY[reason])
            grounds = mistake.grounds
            yield (
                mistake,
                Example(failed, turns, desirable=False, wrong_because=grounds, unfit=unfit),
            )

    def _right_turns(self, wanted: set[str]) -> tuple[set[str], set[tuple[str, str]]]:
        """The wanted situations that a kept turn shares, and each sound action taken in any."""
        shared, right = set(), set()
        for trajectory in self._run.trajectories(*CUT_OUTCOMES) if wanted else ():
            met = {turn: at for turn, at in enumerate(situations(trajectory)) if at in wanted}
            if not met:
                continue
            excluded = self._exclusions.among(self._run, trajectory, list(met))
            stages = {
                drop.id: drop.stage for drop in self._verdicts.drops(trajectory=trajectory.id)
            }
            for turn, situation in met.items():
                made, stage = trajectory.turns[turn], stages.get(f"{trajectory.id}:{turn}")
                if (
                    made.role == "assistant"
                    and turn not in excluded
                    and stage in (None, *_BLAMELESS)
                ):
                    right.add((situation, action(made)))
                    if stage is None:
                        shared.add(situation)
        return shared, right

    def _load(self, mistake: Mistake) -> Trajectory:
        trajectory = self._run.trajectory(mistake.trajectory)
        assert trajectory is not None
        return trajectory
