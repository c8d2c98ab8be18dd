"""The measures that need a model: perplexity under a prior, and coverage of embeddings."""

import numpy as np

from agentsynth.audit.measure import Figure, by_rank, side_values
from agentsynth.audit.splits import Floats, Splits
from agentsynth.gate.encoders import Encoder, Vectors
from agentsynth.models.scoring import Scorer
from agentsynth.progress import Progress

TAIL = 0.1
NEIGHBOURS = 3
_EMBEDDED_AT_ONCE = 128


def perplexities(texts: list[str], scorer: Scorer, progress: Progress) -> Floats:
    """A text follows a line break, so that its first token is predicted too."""
    distinct = list(dict.fromkeys(texts))
    progress.start("Scoring texts", len(distinct))
    found = {}
    for text, scores in zip(distinct, scorer.score(f"\n{each}" for each in distinct), strict=True):
        found[text] = np.exp(-scores.logprobs[scores.ends > 1].astype(float).clip(-50).mean())
        progress.advance()
    return np.array([found[text] for text in texts])


def perplexity_figures(values: Floats, splits: Splits) -> dict[str, Figure]:
    ours, theirs = side_values(values, splits), side_values(values, ~splits)
    edge = np.quantile(theirs, 1 - TAIL, axis=1, keepdims=True)
    beyond, expected = (ours > edge).mean(axis=1), (theirs > edge).mean(axis=1)
    title = "Texts in the reference's perplexity tail"
    return {
        "perplexity": Figure("Perplexity, median", *by_rank(values, splits), "low", is_share=False),
        "perplexity_tail": Figure(title, beyond[0], expected[0], beyond - expected, "low"),
    }


def embedded(texts: list[str], encoder: Encoder, progress: Progress) -> Vectors:
    distinct = {text: row for row, text in enumerate(dict.fromkeys(texts))}
    progress.start("Embedding texts", len(distinct))
    parts, waiting = [], list(distinct)
    for start in range(0, len(waiting), _EMBEDDED_AT_ONCE):
        parts.append(encoder.encode(waiting[start : start + _EMBEDDED_AT_ONCE]))
        progress.advance(len(parts[-1]))
    vectors = np.concatenate(parts)[[distinct[text] for text in texts]]
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-9)
    return vectors


def coverage_figure(vectors: Vectors, splits: Splits) -> Figure:
    """The share of the reference's texts that have one of the data's among their nearest.

    The figure for the reference is what a second sample of it would reach.
    """
    similarity = vectors @ vectors.T
    np.fill_diagonal(similarity, -2)
    nearest = np.argpartition(-similarity, NEIGHBOURS, axis=1)[:, :NEIGHBOURS]
    covered = (splits[:, nearest].any(axis=2) & ~splits).sum(axis=1) / (~splits).sum(axis=1)
    alike = float(covered[1:].mean())
    return Figure("Embedding coverage", covered[0], alike, covered, "low", only="low")
