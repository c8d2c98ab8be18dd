"""`agentsynth simulate`."""

import gc
from pathlib import Path
from typing import Any

import click

from agentsynth.cli import options
from agentsynth.cli.options import COUNT, PATH, endpoint


@click.command(
    "simulate", short_help="Turn scenarios into verified samples.", epilog=options.MODELS
)
@click.argument("scenarios", type=PATH)
@click.option("--model", metavar="M", help="The agent's model.  [default: reference]")
@options.base_url
@options.agent
@options.system
@click.option(
    "--temperature",
    metavar="T",
    type=click.FloatRange(min=0),
    help="Of --model.  [default: the server's]",
)
@click.option(
    "--tasks",
    metavar="N",
    type=COUNT,
    help="Tasks to draw, over all scenarios.  [default: 200, and every listed case]",
)
@click.option("--rollouts", metavar="K", type=COUNT, help="Episodes for each task.  [default: 1]")
@click.option(
    "--keep", metavar="N", type=COUNT, help="Stop on a task after N passes.  [default: 2 if K > 4]"
)
@click.option("--fixed", is_flag=True, default=None, help="Play all K rollouts of every task.")
@options.teacher
@click.option(
    "--hints", is_flag=True, default=None, help="Retry unpassed tasks with a hidden hint."
)
@click.option("--pairs", is_flag=True, default=None, help="Branch failures into preference pairs.")
@options.seed
@options.sandbox
@options.concurrency
@click.option("--user-model", metavar="M", help="Voices the user.  [default: a script]")
@click.option("--generator-model", metavar="M", help="Applies failure modes described in words.")
@options.against
@options.config
@click.option(
    "--token-budget", metavar="N", type=COUNT, help="Stop before all models together use more."
)
@click.option(
    "--cost-budget", metavar="X", type=float, help="The same in money, at each model's `prices`."
)
@options.ray
@click.option(
    "--out",
    metavar="RUN",
    type=PATH,
    help="The run's folder; an existing one resumes.  [default: under runs/]",
)
def command(
    model: str | None,
    base_url: str | None,
    temperature: float | None,
    teacher: str | None,
    user_model: str | None,
    generator_model: str | None,
    against: tuple[Path, ...],
    config: Path | None,
    **choices: Any,
) -> None:
    """Draw tasks from SCENARIOS, play them in sandboxes, and keep the turns that are right.

    SCENARIOS is a file or a folder. Without --model or --agent, the reference agent plays each
    task's own solution.
    """
    from agentsynth.cli.display import progress_bar
    from agentsynth.cli.summary import print_summary, refuse_void
    from agentsynth.simulate import require_sound, simulate

    gc.freeze()  # the collector need not walk the imported libraries again and again
    options.refuse_unused(base_url, model, user_model, generator_model)
    with progress_bar() as progress:
        report = simulate(
            gate=options.gate_settings(config, against),
            model=options.agent_model("--model", model, base_url, temperature=temperature),
            teacher=endpoint("--teacher", teacher, base_url),
            user_model=endpoint("--user-model", user_model, base_url),
            generator_model=endpoint("--generator-model", generator_model, base_url),
            progress=progress,
            **choices,
        )
    print_summary(report, Path(report.run))
    require_sound(report)
    refuse_void(report)
