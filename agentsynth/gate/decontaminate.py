"""Removing every trajectory that holds an item of an evaluation set."""

from collections.abc import Iterator

from agentsynth.gate.ngrams import NgramIndex, Overlap
from agentsynth.gate.stage import Candidates, Defect, Stage, Verdict, excerpt
from agentsynth.gate.texts import ContextCache, full_text
from agentsynth.records import Trajectory


class Decontaminate(Stage):
    name = "decontaminate"

    def __init__(self, ngrams: NgramIndex) -> None:
        self._ngrams = ngrams
        self._in_system = ContextCache(lambda trajectory: ngrams.find(trajectory.system))

    def check(self, batch: list[Candidates]) -> Iterator[Verdict]:
        for candidates in batch:
            if defect := self._quoted(candidates.trajectory):
                yield from ((sample.id, defect) for sample in candidates.samples())

    def _quoted(self, trajectory: Trajectory) -> Defect | None:
        if overlap := self._in_system.get(trajectory):
            return _overlap("the system text", overlap)
        for index, turn in enumerate(trajectory.turns):
            if overlap := self._ngrams.find(full_text(turn), whole_message=turn.role == "user"):
                return _overlap(f"turn {index}", overlap)
        return None


def _overlap(where: str, overlap: Overlap) -> Defect:
    item = overlap.item
    evidence = f'{where} has "{excerpt(overlap.span)}", from {item.place}: {excerpt(item.text)}'
    return Defect("ngram_overlap", evidence)
