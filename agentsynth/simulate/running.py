"""`simulate`: scenarios in, a gated run folder out."""

import os
from collections.abc import Collection
from contextlib import AsyncExitStack
from pathlib import Path

from agentsynth.agent import BROKEN_SOLUTION
from agentsynth.concurrency import run_blocking
from agentsynth.errors import BadInput, InfrastructureError
from agentsynth.gate import Gate, GateSettings, with_last_against
from agentsynth.models import Client, Endpoint
from agentsynth.progress import SILENT, Progress
from agentsynth.report import Report, write_report
from agentsynth.sandbox import Backend, choose_backend, pools_for
from agentsynth.scenario import Scenario, load_scenarios
from agentsynth.simulate.episodes import Phases
from agentsynth.simulate.identity import claim, default_folder, identity
from agentsynth.simulate.rollouts import Models
from agentsynth.simulate.sampling import Sampling
from agentsynth.store import Run
from agentsynth.store.groups import LOGS, refuse_as_evaluation

DEFAULT_TASKS = 200
DEFAULT_CONCURRENCY = 32


def simulate(
    scenarios: str | os.PathLike[str],
    *,
    model: Endpoint | None = None,
    tasks: int | None = None,
    rollouts: int | None = None,
    keep: int | None = None,
    fixed: bool | None = None,
    hints: bool | None = None,
    pairs: bool | None = None,
    teacher: Endpoint | None = None,
    seed: int = 0,
    sandbox: str | None = None,
    concurrency: int | None = None,
    gate: GateSettings | None = None,
    held_out: Collection[str] = (),
    user_model: Endpoint | None = None,
    generator_model: Endpoint | None = None,
    out: str | os.PathLike[str] | None = None,
    progress: Progress = SILENT,
) -> Report:
    """Draw tasks, play them with `model` (or the reference agent), and gate the samples.

    An existing `out` is resumed, by default with the `tasks` and sampling options that it had.
    Tasks of the families in `held_out` give no samples.
    Pass the report to `require_sound` to turn broken solutions and outages into errors.
    """
    loaded = load_scenarios(scenarios)
    if model is None and (teacher or hints or pairs):
        raise BadInput("--teacher, --hints and --pairs start from a model's failures. Add --model.")
    roles = ("model", "teacher", "user model", "generator model")
    models = dict(zip(roles, (model, teacher, user_model, generator_model), strict=True))
    wanted = identity(loaded, seed, models)
    folder = Path(out) if out else default_folder(Path(scenarios), wanted)
    the_gate = Gate(with_last_against(gate or GateSettings(), folder, progress))
    if author := teacher or model:
        the_gate.expect_data_by(author.model)
        _require_a_judge(loaded, the_gate)
    cases = [case for scenario in loaded for case in scenario.spec.cases]
    mined = {log for case in cases for log in case.lineage.get(LOGS, ())}
    refuse_as_evaluation(mined, the_gate.settings.against)
    backend = choose_backend(sandbox, trusted=model is None, progress=progress)
    loaded = _runnable(loaded, backend, progress)
    with Run.open(folder, create=True) as run:
        claim(run, wanted)
        given = {"rollouts": rollouts, "keep": keep, "fixed": fixed, "hints": hints, "pairs": pairs}
        given = {name: value for name, value in given.items() if value is not None}
        run.set_setting(
            "sampling", Sampling(**(run.setting("sampling") or {}) | given).model_dump()
        )
        run.set_setting("tasks", tasks or run.setting("tasks") or _default_count(loaded))
        run.set_setting("held_out", sorted({*held_out, *(run.setting("held_out") or ())}))
        run.set_setting("scenarios", str(Path(scenarios).resolve()))
        run.set_setting("model", model.model if model else "reference")
        run.set_setting("sandbox", backend.name)
        at_once = concurrency or DEFAULT_CONCURRENCY
        try:
            run_blocking(_run(run, loaded, backend, list(models.values()), seed, at_once, progress))
        except (KeyboardInterrupt, InfrastructureError):
            write_report(run)
            progress.note(f"What finished is kept in {folder}. Run the same command to resume.")
            raise
        if (sampling := Sampling(**run.setting("sampling"))).keep:
            # Branches are trajectories too, and must not displace the task's own passes.
            branches = sampling.pairs or teacher is not None
            the_gate.settings.balance.per_task = sampling.keep * (1 + branches)
        the_gate.run(run, progress)
        return write_report(run)


async def _run(
    run: Run,
    scenarios: list[Scenario],
    backend: Backend,
    endpoints: list[Endpoint | None],
    seed: int,
    concurrency: int,
    progress: Progress,
) -> None:
    async with AsyncExitStack() as stack:
        clients = [
            await stack.enter_async_context(Client(each)) if each else None for each in endpoints
        ]
        progress.start(f"Starting sandboxes ({backend.name})")
        blueprints = [scenario.blueprint for scenario in scenarios]
        pools = await stack.enter_async_context(
            pools_for(backend, blueprints, cpu_bound=not any(clients))
        )
        phases = Phases(run, dict(zip(scenarios, pools, strict=True)), Models(*clients), progress)
        sampling = Sampling(**run.setting("sampling"))
        await phases.play_all(run.setting("tasks"), sampling, concurrency, seed)


def _require_a_judge(scenarios: list[Scenario], gate: Gate) -> None:
    for template in (each for scenario in scenarios for each in scenario.templates.values()):
        if template.spec.expect.judged and not gate.judges_everything:
            place = template.place(("expect", "judged"))
            raise BadInput(f"{place}: needs a judge that sees every sample. Set one in --config.")


def _runnable(scenarios: list[Scenario], backend: Backend, progress: Progress) -> list[Scenario]:
    runnable = []
    for scenario in scenarios:
        backend.sharing(scenario.blueprint)  # refuses what the backend cannot give
        if lacking := backend.lacks(scenario.spec.sandbox.programs):
            progress.note(f"Left out {scenario.name}: install {', '.join(lacking)}, or use Docker.")
        else:
            runnable.append(scenario)
    if not runnable:
        raise InfrastructureError("No scenario can run on this machine.")
    return runnable


def _default_count(scenarios: list[Scenario]) -> int:
    """Every pinned case, and DEFAULT_TASKS more if any scenario draws its own."""
    cases = [len(scenario.spec.cases) for scenario in scenarios]
    return sum(cases) + DEFAULT_TASKS * (not all(cases))


def require_sound(report: Report) -> None:
    """Raise if a scenario's own solution failed, or if no episode got a verdict."""
    broken = [error for error in report.errors if error.reason == BROKEN_SOLUTION]
    if broken:
        count = sum(error.count for error in broken)
        lines = [f"{count} episodes were left out, as their solutions do not work:"]
        raise BadInput("\n".join(lines + [error.example for error in broken]))
    if report.errors and report.episodes.errored == report.episodes.total:
        raise InfrastructureError(f"Every episode met an error: {report.errors[0].example}")
