"""What the measures come to, in plain words."""

from agentsynth.audit.measure import Figure
from agentsynth.audit.results import Measure, OverUsed, Verdict

ALPHA = 0.01
_NAMED_PHRASES = 3
_FEW_TEXTS = 100
# What each finding means, where the data's figure is the lower, and the higher.
_MEANINGS = {
    "length": ("has shorter texts", "has longer texts"),
    "length_spread": ("varies less in length", "varies more in length"),
    "repeated": ("repeats whole texts less", "repeats whole texts"),
    "distinct": ("has fewer distinct n-grams", "has more distinct n-grams"),
    "top_bigrams": ("leans less on a few n-grams", "leans on a few n-grams"),
    "fullest_buckets": ("leans less on a few n-grams", "leans on a few n-grams"),
    "dsir": ("can be told apart by its words and punctuation", ""),
    "phrases": ("", "over-uses some phrases"),
    "perplexity": ("is more predictable", "is less predictable"),
    "perplexity_tail": ("lacks the tail of unusual texts", "has more unusual texts"),
    "embedding_coverage": ("leaves some of the reference's subjects uncovered", ""),
}


def judged(figure: Figure, p: float) -> Measure:
    is_narrow = figure.narrow == ("high" if figure.is_high else "low")
    return Measure(
        title=figure.title,
        is_share=figure.is_share,
        data=figure.data,
        reference=figure.reference,
        p=p,
        finding=None if p > ALPHA else "narrower" if is_narrow else "different",
    )


def verdict_of(measures: dict[str, Measure]) -> Verdict:
    """Any other subject brings its own phrases and embeddings, so those alone show no narrowing."""
    found = {name: each.finding for name, each in measures.items() if each.finding}
    general = (
        each for name, each in found.items() if name not in ("phrases", "embedding_coverage")
    )
    return "narrower" if "narrower" in general else "different" if found else "no_difference"


def summary(
    measures: dict[str, Measure],
    figures: dict[str, Figure],
    phrases: list[OverUsed],
    size: int,
    not_run: list[str],
) -> str:
    def meanings(*findings: str) -> str:
        names = [name for name, each in measures.items() if each.finding in findings]
        said = (_MEANINGS[name.rstrip("_123")][figures[name].is_high] for name in names)
        return _listed(list(dict.fromkeys(said)))

    sentences = {
        "narrower": [f"The data is narrower than the reference: it {meanings('narrower')}."]
        + [f"It also {meanings('different')}."] * bool(meanings("different")),
        "different": [
            f"The data differs from the reference: it {meanings('narrower', 'different')}."
        ],
        "no_difference": [f"No difference was found between {size:,} texts of each side."]
        + ["So few texts can show only a large one."] * (size < _FEW_TEXTS),
    }[verdict_of(measures)]
    if phrases:
        named = [each.cited() for each in phrases[:_NAMED_PHRASES]]
        sentences.append(f"Most over-used: {_listed(named)}.")
    if not_run:
        sentences.append(f"Not measured: {_listed(not_run)}.")
    return " ".join(sentences)


def _listed(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
