"""What people's decisions mean for samples."""

import json
import re
import shutil
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from agentsynth.records import Drop
from agentsynth.store.gatings import Gating, drops_of
from agentsynth.store.ledger import LEDGER, Decision, Kind, Ledger
from agentsynth.store.run import Run

QUEUE = "review.jsonl"
_LAST_SAMPLE = re.compile(r" (\S+):(\d+)$")


@dataclass(frozen=True, slots=True)
class Review:
    """The verdict that holds for a sample."""

    sample: str
    accepted: bool
    reason: str = ""


def original(drop: Drop) -> tuple[str, int] | None:
    """The trajectory and turn that a copy was dropped for; its evidence ends in their id."""
    named = _LAST_SAMPLE.search(drop.evidence)
    is_copy = drop.stage in ("dedup", "semantic") or drop.reason == "copy_of_rejected"
    return (named[1], int(named[2])) if named and is_copy else None


def with_originals(run: Run, decision: Decision) -> list[Decision]:
    """Rejecting an exact copy rejects the sample that was kept in its place."""
    decisions = [decision]
    for drop in drops_of(run, decision.trajectory) if decision.kind == "reject" else ():
        covered = decision.turn is None or drop.id.endswith(f":{decision.turn}")
        if covered and drop.reason == "exact_duplicate" and (kept := original(drop)):
            why = f"the same as {drop.id}, which was rejected"
            decisions.append(
                replace(decision, trajectory=kept[0], turn=kept[1], text=why, implied=True)
            )
    return decisions


def add_reviews(run: Run, reviews: Iterable[Review]) -> None:
    """Store answers from the queue, each once. None overturns a rejection made on screen."""
    ledger = Ledger(run.folder)
    new = []
    for review in {review.sample: review for review in reviews}.values():
        trajectory, _, turn = review.sample.rpartition(":")
        kind: Kind = "accept" if review.accepted else "reject"
        answer = Decision(trajectory, int(turn), kind, review.reason, from_queue=True)
        marks = ledger.marks(trajectory)
        answers = (each for each in marks.decisions if each.from_queue and not each.implied)
        earlier = [each for each in answers if each.turn == answer.turn]
        verdict = marks.verdict(answer.turn)
        overruled = verdict and verdict.kind == "reject" and not verdict.from_queue
        if earlier[-1:] != [answer] and not overruled:
            new += with_originals(run, answer)
    if new:  # a rejection comes last, so that it outlasts an answer that accepts its original
        ledger.add(*sorted(new, key=lambda each: each.kind == "reject"))


def latest_reviews(run: Run) -> dict[str, Review]:
    """By sample. A verdict on a trajectory is one on each of its assistant turns."""
    reviews = {}
    for name, marks in Ledger(run.folder).by_trajectory.items():
        for turn in _assistant_turns(run, name):
            if verdict := marks.verdict(turn):
                sample = f"{name}:{turn}"
                reviews[sample] = Review(sample, verdict.kind == "accept", marks.reason(verdict))
    return reviews


def queued(run: Run) -> dict[str, dict[int, str]]:
    """Why the gate asks for a verdict, by trajectory and turn. It reports broken lines itself."""
    questions: dict[str, dict[int, str]] = {}
    if (path := run.folder / QUEUE).exists():
        for line in path.read_bytes().splitlines():
            with suppress(ValueError, KeyError, TypeError):
                row = json.loads(line)
                trajectory, turn = str(row["id"]).rsplit(":", 1)
                asked = {int(turn): str(row["why"])}
                questions.setdefault(trajectory, {}).update(asked)
    return questions


def gaps_since(run: Run, gating: Gating) -> tuple[int, int]:
    """How many turns people have rejected since a gating, and how many they have restored."""
    reviews = latest_reviews(run)
    rejected = {sample for sample, review in reviews.items() if not review.accepted}
    dropped = "SELECT stage FROM drops WHERE gating = ? AND trajectory = ? AND turn = ?"
    gated = "SELECT 1 FROM gated WHERE gating = ? AND trajectory = ?"
    unwanted = wanted = 0
    for sample, review in reviews.items():
        key = (gating.id, *sample.rsplit(":", 1))
        drop = run.db.execute(dropped, key).fetchone()
        if review.accepted:
            wanted += drop in (("judge",), ("statements",))
        elif drop is None:
            unwanted += run.db.execute(gated, key[:2]).fetchone() is not None
    for sample, reason in run.db.execute(
        "SELECT trajectory || ':' || turn, reason FROM drops WHERE gating = ? AND stage = 'review'",
        (gating.id,),
    ):
        wanted += sample not in rejected and (reason == "rejected" or sample in reviews)
    return unwanted, wanted


def samples_behind(run: Run, gating: Gating) -> str | None:
    """Says how samples.jsonl differs from what people have decided since it was written."""
    unwanted, wanted = gaps_since(run, gating)
    gaps = [f"holds {unwanted:,} rejected"] * bool(unwanted)
    gaps += [f"lacks {wanted:,} restored"] * bool(wanted)
    if not gaps:
        return None
    noun = "turn" if (wanted or unwanted) == 1 else "turns"
    return f"samples.jsonl {' and '.join(gaps)} {noun} until you gate again."


def copy_decisions(run: Run, folder: Path) -> None:
    if (run.folder / LEDGER).exists():
        shutil.copyfile(run.folder / LEDGER, folder / LEDGER)


def _assistant_turns(run: Run, name: str) -> list[int]:
    rows = run.db.execute(
        "SELECT key FROM trajectories, json_each(data, '$.turns') WHERE trajectories.id = ?"
        " AND NOT superseded AND json_extract(value, '$.role') = 'assistant'",
        (name,),
    )
    return [turn for (turn,) in rows]
