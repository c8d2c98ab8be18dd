"""All the episodes of one task: the model's rollouts, a teacher's, hinted ones, and branches."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass

from agentsynth.agent import (
    BROKEN_SOLUTION,
    Cast,
    ModelPolicy,
    ScriptedPolicy,
    play,
    play_reference,
    solution_problem,
)
from agentsynth.agent.branching import deciding_turn
from agentsynth.agent.hints import HintedPolicy
from agentsynth.concurrency import gather
from agentsynth.gate.cutting import mistakes
from agentsynth.models import Client
from agentsynth.records import Task, Trajectory
from agentsynth.sandbox import Pool
from agentsynth.scenario import Scenario
from agentsynth.simulate.sampling import Sampling
from agentsynth.store import Run

_TRIES = 2  # of a hinted task, or of a model at a deciding turn
_ID_TAGS = {"first_batch": "", "quota": "", "teacher": "t", "hint": "h"}


@dataclass(frozen=True)
class Models:
    student: Client | None = None  # None: the reference agent
    teacher: Client | None = None
    user: Client | None = None
    generator: Client | None = None


@dataclass
class Rollouts:
    """Each step first looks for its episode in the run, so doing it all again resumes."""

    run: Run
    scenario: Scenario
    pool: Pool
    task: Task
    position: int
    models: Models
    sampling: Sampling
    places: asyncio.Semaphore  # episodes in flight, over all tasks
    on_finish: Callable[[Trajectory], None]

    async def play_all(self) -> None:
        student, teacher = self.models.student, self.models.teacher
        cast = Cast(ModelPolicy(student) if student else ScriptedPolicy(), self.models.user)
        # Started together, so that a server's prefix cache serves them all.
        batch = [self._rollout(cast, "first_batch", n) for n in range(self.sampling.first_batch)]
        own = [await batch[0]] if len(batch) == 1 else await gather(batch)
        if student is None or _any_errored(own):
            return
        if teacher:
            written = await self._until_quota(
                Cast(ModelPolicy(teacher), cast.user_model), "teacher", []
            )
        else:
            written = own = await self._until_quota(cast, "quota", own)
        if self.sampling.hints and all(each.outcome == "failed" for each in written):
            hinted = Cast(HintedPolicy(teacher or student), cast.user_model)
            for number in range(_TRIES):
                if (await self._rollout(hinted, "hint", number)).outcome != "failed":
                    break
        if self.sampling.pairs or teacher:
            failures = {_actions(each): each for each in reversed(own) if each.outcome == "failed"}
            for failed in sorted(failures.values(), key=lambda each: each.rollout)[
                : self.sampling.quota
            ]:
                await self._branch(failed, teacher or student)

    async def _until_quota(
        self, cast: Cast, why: str, played: list[Trajectory]
    ) -> list[Trajectory]:
        while not _any_errored(played) and self.sampling.wants_another(
            sum(each.outcome == "passed" for each in played), len(played)
        ):
            played = [*played, await self._rollout(cast, why, len(played))]
        return played

    async def _rollout(self, cast: Cast, why: str, number: int) -> Trajectory:
        name = f"{self.task.id}-{_ID_TAGS[why]}{number}"
        if (known := self.run.trajectory(name)) and known.outcome != "errored":
            return known
        async with self.places:
            player = play if self.models.student else play_reference
            trajectory = await player(self.scenario, self.task, self.pool, cast)
        if self.models.student is None and (problem := solution_problem(self.scenario, trajectory)):
            trajectory.outcome, trajectory.stop_reason = "errored", BROKEN_SOLUTION
            trajectory.error = problem
        if self.models.teacher and why == "first_batch":
            for turn in trajectory.turns:
                turn.flaw = "written_by_the_student" if turn.role == "assistant" else None
        return self._save(trajectory, name, why, number, known)

    async def _branch(self, failed: Trajectory, writer: Client) -> None:
        """Play on from the turn that decided a failure: by the model, or else by the solution."""
        name = f"{failed.id}b"
        if (known := self.run.trajectory(name)) and known.outcome != "errored":
            return
        cast = Cast(ModelPolicy(writer), self.models.user)
        async with self.places:
            turning = await deciding_turn(self.scenario, self.task, failed, self.pool)
            if turning is None:
                return
            chosen, spent = turning.rescue, []
            for _ in range(_TRIES):
                again = await play(
                    self.scenario, self.task, self.pool, cast, (failed, turning.turn)
                )
                spent.append(again.usage)
                if again.outcome == "errored" or _improves_on(again, failed, turning.turn):
                    chosen = again
                    break
        chosen.usage.prompt_tokens = sum(each.prompt_tokens for each in spent)
        chosen.usage.completion_tokens = sum(each.completion_tokens for each in spent)
        self._save(chosen, name, "branch", failed.rollout, known)

    def _save(
        self, trajectory: Trajectory, name: str, why: str, number: int, earlier: Trajectory | None
    ) -> Trajectory:
        trajectory.id, trajectory.sampled_for, trajectory.rollout = name, why, number
        trajectory.attempt = earlier.attempt + 1 if earlier else 0
        self.run.add_trajectory(self.position, trajectory)
        self.run.commit()
        self.on_finish(trajectory)
        return trajectory


def _any_errored(trajectories: list[Trajectory]) -> bool:
    """What to play next depends on outcomes, so it waits until a resumed run has them all."""
    return any(each.outcome == "errored" for each in trajectories)


def _actions(trajectory: Trajectory, turns: slice = slice(None)) -> str:
    return repr([(turn.content, turn.calls) for turn in trajectory.turns[turns]])


def _improves_on(branch: Trajectory, failed: Trajectory, turn: int) -> bool:
    there = slice(turn, turn + 1)
    differs = _actions(branch, there) != _actions(failed, there)
    return branch.outcome == "passed" and differs and turn not in mistakes(branch)
