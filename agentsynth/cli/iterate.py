"""`agentsynth iterate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from agentsynth.cli import options
from agentsynth.cli.options import COUNT, PATH

if TYPE_CHECKING:
    from agentsynth.iterate import Round


@click.command("iterate", short_help="Run rounds of simulating, mining and your own training.")
@click.argument("scenarios", type=PATH)
@click.option("--model", required=True, metavar="M", help="The model to start from.")
@options.base_url
@click.option("--train", required=True, metavar="COMMAND", help="Trains and serves the next model.")
@click.option("--rounds", metavar="N", type=COUNT, default=3, show_default=True)
@click.option("--format", metavar="F", default="trl", show_default=True, help="As for export.")
@click.option("--tasks", metavar="N", type=COUNT, help="Drawn in each round.  [default: 200]")
@click.option("--rollouts", metavar="K", type=COUNT, help="As for simulate.  [default: 8]")
@click.option("--teacher", metavar="M", help="Writes the samples, also from the model's failures.")
@click.option("--per-mode", metavar="N", type=COUNT, help="The suite's size.  [default: 20]")
@click.option("--config", type=PATH, help="The gate's settings, as YAML.")
@options.seed
@options.sandbox
@click.option("--concurrency", metavar="C", type=COUNT, help="Episodes at once.  [default: 32]")
@click.option("--out", metavar="DIR", type=PATH, required=True, help="An existing one resumes.")
def command(
    model: str, base_url: str | None, teacher: str | None, config: Path | None, **choices: Any
) -> None:
    """Improve a model in rounds: sample SCENARIOS, mine the failures, train, and measure.

    COMMAND runs in a shell. $AGENTSYNTH_DATA lists the round's training files, separated by
    colons. It trains, serves the result, and writes its name to the file $AGENTSYNTH_NEXT_MODEL.
    """
    from agentsynth.cli.display import progress_bar
    from agentsynth.errors import BadInput
    from agentsynth.gate import GateSettings
    from agentsynth.iterate import iterate

    student = options.endpoint("--model", model, base_url)
    if student is None:
        raise BadInput("The reference agent cannot be trained. Name a model on a server.")
    with progress_bar() as progress:
        rounds = iterate(
            model=student,
            teacher=options.endpoint("--teacher", teacher, base_url),
            gate=GateSettings.load(config) if config else None,
            progress=progress,
            **choices,
        )
    _print(rounds, choices["out"])


def _print(rounds: "list[Round]", out: Path) -> None:
    from agentsynth.cli.display import console, printable, table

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
    screen = console()
    screen.print(rows, "")
    for each in rounds:
        if worse := ", ".join(each.evaluation.regressed):
            screen.print(f"Round {each.number} is worse than round 0 at: {worse}.", style="red")
    where = f"On {rounds[0].evaluation.tasks} held-out tasks. By mode: {out / 'rounds.json'}"
    screen.print(printable(where), soft_wrap=True)
