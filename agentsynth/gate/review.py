"""People's part in the gate: review.jsonl goes out with questions and comes back with answers."""

import heapq
from collections.abc import Container, Iterable, Iterator

from agentsynth.errors import BadInput
from agentsynth.files import write_together
from agentsynth.formats import read_rows
from agentsynth.gate.batch import Inspection, void_cause
from agentsynth.gate.cutting import cut
from agentsynth.gate.output import encode
from agentsynth.gate.stage import Candidates, Defect, Stage, Verdict, lot
from agentsynth.gate.texts import ContextCache
from agentsynth.records import Drop, Json, Sample
from agentsynth.store import Run
from agentsynth.store.copies import context_key, copy_keys
from agentsynth.store.gatings import CUT_OUTCOMES, Gating, Verdicts
from agentsynth.store.ledger import Ledger
from agentsynth.store.rejections import rejected_copies
from agentsynth.store.reviews import QUEUE, Review, add_reviews, latest_reviews


class Reviewed(Stage):
    """Drops what people rejected, and draws the spot check from all that gets this far."""

    name = "review"

    def __init__(self, run: Run, reviews: dict[str, Review], spot_check: int) -> None:
        self._reviews = reviews
        self._size = spot_check
        self._contexts = ContextCache(context_key)
        self.rejected = rejected_copies(run, Ledger(run.folder))
        self.spot_check: list[str] = []

    def check(self, batch: list[Candidates]) -> Iterator[Verdict]:
        ids = [sample.id for candidates in batch for sample in candidates.samples()]
        self.spot_check = _draw(self.spot_check + ids, self._size)
        if not self.rejected:
            return
        for candidates in batch:
            keys = list(copy_keys(candidates.trajectory, self._contexts.get(candidates.trajectory)))
            for sample in candidates.samples():
                review = self._reviews.get(sample.id)
                if review and not review.accepted:
                    yield sample.id, Defect("rejected", review.reason or "no reason was given")
                elif not review and (original := self.rejected.get(keys[sample.turn])):
                    # Otherwise dedup would keep this copy in the rejected sample's place.
                    yield sample.id, Defect("copy_of_rejected", f"the same as {original}")


def _draw(samples: Iterable[str], size: int) -> list[str]:
    return heapq.nsmallest(size, samples, key=lambda sample: lot("spot check", sample))


def spot_inspection(reviews: list[Review], limit: float) -> Inspection:
    rejected = [review for review in reviews if not review.accepted]
    defects = (Drop(r.sample, "review", r.reason or "not given", "rejected") for r in rejected)
    return Inspection("the spot check", len(reviews), len(rejected), limit, defects)


def void_by_now(run: Run, gating: Gating) -> str | None:
    """Why the reviews made since a gating would void it."""
    reviews = collect_reviews(run)
    if all(review.accepted for review in reviews.values()):
        return None
    limits = gating.settings["batch"]
    drawn = _draw(_reached_review(run, gating), limits["spot_check"])
    checked = [reviews[sample] for sample in drawn if sample in reviews]
    return void_cause(run, [spot_inspection(checked, limits["max_defect_rate"])])


def _reached_review(run: Run, gating: Gating) -> Iterator[str]:
    later = (Reviewed.name, "dedup", "semantic", "balance")
    gone = {drop.id for drop in Verdicts(run, gating.id).drops() if drop.stage not in later}
    for trajectory in run.trajectories(*CUT_OUTCOMES):
        yield from (sample.id for sample in cut(trajectory).samples() if sample.id not in gone)


def collect_reviews(run: Run) -> dict[str, Review]:
    """Store the answers written into the queue, before a gating writes it anew."""
    if (run.folder / QUEUE).exists():
        answers, decided = [], Ledger(run.folder).by_trajectory
        for position, row in read_rows(run.folder / QUEUE):
            if not isinstance(row, dict) or _sample(run, row.get("id")) is None:
                if isinstance(row, dict) and (
                    row.get("accept") is None or _was_replaced(run, row.get("id"), decided)
                ):
                    continue  # it is about a log that has been replaced since
                raise BadInput(f"{position}: `id` must name a sample of this run.")
            if not isinstance(row.get("accept"), bool | None):
                raise BadInput(f"{position}: `accept` must be true, false or null, without quotes.")
            if row.get("accept") is not None:
                answers.append(Review(row["id"], row["accept"], str(row.get("reason") or "")))
        add_reviews(run, answers)
    return latest_reviews(run)


def _was_replaced(run: Run, sample_id: object, decided: Container[str]) -> bool:
    trajectory_id = str(sample_id).rpartition(":")[0]
    return trajectory_id in decided and run.trajectory(trajectory_id) is None


def write_queue(run: Run, questions: dict[str, str]) -> None:
    """`questions` says why each sample is in the queue."""
    samples = (_sample(run, sample_id) for sample_id in questions)
    rows = (_row(sample, questions[sample.id]) for sample in samples if sample)
    write_together({run.folder / QUEUE: (encode(row) + b"\n" for row in rows)})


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
