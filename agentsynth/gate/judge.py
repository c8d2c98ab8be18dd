"""A model's opinion of each sample. Where its votes disagree, a person decides."""

import asyncio
import json
import statistics
from collections import defaultdict
from collections.abc import Iterator

from agentsynth.concurrency import run_blocking
from agentsynth.errors import BadInput
from agentsynth.gate.ballots import Vote, ballots, cast
from agentsynth.gate.settings import JudgeSettings
from agentsynth.gate.stage import Candidates, Defect, Stage, Verdict, excerpt, lot
from agentsynth.gate.texts import full_text
from agentsynth.models import Client, ContextOverflow, UnparseableOutput
from agentsynth.models.metering import budget_is_spent
from agentsynth.progress import Progress
from agentsynth.records import Json, Sample, digest
from agentsynth.store.model_calls import ModelCalls
from agentsynth.store.reviews import Review

PASS_MARK = 4
AWAITING_REVIEW = ("disputed", "no_verdict")
ENOUGH_FOR_BIAS = 10


def refuse_own_work(settings: JudgeSettings, model: str) -> None:
    """Models rate their own output highly. Names are compared without their publisher."""
    judge, author = (name.lower().rpartition("/")[2] for name in (settings.model, model))
    if judge == author and not settings.allow_self:
        raise BadInput(
            f"The judge, {settings.model}, also wrote the data, and would favour it."
            " Name another judge, or set judge.allow_self."
        )


class Judge(Stage):
    name = "judge"

    def __init__(
        self,
        settings: JudgeSettings,
        cache: ModelCalls,
        reviews: dict[str, Review],
        progress: Progress,
    ) -> None:
        self._settings = settings
        self._cache = cache
        self._reviews = reviews
        self._progress = progress
        self._pass_mark = PASS_MARK if settings.min_score is None else settings.min_score
        self._lengths: list[int] = []
        self._scores: list[float] = []
        self._with_people: list[tuple[bool, bool]] = []  # (the judge accepts, a person accepts)
        self.judged = 0

    def check(self, batch: list[Candidates]) -> Iterator[Verdict]:
        samples = [
            sample
            for candidates in batch
            for sample in candidates.samples()
            if lot("judge", sample.id) < self._settings.share or sample.id in self._reviews
        ]
        for author in {name for s in samples for name in (s.trajectory.model, s.target.author)}:
            refuse_own_work(self._settings, author)
        votes = run_blocking(self._poll(samples))
        outdone = dict(_all_but_the_best(batch, votes))
        for sample in samples:
            self._tally(sample, votes[sample.id])
            defect = self._verdict(votes[sample.id]) or outdone.get(sample.trajectory.id)
            if defect and sample.id not in self._reviews:
                yield sample.id, defect

    def notes(self) -> Iterator[str]:
        if self._settings.share < 1:
            yield f"The judge saw only a spot check of {self.judged:,} samples."
        if len(self._scores) >= ENOUGH_FOR_BIAS:
            if len(set(self._scores)) == 1:
                yield "The judge gave every sample the same score, so it may not be judging at all."
            elif len(set(self._lengths)) > 1:
                bias = statistics.correlation(_ranks(self._lengths), _ranks(self._scores))
                yield f"The judge's bias towards long turns, as a rank correlation: {bias:+.2f}."
        if self._with_people:
            yield _agreement(self._with_people)

    async def _poll(self, samples: list[Sample]) -> dict[str, list[Vote]]:
        votes: dict[str, list[Vote]] = {}
        waiting = iter(samples)
        asked: dict[str, asyncio.Task[Vote]] = {}  # equal samples are in flight together

        async def work(client: Client) -> None:
            for sample in waiting:
                votes[sample.id] = []
                for ballot in ballots(sample, self._settings):
                    key = digest([self._settings.model, self._settings.extra, ballot])
                    if key not in asked:
                        asked[key] = asyncio.create_task(self._vote(client, key, ballot))
                    votes[sample.id].append(await asked[key])
                self._progress.advance(0, f"judged {self.judged + len(votes):,} samples")

        async with Client(self._settings) as client:
            await asyncio.gather(*(work(client) for _ in range(self._settings.concurrency)))
        return votes

    async def _vote(self, client: Client, key: str, ballot: Json) -> Vote:
        if stored := self._cache.get(key):
            return Vote(*json.loads(stored))
        if budget_is_spent():
            return Vote(None, "the budget was spent")  # not stored: a larger one will do
        try:
            vote = await cast(client, self._settings, ballot)
        except (ContextOverflow, UnparseableOutput) as error:
            return Vote(None, str(error))  # not stored: a better-sized server may do
        self._cache.save({key: json.dumps(vote).encode()})
        return vote

    def _verdict(self, votes: list[Vote]) -> Defect | None:
        scores = [vote.score for vote in votes if vote.score is not None]
        if len(scores) < len(votes):
            silent = next(vote for vote in votes if vote.score is None)
            return Defect("no_verdict", f"the judge gave no score: {excerpt(silent.reason)}")
        if min(scores) >= self._pass_mark:
            return None
        reason = votes[scores.index(min(scores))].reason
        evidence = f"scores {', '.join(f'{score:g}' for score in scores)}. {excerpt(reason, 300)}"
        return Defect(
            "low_score" if max(scores) < self._pass_mark else "disputed", evidence.strip()
        )

    def _tally(self, sample: Sample, votes: list[Vote]) -> None:
        self.judged += 1
        if scores := [vote.score for vote in votes if vote.score is not None]:
            self._lengths.append(len(full_text(sample.target)))
            self._scores.append(statistics.fmean(scores))
            if review := self._reviews.get(sample.id):
                accepts = statistics.median_low(scores) >= self._pass_mark
                self._with_people.append((accepts, review.accepted))


def _all_but_the_best(
    batch: list[Candidates], votes: dict[str, list[Vote]]
) -> Iterator[tuple[str, Defect]]:
    """Of a task's rollouts that no check could grade, the one with the best mean score stays."""
    rivals: dict[str, dict[str, float]] = defaultdict(dict)
    for candidates in batch:
        trajectory = candidates.trajectory
        scores = [v.score or 0 for s in candidates.samples() for v in votes.get(s.id, ())]
        if scores and trajectory.outcome == "unverified" and trajectory.source is None:
            rivals[trajectory.task][trajectory.id] = statistics.fmean(scores)
    for means in rivals.values():
        best = max(means, key=lambda name: means[name])
        for name in means.keys() - {best}:
            yield (
                name,
                Defect("not_the_best", f"scored {means[name]:.2f}, and {best} {means[best]:.2f}"),
            )


def _ranks(values: list[int] | list[float]) -> list[float]:
    from scipy.stats import rankdata

    return list(rankdata(values))


def _agreement(pairs: list[tuple[bool, bool]]) -> str:
    """With Cohen's kappa, since a judge that accepts everything agrees with most labels."""
    agreed = statistics.fmean(judge == person for judge, person in pairs)
    judge, person = (statistics.fmean(side) for side in zip(*pairs, strict=True))
    by_chance = judge * person + (1 - judge) * (1 - person)
    kappa = f" (kappa {(agreed - by_chance) / (1 - by_chance):.2f})" if by_chance < 1 else ""
    return f"The judge agrees with {agreed:.0%} of {len(pairs):,} reviewed samples{kappa}."
