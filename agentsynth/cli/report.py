"""`agentsynth report`."""

from pathlib import Path

import click

from agentsynth.cli import options
from agentsynth.cli.options import FILE, PATH


@click.command("report", short_help="Summarise a run.")
@click.argument("run", type=PATH)
@options.as_json
@click.option("--coverage", is_flag=True, help="Show episodes by task, mode, language and persona.")
@click.option("--html", type=FILE, help="Write it as a page that needs no other file.")
def command(run: Path, as_json: bool, coverage: bool, html: Path | None) -> None:
    """Print the pass rates of RUN, and what its gate dropped. It may still be going."""
    from agentsynth.cli.summary import print_coverage, print_summary
    from agentsynth.report import build_report
    from agentsynth.store import Run

    with Run.open(run) as opened:
        report = build_report(opened)
        if html:
            from agentsynth.review.page import write_page

            write_page(opened, report, html)
            click.echo(f"Wrote {html}", err=True)
    if as_json:
        click.echo(report.model_dump_json(indent=2))
    elif coverage:
        print_coverage(report)
    elif not html:
        print_summary(report, run)
