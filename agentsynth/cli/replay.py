"""`agentsynth replay`."""

import difflib
from pathlib import Path

import click

from agentsynth.cli import options
from agentsynth.cli.options import PATH
from agentsynth.errors import CheckFailed

_SHOWN = 20
_SHOWN_LINES = 12


@click.command("replay", short_help="Execute a run's calls again and compare the results.")
@click.argument("run", type=PATH)
@click.option("--scenarios", metavar="DIR", type=PATH, help="Where the run's scenarios are now.")
@options.sandbox
def command(run: Path, scenarios: Path | None, sandbox: str | None) -> None:
    """Execute the recorded calls of RUN with today's tools. Exits 1 if any result differs."""
    from agentsynth.cli.display import progress_bar, say
    from agentsynth.simulate import replay

    with progress_bar() as progress:
        count, divergences = replay(run, scenarios=scenarios, sandbox=sandbox, progress=progress)
    for name, each in list(divergences.items())[:_SHOWN]:
        say(f"{name}, turn {each.turn}: {each.call[:200]}", "bold")
        sides = each.recorded.split("\n"), each.replayed.split("\n")
        for line in list(difflib.unified_diff(*sides, n=0, lineterm=""))[3:][:_SHOWN_LINES]:
            colour = {"-": "red", "+": "green"}.get(line[0], "dim")
            say(f"  {line[:500]}", colour)
    if divergences:
        raise CheckFailed(f"{len(divergences)} of {count} trajectories differ (- recorded, + now).")
    say(f"{count} trajectories replayed, with the same results.")
