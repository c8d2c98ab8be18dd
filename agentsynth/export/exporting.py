"""From a gated run to a trainer's files."""

from collections.abc import Callable, Iterator
from pathlib import Path

from agentsynth.errors import BadInput
from agentsynth.export import selection
from agentsynth.export.card import dataset_card
from agentsynth.export.destination import Destination, Staging
from agentsynth.export.example import Example, LeftOut
from agentsynth.export.options import Options
from agentsynth.export.pairs import find_mistakes
from agentsynth.export.splits import validation_test
from agentsynth.export.summary import Summary
from agentsynth.export.trainers import FORMATS
from agentsynth.gate.output import REJECTED, SAMPLES
from agentsynth.progress import SILENT, Progress
from agentsynth.store import Run
from agentsynth.store.gatings import Gating
from agentsynth.store.imports import is_imported

_NO_MISTAKES = (
    "No turn in this run is known to be wrong, so there is nothing to set against the right ones."
    " That takes failed rollouts: simulate with --model, and --rollouts 4 or more."
)


def export(run: Run, out: Path, options: Options, progress: Progress = SILENT) -> Summary:
    """Write the run's kept samples to a folder or a file, with a dataset card."""
    trainer, objective = FORMATS[options.format]
    gating = selection.usable_gating(run)
    destination = Destination(out, trainer)
    _spare_the_sources(run, destination)
    renderer = options.renderer()
    examples, total = _offer(run, gating, options)
    validates = (
        validation_test(examples(), options.validation, options.split_by)
        if options.validation
        else lambda _: False
    )

    advice = f"{trainer.masking_advice if objective == 'sft' else ''} {trainer.advice}".strip()
    summary = Summary(options.format, card=destination.card, advice=advice)
    progress.start("Exporting", total)
    with destination.staged() as staging:
        for example in examples():
            if not options.reasoning:
                example.drop_reasoning()
            split = "validation" if validates(example.trajectory) else "train"
            try:
                selection.screen(example)
                if renderer:
                    example.rendered = renderer.render(example)
                row = trainer.rows[objective](example)
                row = trainer.pack(row, example, destination.suffix, not summary.rows[split])
            except LeftOut as left_out:
                summary.leave_out(example, left_out)
                staging.add_left_out(example.id, left_out.reason, str(left_out))
            else:
                staging.add_row(split, row)
                summary.add(example, split)
            progress.advance(len(example.targets))
        _require_rows(summary, gating)
        summary.longest = renderer.longest if renderer else None
        summary.files = {s: path for s, path in destination.data.items() if summary.rows[s]}
        _describe(staging, destination, summary)
        staging.add_card(dataset_card(run, gating, options, summary, destination))
    return summary


def _offer(
    run: Run, gating: Gating, options: Options
) -> tuple[Callable[[], Iterator[Example]], int]:
    """A way to go through the examples, as often as needed, and how many samples they hold."""
    trainer, objective = FORMATS[options.format]
    if objective == "sft":
        whole = options.whole or trainer.layout == "whole"
        return lambda: selection.demonstrations(run, whole=whole), gating.kept
    mistakes = find_mistakes(run)
    if not mistakes:
        raise BadInput(_NO_MISTAKES)
    if objective == "dpo":
        return lambda: selection.preferences(run, mistakes), len(mistakes)
    return lambda: selection.judgements(run, mistakes, gating), gating.kept + len(mistakes)


def _spare_the_sources(run: Run, destination: Destination) -> None:
    for path in destination.data.values():
        is_the_runs = path.resolve().parent == run.folder.resolve() and path.name in (
            SAMPLES,
            REJECTED,
        )
        if is_the_runs or is_imported(run, path):
            raise BadInput(f"That would overwrite {path}, which the run needs. Name another --out.")


def _require_rows(summary: Summary, gating: Gating) -> None:
    if summary.rows["train"]:
        return
    causes = [
        f"{count:,} {reason} ({summary.examples[reason]})"
        for reason, count in summary.left_out.most_common(3)
    ]
    cause = f"left out {'; '.join(causes)}" if causes else f"the gate kept {gating.kept} samples"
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
