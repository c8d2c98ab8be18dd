"""From gated runs, and human data, to a trainer's files."""

from pathlib import Path

from agentsynth.errors import BadInput
from agentsynth.export.card import dataset_card
from agentsynth.export.destination import Destination, Staging
from agentsynth.export.exclusions import Exclusions
from agentsynth.export.mixing import Mixture, require_human_rows
from agentsynth.export.offer import Offer
from agentsynth.export.options import Options
from agentsynth.export.sources import Source, open_sources
from agentsynth.export.summary import Summary
from agentsynth.export.trainers import FORMATS
from agentsynth.export.writer import Writer
from agentsynth.files import StrPath
from agentsynth.gate.output import REJECTED, SAMPLES
from agentsynth.progress import SILENT, Progress
from agentsynth.store import Run
from agentsynth.store.imports import is_imported
from agentsynth.store.reviews import gaps_since

_NO_MISTAKES = (
    "No turn in this run is known to be wrong, so there is nothing to set against the right ones."
    " That takes failed rollouts: simulate with --model, and --rollouts 4 or more."
)


def export(
    run: Run | StrPath,
    out: StrPath,
    options: Options,
    progress: Progress = SILENT,
    *,
    exclusions: Exclusions | None = None,
) -> Summary:
    """Write the run's kept samples to a folder or a file, with a dataset card.

    `exclusions` serves several exports. It covers their sources, and may cover other runs too.
    """
    trainer, objective = FORMATS[options.format]
    destination = Destination(Path(out), trainer)
    with open_sources(run, options, progress) as sources:
        for source in sources:
            _spare(source, destination)
        renderer = options.renderer()
        exclusions = exclusions or Exclusions([source.run for source in sources])
        runs = Offer([source for source in sources if not source.is_human], exclusions, options)
        human = Offer([source for source in sources if source.is_human], exclusions, options)
        if objective != "sft" and not runs.mistakes:
            raise BadInput(_NO_MISTAKES)
        split_by = options.split_by if options.validation else None
        mixture = Mixture(split_by) if len(sources) > 1 else None

        advice = f"{trainer.masking_advice if objective == 'sft' else ''} {trainer.advice}".strip()
        summary = Summary(options.format, card=destination.card, advice=advice)
        summary.validation = options.validation
        summary.restored = sum(gaps_since(source.run, source.gating)[1] for source in sources)
        summary.replaced = destination.earlier_export()
        with destination.staged() as staging:
            writer = Writer(options, destination.suffix, renderer, mixture, staging, summary)
            writer.write(runs, progress)
            _require_rows(summary, runs)
            if human.sources:
                writer.write_human(human, progress)
                require_human_rows(summary)
            summary.longest = renderer.longest if renderer else None
            summary.files = {s: path for s, path in destination.data.items() if summary.rows[s]}
            summary.digests = staging.finish_rows()
            _add_index(staging, destination, summary)
            staging.add_card(dataset_card(sources, options, summary, destination))
    return summary


def _spare(source: Source, destination: Destination) -> None:
    if source.is_human and destination.folder.resolve().is_relative_to(source.path.resolve()):
        raise BadInput(
            f"Inside {source.path}, the export would later be taken for human data."
            " Name another --out."
        )
    its_own = [source.run.folder.resolve() / name for name in (SAMPLES, REJECTED)]
    for path in (*destination.data.values(), *destination.earlier_files()):
        if path.resolve() in its_own or is_imported(source.run, path):
            raise BadInput(f"That would overwrite {path}, which the run needs. Name another --out.")


def _require_rows(summary: Summary, offer: Offer) -> None:
    if not summary.rows["train"]:
        cause = summary.causes() or f"the gate kept {offer.kept} samples"
        raise BadInput(f"There are no training rows to write: {cause}.")


def _add_index(staging: Staging, destination: Destination, summary: Summary) -> None:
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
