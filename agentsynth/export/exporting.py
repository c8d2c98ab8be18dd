"""From gated runs, and human data, to a trainer's files."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from agentsynth.errors import BadInput
from agentsynth.export import selection
from agentsynth.export.card import dataset_card
from agentsynth.export.destination import SPLITS, Destination, Staging
from agentsynth.export.example import Example, LeftOut
from agentsynth.export.mixing import Mixture, choose, identity, require_human_rows
from agentsynth.export.options import Options
from agentsynth.export.pairs import find_mistakes
from agentsynth.export.rendering import Renderer
from agentsynth.export.sources import Source, open_sources
from agentsynth.export.splits import validation_test
from agentsynth.export.summary import Summary
from agentsynth.export.trainers import FORMATS
from agentsynth.gate.output import REJECTED, SAMPLES
from agentsynth.progress import SILENT, Progress
from agentsynth.records import Json
from agentsynth.store import Run
from agentsynth.store.imports import is_imported

_NO_MISTAKES = (
    "No turn in this run is known to be wrong, so there is nothing to set against the right ones."
    " That takes failed rollouts: simulate with --model, and --rollouts 4 or more."
)


def export(run: Run, out: Path, options: Options, progress: Progress = SILENT) -> Summary:
    """Write the run's kept samples to a folder or a file, with a dataset card."""
    trainer, objective = FORMATS[options.format]
    destination = Destination(out, trainer)
    with open_sources(run, options, progress) as sources:
        for source in sources:
            _spare(source, destination)
        renderer = options.renderer()
        runs = _Offer([source for source in sources if not source.is_human], options)
        human = _Offer([source for source in sources if source.is_human], options)
        if objective != "sft" and not runs.mistakes:
            raise BadInput(_NO_MISTAKES)
        split_by = options.split_by if options.validation else None
        mixture = Mixture(sources, split_by) if len(sources) > 1 else None

        advice = f"{trainer.masking_advice if objective == 'sft' else ''} {trainer.advice}".strip()
        summary = Summary(options.format, card=destination.card, advice=advice)
        with destination.staged() as staging:
            writer = _Writer(options, destination.suffix, renderer, mixture, staging, summary)
            writer.write(runs, progress)
            _require_rows(summary, runs)
            if human.sources:
                writer.write_human(human, progress)
                require_human_rows(summary)
            summary.longest = renderer.longest if renderer else None
            summary.files = {s: path for s, path in destination.data.items() if summary.rows[s]}
            summary.digests = staging.finish_rows()
            _describe(staging, destination, summary)
            staging.add_card(dataset_card(sources, options, summary, destination))
    return summary


class _Offer:
    """The examples of some sources, with their splits, as often as they are needed."""

    def __init__(self, sources: list[Source], options: Options) -> None:
        self.sources = sources
        trainer, self._objective = FORMATS[options.format]
        self._whole = options.whole or trainer.layout == "whole"
        self._mistakes = {
            source: [] if self._objective == "sft" else find_mistakes(source.run)
            for source in sources
        }
        self.mistakes = sum(map(len, self._mistakes.values()))
        self.kept = sum(source.gating.kept for source in sources)
        self.samples = self.mistakes + (0 if self._objective == "dpo" else self.kept)
        examples = (example for source in sources for example in self._examples(source))
        self._validates = (
            validation_test(examples, options.validation, options.split_by)
            if options.validation
            else lambda _: False
        )

    def __iter__(self) -> Iterator[tuple[Example, Source, str]]:
        for source in self.sources:
            for example in self._examples(source):
                yield example, source, SPLITS[self._validates(example.trajectory)]

    def _examples(self, source: Source) -> Iterator[Example]:
        if self._objective == "sft":
            return selection.demonstrations(source.run, whole=self._whole)
        if self._objective == "dpo":
            return selection.preferences(source.run, self._mistakes[source])
        return selection.judgements(source.run, self._mistakes[source], source.gating)


