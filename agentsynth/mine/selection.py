"""Which trajectories of a run may be mined. What serves for evaluation never is."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice

from agentsynth.errors import BadInput
from agentsynth.gate.cutting import cut
from agentsynth.gate.decontaminate import Decontaminate, EvaluationSets
from agentsynth.gate.embeddings import Embeddings
from agentsynth.gate.encoders import encoder_for
from agentsynth.gate.review import collect_reviews
from agentsynth.gate.settings import GateSettings
from agentsynth.gate.stage import Stage, excerpt
from agentsynth.mine.symptoms import REJECTED, Symptom
from agentsynth.progress import Progress
from agentsynth.records import Trajectory
from agentsynth.store import Run
from agentsynth.store.gatings import latest_gating
from agentsynth.store.groups import FINGERPRINT_LENGTH, mined_logs, refuse_as_evaluation
from agentsynth.store.imports import imported_files
from agentsynth.store.model_calls import ModelCalls

_OWN = ("first_batch", "quota")
_BATCH = 256
_HELD_OUT = "held out for regression"
_EVALUATED = "like an item of an evaluation set named in --against"


class Selection:
    """Use it outside any event loop: an embedding model may start its own."""

    def __init__(self, run: Run, progress: Progress) -> None:
        self._run = run
        self._left_out: Counter[str] = Counter()
        self.held_out = set(run.setting("held_out") or ())  # families
        imported = {file.sha256[:FINGERPRINT_LENGTH] for file in imported_files(run)}
        self.logs = sorted(imported | mined_logs(run))
        settings = last_gate_settings(run)
        self.against = settings.against
        refuse_as_evaluation(set(self.logs), settings.against)
        # The gate never looks at failures, so its own verdicts would not do.
        self._decontaminate: Stage | None = None
        if settings.against:
            encoder = encoder_for(settings.embeddings)
            against = EvaluationSets(settings.against, settings.decontaminate, encoder)
            self.held_out |= against.suites.held_out.families
            embeddings = Embeddings(encoder, ModelCalls(run), progress)
            self._decontaminate = Decontaminate(against, run, embeddings)

    def trajectories(self) -> Iterator[Trajectory]:
        remaining, any_left = self._run.trajectories(), False
        while batch := list(islice(remaining, _BATCH)):
            reasons = self._reasons(batch)
            self._left_out.update(reasons.values())
            any_left |= len(reasons) < len(batch)
            yield from (each for each in batch if each.id not in reasons)
        if not any_left:
            why = " ".join(self.notes()) or "It holds no episode."
            raise BadInput(f"Nothing in {self._run.folder} may be mined. {why} Name another run.")

    def one(self, trajectory_id: str) -> Trajectory:
        """A person's own choice, which only evaluation overrules."""
        trajectory = self._run.trajectory(trajectory_id)
        if trajectory is None:
            raise BadInput(f"{self._run.folder} has no trajectory {trajectory_id}.")
        if (reason := self._reasons([trajectory]).get(trajectory_id)) in (_HELD_OUT, _EVALUATED):
            raise BadInput(f"{trajectory_id} is {reason}, so it is never mined. Choose another.")
        return trajectory

    def notes(self) -> list[str]:
        return [
            f"{count:,} episodes were left out: {why}." for why, count in self._left_out.items()
        ]

    def _reasons(self, batch: list[Trajectory]) -> dict[str, str]:
        reasons = {t.id: "not the model's own" for t in batch if t.sampled_for not in _OWN}
        reasons |= {t.id: "errored, which is not failed" for t in batch if t.outcome == "errored"}
        if self._decontaminate:
            verdicts = self._decontaminate.check(list(map(cut, batch)))
            reasons |= {sample.rpartition(":")[0]: _EVALUATED for sample, _ in verdicts}
        held_out = (t for t in batch if t.split == "held_out" or t.family in self.held_out)
        return reasons | {each.id: _HELD_OUT for each in held_out}


def last_gate_settings(run: Run) -> GateSettings:
    gating = latest_gating(run)
    return GateSettings.model_validate(gating.settings if gating else {})


def rejections(run: Run) -> dict[str, Symptom]:
    """By trajectory, the earliest turn that a person has rejected."""
    found = []
    for review in collect_reviews(run).values():
        if not review.accepted:
            trajectory, _, turn = review.sample.rpartition(":")
            found.append((int(turn), trajectory, excerpt(review.reason)))
    return {name: Symptom(REJECTED, turn, why) for turn, name, why in sorted(found, reverse=True)}
