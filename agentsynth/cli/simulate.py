"""`agentsynth simulate`."""

import gc
from pathlib import Path

import click

from agentsynth.cli import options
from agentsynth.cli.options import COUNT, PATH


@click.command("simulate", short_help="Turn scenarios into verified samples.")
@click.argument("scenarios", type=PATH)
@click.option("--model", metavar="M", help="The agent's model.  [default: reference]")
@options.base_url
@options.agent
@options.system
@click.option("--temperature", type=click.FloatRange(min=0), help="[default: the server's]")
@click.option("--tasks", metavar="N", type=COUNT, help="Over all scenarios.  [default: 200]")
@click.option("--rollouts", metavar="K", type=COUNT, help="Episodes for each task.  [default: 1]")
@click.option(
    "--keep", metavar="Q", type=COUNT, help="Stop on a task after Q passes.  [default: 2 if K > 4]"
)
@click.option("--fixed", is_flag=True, default=None, help="Play all K rollouts of every task.")
@click.option("--teacher", metavar="M", help="Writes the samples, also from the model's failures.")
@click.option(
    "--hints", is_flag=True, default=None, help="Retry unpassed tasks with a hidden hint."
)
@click.option("--pairs", is_flag=True, default=None, help="Branch failures into preference pairs.")
@options.seed
@options.sandbox
@click.option(
    "--concurrency", metavar="C", type=COUNT, help="Episodes at once.  [default: 32 a node]"
)
@click.option("--user-model", metavar="M", help="Voices the user.  [default: a script]")
@click.option("--generator-model", metavar="M", help="Applies failure modes described in words.")
@click.option(
    "--against",
    metavar="EVAL",
    multiple=True,
    type=PATH,
    help="An evaluation set, scenario folder or baseline to keep out of the samples. Repeatable.",
)
@click.option("--config", type=PATH, help="The gate's settings, as YAML.")
@click.option(
    "--token-budget", metavar="N", type=COUNT, help="Stop before all models together use more."
)
@click.option(
    "--cost-budget", metavar="X", type=float, help="The same in money, at each model's `prices`."
)
@click.option("--ray", metavar="ADDRESS", help="Spread the work over a Ray cluster.")
@click.option("--out", metavar="RUN", type=PATH, help="The run's folder; an existing one resumes.")
def command(
    scenarios: Path,
    model: str | None,
    base_url: str | None,
    agent: str | None,
    system: Path | None,
    temperature: float | None,
    tasks: int | None,
    rollouts: int | None,
    keep: int | None,
    fixed: bool | None,
    teacher: str | None,
    hints: bool | None,
    pairs: bool | None,
    seed: int,
    sandbox: str | None,
    concurrency: int | None,
    user_model: str | None,
    generator_model: str | None,
    against: tuple[Path, ...],
    config: Path | None,
    token_budget: int | None,
    cost_budget: float | None,
    ray: str | None,
    out: Path | None,
) -> None:
    """Draw tasks from SCENARIOS, play them in sandboxes, and keep the turns that are right.

    Without --model, the reference agent plays each task's own solution. A model M is a name on
    the server, or JSON such as '{"model": "m", "base_url": "...", "extra": {"top_p": 0.9}}'.
    """
    from agentsynth.cli.display import progress_bar
    from agentsynth.cli.summary import print_summary
    from agentsynth.errors import BadInput, CheckFailed
    from agentsynth.gate import GateSettings
    from agentsynth.simulate import require_sound, simulate

    gc.freeze()  # the collector need not walk the imported libraries again and again
    if base_url and not (model or user_model or generator_model):
        raise BadInput("--base-url needs --model, the name that the server knows its model by.")
    gate = GateSettings.load(config) if config else GateSettings()
    gate.against.extend(against)
    with progress_bar() as progress:
        report = simulate(
            scenarios,
            model=options.endpoint("--model", model, base_url, temperature=temperature),
            tasks=tasks,
            rollouts=rollouts,
            keep=keep,
            fixed=fixed,
            hints=hints,
            pairs=pairs,
            teacher=options.endpoint("--teacher", teacher, base_url),
            seed=seed,
            sandbox=sandbox,
            concurrency=concurrency,
            gate=gate,
            user_model=options.endpoint("--user-model", user_model, base_url),
            generator_model=options.endpoint("--generator-model", generator_model, base_url),
            agent=agent,
            system=system,
            token_budget=token_budget,
            cost_budget=cost_budget,
            ray=ray,
            out=out,
            progress=progress,
        )
    print_summary(report, Path(report.run))
    require_sound(report)
    if report.void:
        raise CheckFailed(f"The batch is void, and cannot be exported. {report.void}")
