"""People's part in the gate: review.jsonl goes out with questions and comes back with answers."""

import heapq
from collections.abc import Iterator

from agentsynth.errors import BadInput
from agentsynth.formats import read_rows
from agentsynth.gate.output import encode, write_lines
from agentsynth.gate.stage import Candidates, Defect, Stage, Verdict, lot
from agentsynth.records import Json, Sample
from agentsynth.store import Run
from agentsynth.store.reviews import Review, add_reviews, latest_reviews

QUEUE = "review.jsonl"


class Reviewed(Stage):
    """Drops what people rejected, and draws the spot check from all that gets this far."""

    name = "review"

    def __init__(self, reviews: dict[str, Review], spot_check: int) -> None:
        self._reviews = reviews
        self._size = spot_check
        self._drawn: list[tuple[float, str]] = []

    @property
    def spot_check(self) -> list[str]:
        return [sample for _, sample in self._drawn]

    def check(self, batch: list[Candidates]) -> Iterator[Verdict]:
        ids = [sample.id for candidates in batch for sample in candidates.samples()]
        lots = [(lot("spot check", sample), sample) for sample in ids]
        self._drawn = heapq.nsmallest(self._size, self._drawn + lots)
        for sample in ids:
            if (review := self._reviews.get(sample)) and not review.accepted:
                yield sample, Defect("rejected", review.reason or "no reason was given")


def collect_reviews(run: Run) -> dict[str, Review]:
    """Store the answers written into the queue, before a gating writes it anew."""
    if (run.folder / QUEUE).exists():
        answers = []
        for position, row in read_rows(run.folder / QUEUE):
            if not isinstance(row, dict) or _sample(run, row.get("id")) is None:
                if isinstance(row, dict) and row.get("accept") is None:
                    continue  # a question about a log that has been replaced since
                raise BadInput(f"{position}: `id` must name a sample of this run.")
            if not isinstance(row.get("accept"), bool | None):
                raise BadInput(f"{position}: `accept` must be true, false or null, without quotes.")
            if row.get("accept") is not None:
                answers.append(Review(row["id"], row["accept"], str(row.get("reason") or "")))
        add_reviews(run, answers)
    return latest_reviews(run)


def write_queue(run: Run, questions: dict[str, str]) -> None:
    """`questions` says why each sample is in the queue."""
    samples = (_sample(run, sample_id) for sample_id in questions)
    rows = (_row(sample, questions[sample.id]) for sample in samples if sample)
    write_lines(run.folder / QUEUE, (encode(row) + b"\n" for row in rows))


def _row(sample: Sample, why: str) -> Json:
    return {
        "accept": None,
        "reason": "",
        "id": sample.id,
        "why": why,
        "before": [turn.message() for turn in sample.context[-2:]],
        "target": sample.target.message(),
    }


def _sample(run: Run, sample_id: object) -> Sample | None:
    trajectory_id, _, turn = str(sample_id).rpartition(":")
    trajectory = run.trajectory(trajectory_id)
    if trajectory and turn.isdecimal() and int(turn) < len(trajectory.turns):
        return Sample(trajectory, int(turn))
    return None