@dataclass(slots=True)
class _Writer:
    options: Options
    suffix: str
    renderer: Renderer | None
    mixture: Mixture | None
    staging: Staging
    summary: Summary

    def write(self, offer: _Offer, progress: Progress) -> None:
        progress.start("Exporting", offer.samples)
        for example, source, split in offer:
            if (row := self._row(example, source, split)) is not None:
                self._add(row, example, source, split)
            progress.advance(len(example.targets))

    def write_human(self, offer: _Offer, progress: Progress) -> None:
        for source in offer.sources:
            self.summary.notes += (f"{source.name}: {note}" for note in source.gating.notes)
            for drop in source.unrecorded_drops():
                self.summary.human_dropped[drop.reason] += 1
                self.staging.add_left_out(drop.id, drop.reason, drop.evidence)
        if self.options.human_share is None:
            self.write(offer, progress)
            return
        chosen = self._choose(offer, self.options.human_share, progress)
        progress.start("Adding human rows", len(chosen))
        for number, (example, source, split) in enumerate(offer):
            if number in chosen and (row := self._row(example, source, split)) is not None:
                self._add(row, example, source, split)
                progress.advance()

    def _choose(self, offer: _Offer, share: float, progress: Progress) -> set[int]:
        """Every row is tried first, since one that is left out cannot count towards the share."""
        progress.start("Choosing human rows", offer.samples)
        longest = self.renderer.longest if self.renderer else 0
        fit: dict[str, dict[int, str]] = {split: {} for split in SPLITS}
        for number, (example, source, split) in enumerate(offer):
            if self._row(example, source, split) is not None:
                fit[split][number] = identity(example)
            progress.advance(len(example.targets))
        if self.renderer:
            self.renderer.longest = longest
        chosen = choose(fit, share, self.summary)
        self.summary.human_unused = sum(map(len, fit.values())) - len(chosen)
        return chosen

    def _row(self, example: Example, source: Source, split: str) -> Json | None:
        """None for an example that is left out, which is then on record."""
        trainer, objective = FORMATS[self.options.format]
        if not self.options.reasoning:
            example.drop_reasoning()
        try:
            selection.screen(example)
            if self.mixture:
                self.mixture.screen(example, source, split)
            if self.renderer:
                example.rendered = self.renderer.render(example)
                if trainer.needs_tokens:
                    example.tokenized = self.renderer.tokenize(example)
            row = trainer.rows[objective](example)
            row = trainer.pack(row, example, self.suffix, not self.summary.rows[split])
        except LeftOut as left_out:
            self.summary.leave_out(example, left_out)
            name = source.place(example) if self.mixture else example.id
            self.staging.add_left_out(name, left_out.reason, str(left_out))
            return None
        if self.mixture:
            self.mixture.add(example, source, split)
        return row

    def _add(self, row: Json, example: Example, source: Source, split: str) -> None:
        self.staging.add_row(split, row)
        self.summary.add(example, split)
        if self.mixture:
            number = self.summary.rows[split]
            self.staging.add_origin(split, number, example.origin, source.place(example))


def _spare(source: Source, destination: Destination) -> None:
    if source.is_human and destination.folder.resolve().is_relative_to(source.path.resolve()):
        raise BadInput(
            f"Inside {source.path}, the export would later be taken for human data."
            " Name another --out."
        )
    for path in (*destination.data.values(), *destination.earlier_files()):
        is_the_runs = path.resolve().parent == source.run.folder.resolve() and path.name in (
            SAMPLES,
            REJECTED,
        )
        if is_the_runs or is_imported(source.run, path):
            raise BadInput(f"That would overwrite {path}, which the run needs. Name another --out.")


def _require_rows(summary: Summary, offer: _Offer) -> None:
    if not summary.rows["train"]:
        cause = summary.causes() or f"the gate kept {offer.kept} samples"
        raise BadInput(f"There are no training rows to write: {cause}.")


def _describe(staging: Staging, destination: Destination, summary: Summary) -> None:
    trainer, objective = FORMATS[summary.format]
    if trainer.index:
        name, entry = trainer.index
        entries = {
            destination.name + ("" if split == "train" else f"_{split}"): entry(
                path.name, objective
            )
            for split, path in summary.files.items()
        }
        staging.add_index(name, entries)
