"""`agentsynth gate`."""

from pathlib import Path

import click

from agentsynth.cli import options
from agentsynth.cli.options import EXISTING_FILE, PATH

_STAGES = ("rules", "decontaminate", "judge", "statements", "dedup", "semantic", "balance")


@click.command("gate", short_help="Turn logs into checked samples, or gate a run again.")
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True, type=PATH)
@options.against
@click.option(
    "--skip",
    metavar="STAGE",
    multiple=True,
    type=click.Choice(_STAGES, case_sensitive=False),
    help=f"Leave out a stage: {', '.join(_STAGES)}. Repeatable.",
)
@options.config
@click.option("--tools", type=EXISTING_FILE, help="Tool schemas, as JSON, for logs that lack them.")
@click.option("--system", type=EXISTING_FILE, help="The system text, for logs that lack it.")
@click.option("--anonymize", is_flag=True, help="Replace personal data as the logs are read.")
@click.option(
    "--forget-lost-rejections",
    is_flag=True,
    help="Go on although rejected records can no longer be found in their changed logs.",
)
@options.ray
@click.option("--out", metavar="RUN", type=PATH, help="The run's folder.  [default: runs/INPUT]")
def command(
    inputs: tuple[Path, ...],
    against: tuple[Path, ...],
    skip: tuple[str, ...],
    config: Path | None,
    tools: Path | None,
    system: Path | None,
    anonymize: bool,
    forget_lost_rejections: bool,
    ray: str | None,
    out: Path | None,
) -> None:
    """Cut conversations into samples and keep those that are fit to train on.

    INPUT is a file or folder of logs in any format that agentsynth knows, or a run to gate again.
    """
    from agentsynth.cli.display import progress_bar
    from agentsynth.cli.summary import print_summary, refuse_void
    from agentsynth.gate import gate_logs
    from agentsynth.report import Report

    settings = options.gate_settings(config, against)
    settings.skip.extend(skip)
    reports: list[Report] = []
    with progress_bar() as progress:
        folder = gate_logs(
            inputs,
            settings,
            out=out,
            tools=tools,
            system=system,
            anonymize=anonymize,
            forget_lost_rejections=forget_lost_rejections,
            ray=ray,
            progress=progress,
            on_report=reports.append,
        )
    (report,) = reports
    print_summary(report, folder)
    refuse_void(report)
