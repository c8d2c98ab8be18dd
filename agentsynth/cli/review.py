"""`agentsynth review`."""

import os
import shlex
import sys
from pathlib import Path

import click

from agentsynth.cli.options import PATH


@click.command("review", short_help="Browse a run, and accept or reject its data.")
@click.argument("run", type=PATH)
@click.option(
    "--baseline",
    metavar="FILE",
    type=PATH,
    default="baseline.json",
    show_default=True,
    help="The regression suite to which the key p adds a task.",
)
@click.option(
    "--variants",
    metavar="DIR",
    type=PATH,
    default="variants",
    show_default=True,
    help="The scenario folder to which the key v adds variants.",
)
def command(run: Path, baseline: Path, variants: Path) -> None:
    """Open RUN in the terminal; it may still be going. Press ? for the keys."""
    os.environ.setdefault("ESCDELAY", "40")  # Textual reads it on import, and would wait 100 ms
    from agentsynth.errors import BadInput
    from agentsynth.review.app import ReviewApp
    from agentsynth.review.desk import Desk
    from agentsynth.store import Run
    from agentsynth.store.reviews import samples_behind

    with Run.open(run) as opened:
        if not (sys.stdin.isatty() and sys.stdout.isatty()):
            raise BadInput("review needs a terminal. Without one, use `show` or `report --html`.")
        desk = Desk(opened, baseline, variants)
        app = ReviewApp(desk)
        app.run()
        desk.refresh()
        if desk.gating and (behind := samples_behind(opened, desk.gating)):
            click.echo(f"{behind} Rejected turns are already left out of every export.")
            click.echo(f"Next: agentsynth gate {shlex.quote(str(run))}")
    sys.exit(app.return_code)
