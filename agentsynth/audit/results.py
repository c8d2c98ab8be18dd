"""What an audit found."""

from typing import Literal

from agentsynth.records import Record
from agentsynth.text.phrases import Phrase

Verdict = Literal["narrower", "different", "no_difference"]


class Source(Record):
    path: str
    field: str
    read: int  # texts
    words: int  # in those that were compared
    left_out: dict[str, int]


class Measure(Record):
    title: str
    is_share: bool
    data: float
    reference: float
    p: float  # adjusted for all the measures together
    finding: Literal["narrower", "different"] | None

    def shown(self, value: float) -> str:
        return f"{value:.1%}" if self.is_share else f"{value:,.{2 if abs(value) < 10 else 1}f}"


class OverUsed(Phrase):
    reference_share: float
    p: float


class Histogram(Record):
    edges: list[float]
    data: list[float]  # the share of texts in each bin
    reference: list[float]


class Plots(Record):
    length: Histogram
    dsir: Histogram  # of the log weight for each feature
    perplexity: Histogram | None
    buckets: dict[str, list[tuple[int, float]]]  # (fullest buckets, their share of the features)


class Audit(Record):
    verdict: Verdict
    summary: str
    p: float
    alpha: float
    size: int  # texts on each side
    data: Source
    reference: Source
    measures: dict[str, Measure]
    not_run: dict[str, str]
    over_used: list[OverUsed]
    top_ngrams: dict[str, dict[str, dict[str, float]]]  # by side and n: the share of texts
    dsir_effective_share: float  # of the data, were it resampled by its weights
    models: dict[str, str]
    plots: Plots

    def sources(self) -> list[str]:
        return [
            f"{name}: {side.path}, {side.field}: {side.read:,} texts"
            + "".join(f"; left out {count:,} {why}" for why, count in side.left_out.items())
            for name, side in (("Data", self.data), ("Reference", self.reference))
        ]
