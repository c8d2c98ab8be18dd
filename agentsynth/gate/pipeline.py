"""The gate: takes a run's trajectories through the stages, and stores what they decide."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import chain

from agentsynth.cluster import Cluster
from agentsynth.files import write_together
from agentsynth.gate import output
from agentsynth.gate.balance import Balance
from agentsynth.gate.batch import Inspection, void_cause
from agentsynth.gate.cutting import cut
from agentsynth.gate.decontaminate import Decontaminate, EvaluationSets
from agentsynth.gate.dedup import Dedup
from agentsynth.gate.embeddings import Embeddings
from agentsynth.gate.encoders import encoder_for
from agentsynth.gate.judge import AWAITING_REVIEW, Judge, refuse_own_work
from agentsynth.gate.leaks import redact
from agentsynth.gate.plugins import Plugin, PluginStage, load_plugin
from agentsynth.gate.review import Reviewed, collect_reviews, spot_inspection, write_queue
from agentsynth.gate.screening import Screening
from agentsynth.gate.semantic import Semantic
from agentsynth.gate.settings import GateSettings
from agentsynth.gate.stage import Candidates, Stage, apply
from agentsynth.gate.statements import Statements
from agentsynth.models import Endpoint, keep_loaded
from agentsynth.progress import SILENT, Progress
from agentsynth.records import Drop, Trajectory
from agentsynth.store import Run
from agentsynth.store.gatings import (
    CUT_OUTCOMES,
    Verdicts,
    count_to_cut,
    latest_gating,
    outcomes_by_task,
)
from agentsynth.store.groups import mined_logs, refuse_as_evaluation
from agentsynth.store.imports import import_drops
from agentsynth.store.model_calls import ModelCalls
from agentsynth.store.rejections import refuse_lost_rejections
from agentsynth.store.reviews import QUEUE, Review
from agentsynth.store.vocabulary import complete_vocabularies

BATCH = 256  # trajectories in memory at a time


class Gate:
    def __init__(self, settings: GateSettings, plugins: Sequence[Plugin] = ()) -> None:
        """Refuses whatever can be known to be wrong before there is a run."""
        self.settings = settings = settings.anchored()
        self._plugins = [*map(load_plugin, settings.plugins), *plugins]
        self._encoder = encoder_for(settings.embeddings)
        self.judge = None if "judge" in settings.skip else settings.judge
        self._against = None
        if settings.against and "decontaminate" not in settings.skip:
            self._against = EvaluationSets(settings.against, settings.decontaminate, self._encoder)

    @property
    def judges_everything(self) -> bool:
        return self.judge is not None and self.judge.share == 1

    def expect_data_by(self, model: str) -> None:
        """Refuse now, rather than after the rollouts, if this model is also the judge."""
        if self.judge:
            refuse_own_work(self.judge, model)

    def checks(self, run: Run, progress: Progress = SILENT) -> list[Stage]:
        """The stages that judge each sample by itself. `run` keeps the models' answers."""
        embeddings = Embeddings(self._encoder, ModelCalls(run), progress)
        return [*Screening(self.settings, run).stages, *self._checks(run, embeddings, {}, progress)]

    def run(self, run: Run, progress: Progress = SILENT, cluster: Cluster | None = None) -> None:
        """Gate the whole run. A `cluster` does the cutting, the rules and the embedding."""
        refuse_as_evaluation(mined_logs(run), self.settings.against)
        reviews = collect_reviews(run)
        refuse_lost_rejections(run)
        reviewed = Reviewed(run, reviews, self.settings.batch.spot_check)
        encoder = self._encoder.on(cluster) if cluster else self._encoder
        embeddings = Embeddings(encoder, ModelCalls(run), progress)
        screening = Screening(self.settings, run)
        # All that can find fault with a sample runs before it can displace its duplicates.
        later = self._checks(run, embeddings, reviews, progress)
        later += self._unskipped(
            Statements(run, reviews, self.judge if self.judges_everything else None),
            reviewed,
            Dedup(self.settings.dedup),
            Semantic(self.settings.semantic, embeddings),
            Balance(self.settings.balance, outcomes_by_task(run), embeddings),
        )
        stages = [*screening.stages, *later]
        notes = list(self._relaxed(run))
        verdicts = Verdicts.begin(run, self.settings.model_dump(mode="json"))
        progress.start("Gating", count_to_cut(run))
        with ExitStack() as stack:
            for model in (self.judge, self.settings.embeddings):
                if isinstance(model, Endpoint):  # or each batch would load it again
                    stack.enter_context(keep_loaded(model))
            _decide(screening.over(_batches(run), cluster), later, verdicts, progress)

        judged = sum(stage.judged for stage in stages if isinstance(stage, Judge))
        spot_check = [reviews[sample] for sample in reviewed.spot_check if sample in reviews]
        void = void_cause(run, self._inspections(verdicts, judged, spot_check))
        held = {d.id: d.evidence for d in verdicts.drops(stage="judge", reasons=AWAITING_REVIEW)}
        notes += [note for stage in stages for note in stage.notes()]
        if held:
            notes.append(f"{len(held):,} samples are held back until reviewed in {QUEUE}.")

        progress.start("Writing samples")
        write_queue(run, held | {s: "spot check" for s in reviewed.spot_check if s not in reviews})
        rejected = chain(_redacted(import_drops(run)), verdicts.drops())
        write_together(
            {
                run.folder / output.REJECTED: output.rejected_lines(rejected),
                run.folder / output.SAMPLES: output.sample_lines(verdicts.kept_turns(), void),
            }
        )
        complete_vocabularies(run.db)
        idle = None if reviews or reviewed.rejected else reviewed
        ran = [stage.name for stage in stages if not stage.not_run and stage is not idle]
        verdicts.finish(ran, self._not_run(stages), notes, void)

    def _checks(
        self, run: Run, embeddings: Embeddings, reviews: dict[str, Review], progress: Progress
    ) -> list[Stage]:
        return self._unskipped(
            Decontaminate(self._against, run, embeddings) if self._against else None,
            *map(PluginStage, self._plugins),
            Judge(self.judge, ModelCalls(run), reviews, progress) if self.judge else None,
        )

    def _unskipped(self, *stages: Stage | None) -> list[Stage]:
        return [stage for stage in stages if stage and stage.name not in self.settings.skip]

    def _not_run(self, stages: list[Stage]) -> dict[str, str]:
        reasons = {
            "decontaminate": None
            if self._against
            else "no evaluation set was named with --against",
            "judge": None if self.judge else "no judge is set in --config",
            **{stage.name: stage.not_run for stage in stages},
            **dict.fromkeys(self.settings.skip, "skipped"),
        }
        return {stage: why for stage, why in reasons.items() if why}

    def _relaxed(self, run: Run) -> Iterator[str]:
        """Samples come back when a check that the last gating had is left out."""
        if last := latest_gating(run):
            now = self.settings.model_dump(mode="json")
            for key in ("against", "plugins"):
                if gone := [name for name in last.settings[key] if name not in now[key]]:
                    yield f"Unlike the last gating, this one did not use {', '.join(gone)}."
            if last.settings["judge"] and not now["judge"]:
                yield "Unlike the last gating, this one had no judge."

    def _inspections(
        self, verdicts: Verdicts, judged: int, spot_check: list[Review]
    ) -> list[Inspection]:
        """A check of every sample removes its defects; a spot check leaves their like behind."""
        limits, reasons = self.settings.batch, verdicts.reasons()
        partial = self.judge is not None and self.judge.share < 1
        return [
            Inspection(
                "the rules",
                verdicts.cut() - sum(reasons.get("cutting", {}).values()),
                sum(reasons.get("rules", {}).values()),
                limits.max_rejected,
                verdicts.drops(stage="rules"),
                enough=50,
            ),
            Inspection(
                "the judge's spot check" if partial else "the judge",
                judged,
                reasons.get("judge", {}).get("low_score", 0),
                limits.max_defect_rate if partial else limits.max_rejected,
                verdicts.drops(stage="judge", reasons=["low_score"]),
            ),
            spot_inspection(spot_check, limits.max_defect_rate),
        ]


