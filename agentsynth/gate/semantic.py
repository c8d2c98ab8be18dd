"""Duplicates in meaning, under the same guard as duplicates in wording."""

from collections.abc import Iterator

import numpy as np

from agentsynth.gate.decisions import Decision, Decisions, same_subject
from agentsynth.gate.dedup import own_sentences
from agentsynth.gate.embeddings import USE_MULTILINGUAL, Embeddings
from agentsynth.gate.encoders import ModelUnavailable, Vectors
from agentsynth.gate.settings import SemanticSettings
from agentsynth.gate.shelf import Shelf
from agentsynth.gate.stage import Candidates, Defect, Stage, Verdict

NEAREST = 8
HELD = 8  # a group of this many stays in memory; a smaller one is read again when it is needed


class _Group:
    """The kept samples under one guard, with the vectors of their prompts and targets."""

    def __init__(self, members: list[Decision], vectors: Vectors) -> None:
        self.members = members
        self._vectors = vectors

    def add(self, decision: Decision, vectors: Vectors) -> None:
        if len(self.members) == len(self._vectors):
            self._vectors = np.concatenate([self._vectors, self._vectors])
        self._vectors[len(self.members)] = vectors
        self.members.append(decision)

    def near(self, vectors: Vectors, threshold: float) -> list[tuple[Decision, float]]:
        scores = np.einsum("mtd,td->mt", self._vectors[: len(self.members)], vectors).min(axis=1)
        above = sorted(np.flatnonzero(scores >= threshold), key=lambda at: -scores[at])
        return [(self.members[at], float(scores[at])) for at in above[:NEAREST]]


class Semantic(Stage):
    name = "semantic"

    def __init__(self, settings: SemanticSettings, embeddings: Embeddings) -> None:
        self._threshold = settings.threshold
        self._embeddings = embeddings
        self._decisions = Decisions()
        self._kept = Shelf()  # most are alone under their guard, and never get a vector
        self._groups: dict[int, _Group] = {}
        self._not_understood = 0

    def check(self, batch: list[Candidates]) -> Iterator[Verdict]:
        if self.not_run:
            return
        self._groups = {guard: g for guard, g in self._groups.items() if len(g.members) >= HELD}
        rivals, shelved = self._with_company(batch)
        if not rivals:
            return
        try:
            earlier = [member for members in shelved.values() for member in members]
            texts = [text for d in (*earlier, *rivals) for text in (d.prompt, d.target)]
            pairs = iter(np.split(self._embeddings.of(texts), len(texts) // 2))
        except ModelUnavailable as error:
            self.not_run = str(error)
            return
        for guard, members in shelved.items():
            self._groups[guard] = _Group(members, np.stack([next(pairs) for _ in members]))
        for decision, vectors in zip(rivals, pairs, strict=True):
            if defect := self._duplicate(decision, vectors):
                yield decision.id, defect

    def notes(self) -> Iterator[str]:
        if self._not_understood:
            yield (
                f"{self._not_understood:,} samples were not checked for duplicates in meaning: the"
                f" embedding model reads only English. {USE_MULTILINGUAL}"
            )

    def _with_company(
        self, batch: list[Candidates]
    ) -> tuple[list[Decision], dict[int, list[Decision]]]:
        """Samples that share a guard with an earlier one; and those earlier ones, unless held."""
        rivals: list[Decision] = []
        shelved: dict[int, list[Decision]] = {}
        for decision in (d for candidates in batch for d in self._decisions.of(candidates)):
            found = self._kept.find(decision.guard, HELD)
            if not found:
                self._kept.add(decision, [decision.guard])
            elif not all(map(self._embeddings.understands, decision.texts)):
                self._not_understood += 1
            else:
                rivals.append(decision)
                if decision.guard not in self._groups:
                    shelved[decision.guard] = found
        return rivals, shelved

    def _duplicate(self, decision: Decision, vectors: Vectors) -> Defect | None:
        group = self._groups[decision.guard]
        for peer, score in group.near(vectors, self._threshold):
            if (
                same_subject(decision, peer)
                and self._alike(decision.earlier, peer.earlier)
                and self._alike(*own_sentences(decision.prompt, peer.prompt))
            ):
                return Defect("same_meaning", f"cosine {score:.2f} with {peer.id}")
        group.add(decision, vectors)
        self._kept.add(decision, [decision.guard])
        return None

    def _alike(self, text: str, other: str) -> bool:
        if text == other:
            return True
        ours, theirs = self._embeddings.of([text, other])
        return bool(ours @ theirs >= self._threshold)
