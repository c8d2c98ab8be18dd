"""Making a row of each example, or putting on record why there is none."""

from dataclasses import dataclass

from agentsynth.export.destination import SPLITS, Staging
from agentsynth.export.example import Example, LeftOut
from agentsynth.export.mixing import Mixture, choose, identity
from agentsynth.export.offer import Offer
from agentsynth.export.options import Options
from agentsynth.export.rendering import Renderer
from agentsynth.export.sources import Source
from agentsynth.export.summary import Summary
from agentsynth.export.trainers import FORMATS
from agentsynth.export.trainers.base import json_text
from agentsynth.gate.leaks import secret, template_token
from agentsynth.progress import Progress
from agentsynth.records import Json


@dataclass(slots=True)
class Writer:
    options: Options
    suffix: str
    renderer: Renderer | None
    mixture: Mixture | None
    staging: Staging
    summary: Summary

    def write(self, offer: Offer, progress: Progress) -> None:
        progress.start("Exporting", offer.samples)
        for example, source, split in offer:
            if (row := self._row(example, source, split)) is not None:
                self._add(row, example, source, split)
            progress.advance(len(example.targets))

    def write_human(self, offer: Offer, progress: Progress) -> None:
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

    def _choose(self, offer: Offer, share: float, progress: Progress) -> set[int]:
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
            _screen(example)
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


def _screen(example: Example) -> None:
    """Raise LeftOut for an example that no format may have."""
    if example.unfit:
        raise example.unfit
    if not example.wrong_because:
        return
    wrong = example.rejected or example.target
    if wrong.unfaithful:
        raise LeftOut(wrong.unfaithful, "the record is not what the model saw and wrote")
    if any(call.malformed for call in wrong.calls):
        raise LeftOut("malformed_call", "a template cannot print broken arguments as written")
    if not wrong.calls and not wrong.content.strip():
        raise LeftOut("empty", "the wrong turn has neither text nor a call")
    unseen = [wrong.message()] if example.rejected else [*example.prompt(), wrong.message()]
    text = json_text(unseen)
    if defect := secret(text) or template_token(text):
        raise LeftOut(defect.reason, defect.evidence)
