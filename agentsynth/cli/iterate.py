"""`agentsynth iterate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from agentsynth.cli import options
from agentsynth.cli.options import COUNT, PATH

if TYPE_CHECKING:
    from agentsynth.iterate import Round


@click.command(
    "iterate",
    short_help="Run rounds of simulating, mining and your own training.",
    epilog=options.MODELS,
)
@click.argument("scenarios", type=PATH)
@click.option("--model", required=True, metavar="M", help="The model to start from.")
@options.base_url
@options.agent
@click.option("--train", required=True, metavar="COMMAND", help="Trains and serves the next model.")
@click.option(
    "--rounds", metavar="N", type=COUNT, default=3, show_default=True, help="Times to train."
)
@click.option(
    "--format",
    metavar="F",
    default="trl",
    show_default=True,
    help="Of the training files, as in export.",
)
@click.option("--tasks", metavar="N", type=COUNT, help="Tasks to draw in a round.  [default: 200]")
@click.option("--rollouts", metavar="K", type=COUNT, help="Episodes for each task.  [default: 8]")
@options.teacher
@click.option(
    "--per-mode",
    metavar="N",
    type=COUNT,
    help="Held-out tasks for each failure mode, to measure on.  [default: 20]",
)
@options.config
@options.seed
@options.sandbox
@options.concurrency
@click.option(
    "--out",
    metavar="DIR",
    type=PATH,
    required=True,
    help="The rounds' folder; an existing one resumes.",
)
def command(
    model: str, base_url: str | None, teacher: str | None, config: Path | None, **choices: Any
) -> None:
    """Improve a model in rounds: sample SCENARIOS, mine the failures, train, and measure.

    COMMAND runs in a shell. $AGENTSYNTH_DATA lists the round's training files, separated by
    colons. It trains, serves the result, and writes its name to the file $AGENTSYNTH_NEXT_MODEL.
    """
    from agentsynth.cli.display import progress_bar
    from agentsynth.iterate import iterate

    with progress_bar() as progress:
        rounds = iterate(
            model=options.endpoint("--model", model, base_url),
            teacher=options.endpoint("--teacher", teacher, base_url),
            gate=options.gate_settings(config) if config else None,
            progress=progress,
            **choices,
        )
    _print(rounds, choices["out"])


def _print(rounds: "list[Round]", out: Path) -> None:
    from agentsynth.cli.display import console, printable, say, table

    rows = table("Round", "Trained on", "Pass rate", "Routes", "Wording", text="Model")
    for each in rounds:
        measured = each.evaluation
        rows.add_row(
            str(each.number),
            f"{sum(each.data.values()):,} rows" if each.data else "-",
            f"{measured.pass_rate:.1%}",
            str(measured.routes),
            "-" if measured.wording is None else f"{measured.wording:.0%}",
            printable(each.model),
        )
    console().print(rows, "")
    for each in rounds:
        if worse := ", ".join(each.evaluation.regressed):
            say(f"Round {each.number} is worse than round 0 at: {worse}.", "red")
    say(f"On {rounds[0].evaluation.tasks} held-out tasks. By mode: {out / 'rounds.json'}")
