"""The gate: takes a run's trajectories through the stages, and stores what they decide."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice

from agentsynth.gate import output
from agentsynth.gate.cutting import Cutting, cut
from agentsynth.gate.decontaminate import Decontaminate
from agentsynth.gate.dedup import Dedup
from agentsynth.gate.evaluation import read_items
from agentsynth.gate.leaks import redact
from agentsynth.gate.ngrams import NgramIndex
from agentsynth.gate.rules import Rules
from agentsynth.gate.settings import STAGES, GateSettings
from agentsynth.gate.stage import Candidates, Stage, apply
from agentsynth.progress import SILENT, Progress
from agentsynth.records import Drop
from agentsynth.store import Run
from agentsynth.store.gatings import CUT_OUTCOMES, Verdicts, count_to_cut
from agentsynth.store.imports import import_drops

BATCH = 256  # trajectories in memory at a time


class Gate:
    def __init__(self, settings: GateSettings) -> None:
        """Raises BadInput for anything that can be known to be wrong before there is a run."""
        self.settings = settings.anchored()
        items = [item for path in settings.against for item in read_items(path)]
        self._ngrams = NgramIndex(items, settings.decontaminate.run)

    def run(self, run: Run, progress: Progress = SILENT) -> None:
        stages, not_run = self._stages()
        verdicts = Verdicts.begin(run, self.settings.model_dump(mode="json"))
        progress.start("Gating", count_to_cut(run))
        for batch in _batches(run):
            size = len(batch)
            for candidates in batch:
                verdicts.add_cut(candidates.trajectory.id, len(candidates.turns))
            batch = [candidates for candidates in batch if candidates.turns]
            for stage in stages:
                verdicts.add_drops(_redacted(apply(stage, batch)))
            progress.advance(size)

        progress.start("Writing samples")
        rejected = chain(_redacted(import_drops(run)), verdicts.drops())
        output.write_lines(run.folder / output.REJECTED, output.rejected_lines(rejected))
        samples = output.sample_lines(verdicts.kept_turns(), None)
        output.write_lines(run.folder / output.SAMPLES, samples)
        notes = [note for stage in stages for note in stage.notes()]
        verdicts.finish([stage.name for stage in stages], not_run, notes, None)

    def _stages(self) -> tuple[list[Stage], dict[str, str]]:
        settings = self.settings
        stages = [
            Cutting(),
            Rules(settings.rules),
            Decontaminate(self._ngrams),
            Dedup(settings.dedup),
        ]
        not_run = {name: "not built yet" for name in STAGES if name not in [s.name for s in stages]}
        if not settings.against:
            not_run["decontaminate"] = "no evaluation set was named with --against"
        not_run |= dict.fromkeys(settings.skip, "skipped")
        return [stage for stage in stages if stage.name not in not_run], not_run


def _batches(run: Run) -> Iterator[list[Candidates]]:
    everything = map(cut, run.trajectories(*CUT_OUTCOMES))
    return iter(lambda: list(islice(everything, BATCH)), [])


def _redacted(drops: Iterable[Drop]) -> Iterator[Drop]:
    return (replace(drop, evidence=redact(drop.evidence)) for drop in drops)
