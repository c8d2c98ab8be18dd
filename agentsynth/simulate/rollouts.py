"""All the episodes of one task: the model's rollouts, a teacher's, hinted ones, and branches."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass

from agentsynth.concurrency import gather
from agentsynth.records import Task, Trajectory
from agentsynth.simulate.budget import Budget
from agentsynth.simulate.player import TRIES, Player, actions
from agentsynth.simulate.sampling import Sampling
from agentsynth.store import Run

_ID_TAGS = {"first_batch": "", "quota": "", "teacher": "t", "hint": "h"}


@dataclass
class Rollouts:
    """Each step first looks for its episode in the run, so doing it all again resumes."""

    run: Run
    player: Player
    budget: Budget
    task: Task
    position: int
    sampling: Sampling
    places: asyncio.Semaphore  # episodes in flight, over all tasks
    on_finish: Callable[[Trajectory], None]

    async def play_all(self) -> None:
        roles = self.player.roles
        # Started together, so that a server's prefix cache serves them all.
        batch = [self._rollout("first_batch", n) for n in range(self.sampling.first_batch)]
        own = [await batch[0]] if len(batch) == 1 else await gather(batch)
        if roles.reference or _any_errored(own):
            return
        if roles.teacher:
            written = await self._until_quota("teacher", [])
        else:
            written = own = await self._until_quota("quota", own)
        if self.sampling.hints and all(each.outcome == "failed" for each in written):
            for number in range(TRIES):
                if (await self._rollout("hint", number)).outcome != "failed":
                    break
        if self.sampling.pairs or roles.teacher:
            failures = {actions(each): each for each in reversed(own) if each.outcome == "failed"}
            for failed in sorted(failures.values(), key=lambda each: each.rollout)[
                : self.sampling.quota
            ]:
                await self._branch(failed)

    async def _until_quota(self, why: str, played: list[Trajectory]) -> list[Trajectory]:
        while not _any_errored(played) and self.sampling.wants_another(
            sum(each.outcome == "passed" for each in played), len(played)
        ):
            played = [*played, await self._rollout(why, len(played))]
        return played

    async def _rollout(self, why: str, number: int) -> Trajectory:
        name = f"{self.task.id}-{_ID_TAGS[why]}{number}"
        if (known := self.run.trajectory(name)) and known.outcome != "errored":
            return known
        async with self.places, self.budget.spending("episode"):
            return self._save(await self.player.rollout(self.task, why), name, why, number, known)

    async def _branch(self, failed: Trajectory) -> None:
        name = f"{failed.id}b"
        if (known := self.run.trajectory(name)) and known.outcome != "errored":
            return
        async with self.places, self.budget.spending("episode"):
            if branch := await self.player.branch(self.task, failed):
                self._save(branch, name, "branch", failed.rollout, known)

    def _save(
        self, trajectory: Trajectory, name: str, why: str, number: int, earlier: Trajectory | None
    ) -> Trajectory:
        trajectory.id, trajectory.sampled_for, trajectory.rollout = name, why, number
        trajectory.attempt = earlier.attempt + 1 if earlier else 0
        with self.run.transaction():
            self.run.add_trajectory(self.position, trajectory)
        self.budget.reserve_for_judging(trajectory)
        self.on_finish(trajectory)
        return trajectory


def _any_errored(trajectories: list[Trajectory]) -> bool:
    """What to play next depends on outcomes, so it waits until a resumed run has them all."""
    return any(each.outcome == "errored" for each in trajectories)