def _decide(
    screened: Iterable[tuple[list[Candidates], list[Drop]]],
    stages: list[Stage],
    verdicts: Verdicts,
    progress: Progress,
) -> None:
    for batch, drops in screened:
        size = len(batch)
        for candidates in batch:
            verdicts.add_cut(candidates.trajectory.id, len(cut(candidates.trajectory).turns))
        verdicts.add_drops(_redacted(drops))
        batch = [candidates for candidates in batch if candidates.turns]
        for stage in stages:
            verdicts.add_drops(_redacted(apply(stage, batch)))
        progress.advance(size)
    last = stages[-1]
    late = [Drop(sample, last.name, d.reason, d.evidence) for sample, d in last.finish()]
    verdicts.add_drops(_redacted(late))


def _batches(run: Run) -> Iterator[list[Trajectory]]:
    """A simulated task's rollouts stay together, for the judge to compare."""
    batch: list[Trajectory] = []
    for trajectory in run.trajectories(*CUT_OUTCOMES):
        if len(batch) >= BATCH and (trajectory.source or trajectory.task != batch[-1].task):
            yield batch
            batch = []
        batch.append(trajectory)
    yield from filter(None, [batch])


def _redacted(drops: Iterable[Drop]) -> Iterator[Drop]:
    return (replace(drop, evidence=redact(drop.evidence)) for drop in drops)
