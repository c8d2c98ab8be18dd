"""`agentsynth init`."""

import shlex
from pathlib import Path

import click


@click.command("init", short_help="Write starter scenarios, tools and sandboxes.")
@click.argument(
    "folder", metavar="[DIR]", default=".", type=click.Path(file_okay=False, path_type=Path)
)
def command(folder: Path) -> None:
    """Write scenarios/, tools/ and sandboxes/ into DIR. Files that exist are left as they are."""
    from agentsynth.scenario.starter import init

    written, kept = init(folder)
    left = f", and left {len(kept)} that were there" if kept else ""
    click.echo(f"Wrote {len(written)} files in {folder.resolve()}{left}. Next:")
    click.echo(f"  agentsynth simulate {shlex.quote(str(folder / 'scenarios'))}/")
