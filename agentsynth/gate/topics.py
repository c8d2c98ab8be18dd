"""What trajectories are about: their template if they have one, else a cluster of requests."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from agentsynth.gate.embeddings import USE_MULTILINGUAL, Embeddings
from agentsynth.gate.stage import excerpt, lot
from agentsynth.records import Trajectory

TOO_FEW = 50  # distinct requests for clusters to mean anything
TO_REPORT = 500  # distinct requests that are embedded when nothing is to be dropped
MOST_CLUSTERS = 50
RESTARTS = 10
_VALUE = re.compile(r"[\w.@-]*\d[\w.@-]*", re.ASCII)


class Topic(NamedTuple):
    text: str
    is_template: bool


class Topics:
    def __init__(self, embeddings: Embeddings, count: int | None) -> None:
        """With a `count` of clusters, even trajectories that have a template are clustered."""
        self._embeddings = embeddings
        self._count = count
        self._not_understood = 0

    def of(self, trajectory: Trajectory) -> Topic:
        if trajectory.template and not self._count:
            return Topic(f"{trajectory.scenario}/{trajectory.template}", True)
        request = next((turn.content for turn in trajectory.turns if turn.role == "user"), "")
        return Topic(_VALUE.sub("#", excerpt(request, 400)), False)

    def clusters(self, topics: list[Topic], *, complete: bool) -> dict[Topic, str]:
        """The name of each topic's cluster; unless `complete`, only for a sample of them."""
        named = {topic: topic.text for topic in topics if topic.is_template}
        requests = [topic for topic in topics if not topic.is_template]
        if len(requests) < TOO_FEW and not complete and not self._count:
            return named
        readable = [topic for topic in requests if self._embeddings.understands(topic.text)]
        self._not_understood = len(requests) - len(readable)
        readable.sort(key=lambda topic: lot("request", topic.text))
        chosen = readable if complete else readable[:TO_REPORT]
        if chosen:
            named |= zip(chosen, self._cluster([topic.text for topic in chosen]), strict=True)
        return named

    def notes(self) -> Iterator[str]:
        if self._not_understood:
            yield (
                f"{self._not_understood:,} requests were left out of the topics: the embedding"
                f" model reads only English. {USE_MULTILINGUAL}"
            )

    def _cluster(self, texts: list[str]) -> list[str]:
        """For each text, the most typical one of its cluster."""
        from scipy.cluster.vq import kmeans, vq

        vectors = self._embeddings.of(texts)
        count = self._count or min(round((len(texts) / 2) ** 0.5), MOST_CLUSTERS)
        count = max(1, min(count, len(texts)))
        centres, _ = kmeans(vectors, count, iter=RESTARTS, rng=0)
        labels, _ = vq(vectors, centres)
        typicality = np.einsum("td,td->t", vectors, centres[labels])
        names = {labels[at]: f'"{excerpt(texts[at], 60)}"' for at in np.argsort(typicality)}
        return [names[label] for label in labels]
