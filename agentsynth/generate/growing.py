"""Taking proposals through repairs, `check` and the votes."""

from dataclasses import dataclass, field
from random import Random

from agentsynth.concurrency import for_each
from agentsynth.generate.bench import Bench
from agentsynth.generate.candidates import Candidate, Proposal
from agentsynth.generate.methods import Method
from agentsynth.generate.refusal import Refusal
from agentsynth.generate.results import Attempt, Outcome
from agentsynth.generate.trial import Trial
from agentsynth.generate.votes import Votes
from agentsynth.models import ContextOverflow
from agentsynth.progress import Progress
from agentsynth.records import Json, Task
from agentsynth.store.groups import LOGS
from agentsynth.tasks import case_of


@dataclass
class Grower:
    method: Method
    bench: Bench
    trial: Trial
    votes: Votes
    lineage: Json  # what all cases share
    repairs: int
    progress: Progress
    accepted: list[Candidate] = field(default_factory=list)

    async def wave(self, names: dict[int, str], at_once: int) -> list[Outcome]:
        """Proposed together and admitted in order, so that timing decides nothing."""
        outcomes = {number: Outcome(name=name) for number, name in names.items()}
        confirmed: dict[int, Candidate] = {}

        async def one(number: int) -> None:
            outcome = outcomes[number]
            try:
                confirmed[number] = await self._grow(number, outcome)
            except Refusal as refusal:
                outcome.reason, outcome.evidence = refusal.reason, refusal.advice
            except ContextOverflow as error:
                outcome.reason, outcome.evidence = "context_overflow", str(error)
            self.progress.advance(1, f"{len(self.accepted) + len(confirmed)} confirmed")

        await for_each(names, one, at_once)
        for number, candidate in sorted(confirmed.items()):
            self._admit(candidate, outcomes[number])
        return list(outcomes.values())

    async def _grow(self, number: int, outcome: Outcome) -> Candidate:
        rng = Random(f"{self.trial.seed}/{outcome.name}")
        proposal = await self.method.propose(number, outcome.name, rng)
        outcome.variant, outcome.parents = proposal.origin.variant, proposal.origin.parents
        candidate, tasks = await self._repaired(proposal, outcome)
        outcome.request = candidate.request
        await self.votes.confirm(candidate, tasks)
        tasks += await self.trial.under_modes(candidate)
        lineage = self._lineage(candidate, len(outcome.attempts) - 1)
        candidate.cases = [case_of(task).model_copy(update={"lineage": lineage}) for task in tasks]
        return candidate

    async def _repaired(self, proposal: Proposal, outcome: Outcome) -> tuple[Candidate, list[Task]]:
        while True:
            try:
                candidate = await proposal.write()
                tasks = await self.trial.plain(candidate)
            except Refusal as refusal:
                refused = {"reason": refusal.reason, "evidence": refusal.advice}
                outcome.attempts.append(Attempt(answers=proposal.answers, **refused))
                if len(outcome.attempts) > self.repairs:
                    raise
                proposal.refuse(refusal)
            else:
                outcome.attempts.append(Attempt(answers=proposal.answers))
                return candidate, tasks

    def _admit(self, candidate: Candidate, outcome: Outcome) -> None:
        try:
            self.bench.require_new(candidate.request, candidate.origin.novelty)
        except Refusal as refusal:
            outcome.reason, outcome.evidence = refusal.reason, refusal.advice
            return
        self.accepted.append(candidate)
        self.bench.requests.append(candidate.request)
        if candidate.source and candidate.gist and not candidate.gist.condition:
            self.bench.accepted.append((candidate.source, candidate.gist.plan))
        outcome.cases = len(candidate.cases)
        outcome.modes = tuple(mode for case in candidate.cases for mode in case.modes)

    def _lineage(self, candidate: Candidate, repairs: int) -> Json:
        origin = candidate.origin
        parents = [seed for seed in self.bench.seeds if seed.name in origin.parents]
        logs = sorted({log for seed in parents for log in seed.lineage.get(LOGS, ())})
        own = {"variant": origin.variant, "parents": list(origin.parents), LOGS: logs}
        given = {key: value for key, value in (own | origin.details).items() if value}
        return self.lineage | given | {"repairs": repairs}
