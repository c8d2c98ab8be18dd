"""Executing a run's recorded calls again, to see whether they still give the same results."""

import os
from dataclasses import dataclass
from pathlib import Path

from agentsynth.agent.tools import Tools
from agentsynth.concurrency import for_each, run_blocking
from agentsynth.errors import BadInput
from agentsynth.progress import SILENT, Progress
from agentsynth.records import Task, Trajectory, Turn
from agentsynth.sandbox import Backend, CodeBroken, EpisodeDied, Pool, choose_backend, pools_for
from agentsynth.scenario import Scenario, load_scenarios
from agentsynth.store import Run
from agentsynth.verify import Evidence
from agentsynth.verify.state import Comparison, describe

_AT_ONCE = 6


@dataclass(frozen=True)
class Divergence:
    """The first call of a trajectory whose result or effect differs."""

    trajectory: str
    turn: int
    call: str
    recorded: str
    replayed: str


def replay(
    folder: str | os.PathLike[str],
    *,
    scenarios: str | os.PathLike[str] | None = None,
    sandbox: str | None = None,
    progress: Progress = SILENT,
) -> tuple[int, list[Divergence]]:
    """How many trajectories were replayed, and where they diverged."""
    with Run.open(Path(folder)) as run:
        source = scenarios or run.setting("scenarios")
        if source is None:
            raise BadInput(f"{folder} holds imported logs, which have no tools to replay with.")
        if not Path(source).exists():
            raise BadInput(f"The scenarios are not at {source}. Name them with --scenarios.")
        backend = choose_backend(
            sandbox, trusted=run.setting("model") == "reference", progress=progress
        )
        return run_blocking(_replay_all(run, load_scenarios(source), backend, progress))


async def _replay_all(
    run: Run, scenarios: list[Scenario], backend: Backend, progress: Progress
) -> tuple[int, list[Divergence]]:
    results: dict[str, Divergence | None] = {}
    async with pools_for(backend, [scenario.blueprint for scenario in scenarios]) as pools:
        by_name = {each.name: (each, pool) for each, pool in zip(scenarios, pools, strict=True)}

        async def one(trajectory: Trajectory) -> None:
            task = run.task(trajectory.task)
            if not task or task.scenario not in by_name:
                raise BadInput(
                    f"The scenario {trajectory.scenario} is gone. Name it with --scenarios."
                )
            results[trajectory.id] = None  # holds its place in the run's order
            results[trajectory.id] = await _replay(trajectory, task, *by_name[task.scenario])
            progress.advance()

        progress.start("Replaying")
        await for_each(run.trajectories("passed", "failed"), one, _AT_ONCE)
    return len(results), [each for each in results.values() if each]


async def _replay(
    trajectory: Trajectory, task: Task, scenario: Scenario, pool: Pool
) -> Divergence | None:
    if task.template not in scenario.templates:
        raise BadInput(f"{scenario.path} no longer has the task {task.template}.")
    events = Evidence(task, trajectory.turns, scenario.locale(task.language)).events
    async with pool.session(task.seed) as session:
        tools = Tools(task, trajectory.tools, session)
        for event in events:
            recorded, call = event.result, f"{event.call.name}({event.call.arguments})"
            try:
                if event is events[0]:
                    await tools.prepare(scenario)
                again = await tools.answer(event.call)
            except (EpisodeDied, CodeBroken) as error:
                return Divergence(trajectory.id, event.turn, call, recorded.content, f"[{error}]")
            if again.content != recorded.content:
                return Divergence(trajectory.id, event.turn, call, recorded.content, again.content)
            if Comparison(task.ignore).differences(recorded.changes or (), again.changes or ()):
                return Divergence(
                    trajectory.id, event.turn, call, _effect(recorded), _effect(again)
                )
    return None


def _effect(result: Turn) -> str:
    return "\n".join(map(describe, result.changes or ())) or "(no change)"
