"""`agentsynth replay`."""

from pathlib import Path

import click

from agentsynth.cli import options
from agentsynth.cli.options import PATH

_SHOWN = 20
_SHOWN_LINES = 12


@click.command("replay", short_help="Execute a run's calls again and compare the results.")
@click.argument("run", type=PATH)
@click.option("--scenarios", type=PATH, help="[default: where the run found them]")
@options.sandbox
def command(run: Path, scenarios: Path | None, sandbox: str | None) -> None:
    """Execute the recorded calls of RUN with today's tools. Exits 1 if any result differs."""
    import difflib

    from agentsynth.cli.display import console, printable, progress_bar
    from agentsynth.errors import CheckFailed
    from agentsynth.simulate import replay

    with progress_bar() as progress:
        count, divergences = replay(run, scenarios=scenarios, sandbox=sandbox, progress=progress)
    screen = console()
    for name, each in list(divergences.items())[:_SHOWN]:
        screen.print(printable(f"{name}, turn {each.turn}: {each.call[:200]}"), style="bold")
        sides = each.recorded.split("\n"), each.replayed.split("\n")
        for line in list(difflib.unified_diff(*sides, n=0, lineterm=""))[3:][:_SHOWN_LINES]:
            colour = {"-": "red", "+": "green"}.get(line[0], "dim")
            screen.print(printable(f"  {line[:500]}"), style=colour)
    if divergences:
        raise CheckFailed(f"{len(divergences)} of {count} trajectories differ (- recorded, + now).")
    screen.print(f"{count} trajectories replayed, with the same results.")
