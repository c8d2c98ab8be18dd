"""`simulate`: scenarios in, a gated run folder out."""

import sqlite3
from contextlib import AbstractAsyncContextManager, suppress
from pathlib import Path

from agentsynth.agent import BROKEN_SOLUTION, Setup
from agentsynth.agent.own import Factory
from agentsynth.cluster import connected
from agentsynth.concurrency import run_blocking
from agentsynth.errors import BadInput, InfrastructureError
from agentsynth.files import StrPath
from agentsynth.gate import Gate, GateSettings, with_last_against
from agentsynth.gate.suites import HeldOut, Named, families_in
from agentsynth.models import Endpoint
from agentsynth.progress import SILENT, Progress
from agentsynth.report import Report, write_report
from agentsynth.sandbox import choose_backend
from agentsynth.scenario import Scenario, load_scenarios
from agentsynth.simulate.budget import Budget, BudgetSpent, Limits
from agentsynth.simulate.episodes import Episodes
from agentsynth.simulate.identity import claim, default_folder, identity, surroundings
from agentsynth.simulate.player import Player, Roles, open_player
from agentsynth.simulate.programs import runnable
from agentsynth.simulate.sampling import Sampling
from agentsynth.store import Run
from agentsynth.store.groups import LOGS, refuse_as_evaluation
from agentsynth.store.holding_out import hold_out

DEFAULT_TASKS = 200
DEFAULT_CONCURRENCY = 32


def simulate(
    scenarios: StrPath,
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
    held_out: Named = (),
    user_model: Endpoint | None = None,
    generator_model: Endpoint | None = None,
    agent: str | Factory | None = None,
    system: StrPath | None = None,
    token_budget: int | None = None,
    cost_budget: float | None = None,
    ray: str | None = None,
    out: StrPath | None = None,
    progress: Progress = SILENT,
) -> Report:
    """Draw tasks, play them with `model` or `agent` (or the reference agent), and gate the samples.

    An existing `out` is resumed, by default with the `tasks`, sampling and budget that it had.
    `held_out` is a baseline's path, or families: tasks with such a request never give samples.
    `ray` is the address of a cluster.
    Pass the report to `require_sound` to turn broken solutions and outages into errors.
    """
    families = families_in(held_out)
    setup = Setup.of(agent, system, model)
    loaded = setup.applied(load_scenarios(scenarios, sandbox=sandbox, progress=progress))
    roles = Roles(model, teacher, user_model, generator_model, setup)
    _require_a_fit(roles, bool(teacher or hints or pairs), ray is not None)
    names = ("model", "teacher", "user model", "generator model")
    wanted = identity(loaded, seed, dict(zip(names, roles.endpoints, strict=True)))
    wanted |= setup.identity()
    folder = Path(out) if out else default_folder(Path(scenarios), wanted)
    the_gate = Gate(with_last_against(gate or GateSettings(), folder, progress))
    if author := teacher or model:
        the_gate.expect_data_by(author.model)
    if not roles.reference:
        _require_a_judge(loaded, the_gate)
    cases = [case for scenario in loaded for case in scenario.spec.cases]
    mined = {log for case in cases for log in case.lineage.get(LOGS, ())}
    refuse_as_evaluation(mined, the_gate.settings.against)
    if ray is None:
        trusted = roles.reference and all(each.authored for each in loaded)
        backend = choose_backend(sandbox, trusted=trusted, progress=progress)
        loaded, sandbox = runnable(loaded, backend, progress), backend.name
    sandbox = sandbox or "docker"  # nodes that chose for themselves could give different results
    with connected(ray) as cluster, Run.open(folder, create=True) as run:
        limits = Limits.of(token_budget, cost_budget, run, roles, the_gate)
        claim(run, wanted | surroundings(loaded))
        given = {"rollouts": rollouts, "keep": keep, "fixed": fixed, "hints": hints, "pairs": pairs}
        given = {name: value for name, value in given.items() if value is not None}
        sampling = Sampling(**(run.setting("sampling") or {}) | given)
        run.set_setting("sampling", sampling.model_dump())
        run.set_setting("tasks", tasks or run.setting("tasks") or _default_count(loaded))
        _keep_out(run, families, loaded, progress)
        run.set_setting("scenarios", str(Path(scenarios).resolve()))
        run.set_setting("model", setup.name(model))
        run.set_setting("system", setup.system)
        run.set_setting("sandbox", sandbox)
        if sampling.keep:
            # Branches are trajectories too, and must not displace the task's own passes.
            branches = sampling.pairs or teacher is not None
            the_gate.settings.balance.per_task = sampling.keep * (1 + branches)
        budget = Budget(run, limits, the_gate.judge)
        opening: AbstractAsyncContextManager[Player]
        if cluster:
            from agentsynth.simulate.crew import open_crew  # which imports Ray

            opening = open_crew(loaded, roles, sandbox, cluster, progress)
        else:
            opening = open_player(loaded, roles, backend, progress)
        try:
            run_blocking(_play(run, opening, budget, sampling, seed, concurrency, progress))
            with budget.gating():
                the_gate.run(run, progress, cluster)
        except (KeyboardInterrupt, InfrastructureError, sqlite3.OperationalError):
            run.db.rollback()
            with suppress(InfrastructureError):  # the disk may be full
                write_report(run)
            progress.note(f"What finished is kept in {folder}. Run the same command to resume.")
            raise
        return write_report(run)


async def _play(
    run: Run,
    opening: AbstractAsyncContextManager[Player],
    budget: Budget,
    sampling: Sampling,
    seed: int,
    concurrency: int | None,
    progress: Progress,
) -> None:
    async with opening as player:
        at_once = concurrency or DEFAULT_CONCURRENCY * player.nodes
        episodes = Episodes(run, player, progress, budget)
        with suppress(BudgetSpent):
            await episodes.play_all(run.setting("tasks"), sampling, at_once, seed)


def _keep_out(run: Run, families: set[str], scenarios: list[Scenario], progress: Progress) -> None:
    """Also from the tasks that a resumed run has already played."""
    held_out = HeldOut({*families, *(run.setting("held_out") or ())})
    run.set_setting("held_out", sorted(held_out.families))
    stored = filter(None, map(run.task, run.task_positions() if held_out.families else ()))
    hold_out(run, [t.id for t in stored if t.split == "train" and held_out.among(t.families)])
    for note in held_out.notes(scenario.name for scenario in scenarios):
        progress.note(note)


def _require_a_fit(roles: Roles, plays_on: bool, on_a_cluster: bool) -> None:
    if plays_on and roles.setup.agent is not None:
        raise BadInput(
            "--teacher, --hints and --pairs play on from the middle of a conversation, which a"
            " user's own agent cannot do. Leave out --agent, and pass its prompt with --system."
        )
    if plays_on and roles.student is None:
        raise BadInput("--teacher, --hints and --pairs start from a model's failures. Add --model.")
    for each in filter(None, roles.endpoints):
        if on_a_cluster and each.backend != "server":
            raise BadInput(
                f"With --ray, every worker would load {each.model} for itself."
                " Serve it, and name the server with --base-url."
            )


def _require_a_judge(scenarios: list[Scenario], gate: Gate) -> None:
    for template in (each for scenario in scenarios for each in scenario.templates.values()):
        if template.spec.expect.judged and not gate.judges_everything:
            place = template.place(("expect", "judged"))
            raise BadInput(f"{place}: needs a judge that sees every sample. Set one in --config.")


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
