"""The examples of some sources, with their splits, as often as they are needed."""

from collections.abc import Iterator

from agentsynth.export.destination import SPLITS
from agentsynth.export.example import Example
from agentsynth.export.exclusions import Exclusions
from agentsynth.export.mistakes import find_mistakes
from agentsynth.export.options import Options
from agentsynth.export.selection import Selection
from agentsynth.export.sources import Source
from agentsynth.export.splits import validation_test
from agentsynth.export.trainers import FORMATS


class Offer:
    def __init__(self, sources: list[Source], exclusions: Exclusions, options: Options) -> None:
        self.sources = sources
        self._exclusions = exclusions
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
        selection = Selection(source.run, source.gating, self._exclusions)
        if self._objective == "sft":
            return selection.demonstrations(whole=self._whole)
        if self._objective == "dpo":
            return selection.preferences(self._mistakes[source])
        return selection.judgements(self._mistakes[source])
