"""People's verdicts on samples."""

from collections.abc import Iterable
from dataclasses import astuple, dataclass

from agentsynth.store.run import Run


@dataclass(frozen=True, slots=True)
class Review:
    sample: str
    accepted: bool
    reason: str = ""


def add_reviews(run: Run, reviews: Iterable[Review]) -> None:
    """Append those that say something new."""
    known = latest_reviews(run)
    new = (astuple(review) for review in reviews if known.get(review.sample) != review)
    with run.db:
        run.db.executemany("INSERT INTO reviews VALUES (?, ?, ?)", new)


def latest_reviews(run: Run) -> dict[str, Review]:
    rows = run.db.execute("SELECT sample, accepted, reason FROM reviews ORDER BY rowid")
    return {sample: Review(sample, bool(accepted), reason) for sample, accepted, reason in rows}
