"""`agentsynth show`."""

from itertools import islice
from pathlib import Path

import click

from agentsynth.cli.options import COUNT, PATH


@click.command("show", short_help="Print trajectories with their checks and state changes.")
@click.argument("run", type=PATH)
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option(
    "--outcome",
    type=click.Choice(["passed", "failed", "errored", "unverified"]),
    help="Only those that ended so.",
)
@click.option("--mode", metavar="NAME", help="Only those in which this failure mode took effect.")
@click.option(
    "--limit", metavar="N", type=COUNT, default=3, show_default=True, help="The most to print."
)
def command(
    run: Path, ids: tuple[str, ...], outcome: str | None, mode: str | None, limit: int
) -> None:
    """Print the first trajectories of RUN, or those with these trajectory or sample IDs."""
    from agentsynth.cli.transcript import print_transcript
    from agentsynth.errors import BadInput
    from agentsynth.store import Run
    from agentsynth.store.gatings import drops_of

    with Run.open(run) as opened:
        chosen = []
        for name in ids:
            found = opened.trajectory(name) or opened.trajectory(name.rpartition(":")[0])
            if found is None:
                raise BadInput(f"{run} has no trajectory {name}. Copy an id from samples.jsonl.")
            chosen.append(found)
        if not ids:
            candidates = opened.trajectories(*filter(None, [outcome]))
            chosen += islice((each for each in candidates if mode in (None, *each.modes)), limit)
        for trajectory in chosen:
            print_transcript(trajectory, drops_of(opened, trajectory.id))
        if mode and not chosen:
            from agentsynth.scenario.document import suggestion

            modes = {each for trajectory in opened.trajectories() for each in trajectory.modes}
            if mode not in modes:
                raise BadInput(f"No trajectory has the mode {mode}. {suggestion(mode, modes)}")
        if not chosen:
            click.echo("No trajectory matches.")
