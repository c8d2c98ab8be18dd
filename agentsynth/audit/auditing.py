"""`audit`: two sets of texts in, a verdict out."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from agentsynth.audit import modelled, verdict
from agentsynth.audit.buckets import Buckets
from agentsynth.audit.lexical import Phrases, lengths, lexical_figures, top_ngrams
from agentsynth.audit.reading import Corpus, read_both
from agentsynth.audit.results import Audit, Histogram, Plots, Source
from agentsynth.audit.splits import Floats, Pool, Test
from agentsynth.errors import BadInput
from agentsynth.files import StrPath
from agentsynth.gate.encoders import ModelUnavailable, Vectors, encoder_for
from agentsynth.models import Endpoint
from agentsynth.models.scoring import open_scorer
from agentsynth.progress import SILENT, Progress
from agentsynth.text.phrases import Text
from agentsynth.text.words import is_latin

DEFAULT_SIZE, SMALLEST, LARGEST = 1000, 10, 4000
_BINS = 16
_STRAY = 0.05  # the share of texts in other scripts that an English encoder may be given


@dataclass
class Readings:
    """What models make of a pool's texts."""

    perplexities: Floats | None = None
    vectors: Vectors | None = None
    models: dict[str, str] = field(default_factory=dict)
    not_run: dict[str, str] = field(default_factory=dict)


def audit(
    data: StrPath,
    reference: StrPath,
    *,
    field: str | None = None,
    reference_field: str | None = None,
    model: Endpoint | None = None,
    embeddings: str | Endpoint | None = "english",
    size: int = DEFAULT_SIZE,
    seed: int = 0,
    progress: Progress = SILENT,
) -> Audit:
    """Compare up to `size` texts of `data` with as many of `reference`.

    Each is a run, logs or a plain corpus. A field is a corpus's field or column, or for
    conversations "user", "request" or "assistant". `model` is the prior for perplexity.
    """
    if not SMALLEST <= size <= LARGEST:
        raise BadInput(f"--size must be from {SMALLEST} to {LARGEST:,}.")
    ours, theirs = read_both(Path(data), Path(reference), (field, reference_field), seed, progress)
    pool = Pool.of(_matched(ours, theirs, size), seed)
    readings = read_by_models([text.text for text in pool.texts], model, embeddings, progress)
    progress.start("Comparing")
    sources = (_source(ours, pool.side(data=True)), _source(theirs, pool.side(data=False)))
    return compare(pool, readings, *sources)


def compare(pool: Pool, readings: Readings, data: Source, reference: Source) -> Audit:
    buckets, phrases = Buckets(pool), Phrases(pool)
    figures = lexical_figures(pool) | buckets.figures() | {"phrases": phrases.figure()}
    if readings.perplexities is not None:
        figures |= modelled.perplexity_figures(readings.perplexities, pool.splits)
    if readings.vectors is not None:
        figures["embedding_coverage"] = modelled.coverage_figure(readings.vectors, pool.splits)
    test = Test({name: (figure.gaps, figure.only) for name, figure in figures.items()})
    measures = {
        name: verdict.judged(figure, test.p(name, figure.gaps[0]))
        for name, figure in figures.items()
    }
    over_used = phrases.over_used(test, verdict.ALPHA)
    size, sides = len(pool.texts) // 2, {"data": True, "reference": False}
    return Audit(
        verdict=verdict.verdict_of(measures),
        summary=verdict.summary(measures, figures, over_used, size, list(readings.not_run)),
        p=min(measure.p for measure in measures.values()),
        alpha=verdict.ALPHA,
        size=size,
        data=data,
        reference=reference,
        measures=measures,
        not_run=readings.not_run,
        over_used=over_used,
        top_ngrams={name: top_ngrams(pool.side(ours)) for name, ours in sides.items()},
        dsir_effective_share=buckets.effective_share(),
        models=readings.models,
        plots=Plots(
            length=_histogram(lengths(pool), pool, by_factor=True),
            dsir=_histogram(buckets.weights_per_feature, pool, by_factor=False),
            perplexity=None
            if readings.perplexities is None
            else _histogram(readings.perplexities, pool, by_factor=True),
            buckets={name: buckets.curve(ours) for name, ours in sides.items()},
        ),
    )


def _matched(ours: Corpus, theirs: Corpus, size: int) -> list[tuple[list[Text], list[Text]]]:
    """As many of each side in each script. Characters of Chinese do not compare with words."""
    mine, others = ours.by_script(), theirs.by_script()
    counts = [min(len(mine[unspaced]), len(others[unspaced])) for unspaced in (False, True)]
    if sum(counts) < SMALLEST:
        raise BadInput(
            f"An audit needs {SMALLEST} texts on each side, in the same script and each from"
            f" another row or task. {_holding(ours, mine)} {_holding(theirs, others)}"
        )
    for corpus, own, other in ((ours, mine, others), (theirs, others, mine)):
        for unspaced, name in ((False, "in an alphabet"), (True, "in Chinese")):
            if len(other[unspaced]) < SMALLEST <= len(own[unspaced]):
                surplus = len(own[unspaced]) - len(other[unspaced])
                corpus.left_out[f"{name}, which the other side lacks"] = surplus
    total = sum(counts)
    chinese = counts[True] * min(size, total) // total
    counts = [min(size, total) - chinese, chinese]
    return [(mine[bool(n)][:count], others[bool(n)][:count]) for n, count in enumerate(counts)]


def _holding(corpus: Corpus, texts: dict[bool, list[Text]]) -> str:
    lost = "".join(f"; left out {count:,} {why}" for why, count in corpus.left_out.items())
    return (
        f"{corpus.path} ({corpus.field}) has {len(texts[False]):,} in an alphabet"
        f" and {len(texts[True]):,} in Chinese{lost}."
    )


def read_by_models(
    texts: list[str], model: Endpoint | None, embeddings: str | Endpoint | None, progress: Progress
) -> Readings:
    readings = Readings()
    if model:
        with open_scorer(model, progress) as scorer:
            readings.perplexities = modelled.perplexities(texts, scorer, progress)
        readings.models["prior"] = model.model
    else:
        readings.not_run["perplexity"] = "name a prior model with --model"
    why = "it was switched off"
    if embeddings:
        encoder = encoder_for(embeddings)
        try:
            if encoder.multilingual or sum(map(is_latin, texts)) >= (1 - _STRAY) * len(texts):
                readings.vectors = modelled.embedded(texts, encoder, progress)
                readings.models["embeddings"] = encoder.name
                return readings
            why = "the embedding model reads only English; use --embeddings multilingual"
        except ModelUnavailable:
            why = f"the model {encoder.name!r} cannot be had; name a folder with --embeddings"
    readings.not_run["embedding coverage"] = why
    return readings


def _source(corpus: Corpus, compared: list[Text]) -> Source:
    return Source(
        path=str(corpus.path),
        field=corpus.field,
        read=corpus.read,
        words=sum(len(text.tokens) for text in compared),
        left_out=corpus.left_out,
    )


def _histogram(values: Floats, pool: Pool, *, by_factor: bool) -> Histogram:
    """The outermost bins also hold the 1% at either end."""
    scaled = np.log(values) if by_factor else values
    scaled = scaled.clip(*np.quantile(scaled, [0.01, 0.99]))
    edges = np.histogram_bin_edges(scaled, _BINS)
    true = pool.splits[0]
    ours, theirs = (np.histogram(scaled[side], edges)[0] / side.sum() for side in (true, ~true))
    shown = np.exp(edges) if by_factor else edges
    return Histogram(edges=shown.tolist(), data=ours.tolist(), reference=theirs.tolist())
