"""Executing a run's recorded calls again, to see whether they still give the same results."""

from pathlib import Path

from agentsynth.agent.tools import Difference, prepared_tools
from agentsynth.concurrency import for_each, run_blocking
from agentsynth.errors import BadInput
from agentsynth.files import StrPath
from agentsynth.progress import SILENT, Progress
from agentsynth.records import Task, Trajectory
from agentsynth.sandbox import Backend, CodeBroken, EpisodeDied, Pool, choose_backend, pools_for
from agentsynth.scenario import Scenario, load_scenarios
from agentsynth.store import Run
from agentsynth.verify import Evidence

_AT_ONCE = 32


def replay(
    folder: StrPath,
    *,
    scenarios: StrPath | None = None,
    sandbox: str | None = None,
    progress: Progress = SILENT,
) -> tuple[int, dict[str, Difference]]:
    """How many trajectories were replayed, and by id, where those that diverged first did."""
    with Run.open(Path(folder)) as run:
        source = scenarios or run.setting("scenarios")
        if source is None:
            raise BadInput(f"{folder} holds imported logs, which have no tools to replay with.")
        if not Path(source).exists():
            raise BadInput(f"The scenarios are not at {source}. Name them with --scenarios.")
        loaded = load_scenarios(source, sandbox=sandbox, progress=progress)
        trusted = run.setting("model") == "reference" and all(each.authored for each in loaded)
        backend = choose_backend(sandbox, trusted=trusted, progress=progress)
        return run_blocking(_replay_all(run, loaded, backend, progress))


async def _replay_all(
    run: Run, scenarios: list[Scenario], backend: Backend, progress: Progress
) -> tuple[int, dict[str, Difference]]:
    results: dict[str, Difference | None] = {}
    async with pools_for(
        backend, [scenario.blueprint for scenario in scenarios], cpu_bound=True
    ) as pools:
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
    return len(results), {name: each for name, each in results.items() if each}


async def _replay(
    trajectory: Trajectory, task: Task, scenario: Scenario, pool: Pool
) -> Difference | None:
    if task.template not in scenario.templates:
        raise BadInput(f"{scenario.path} no longer has the task {task.template}.")
    events = Evidence(task, trajectory.turns, scenario.locale(task.language)).events
    async with pool.session(task.seed) as session:
        try:
            tools = await prepared_tools(scenario, task, scenario.tools_for(task), session)
            return await tools.replay(events)
        except (EpisodeDied, CodeBroken) as error:
            return Difference(0, "its calls", "", f"[{error}]")
