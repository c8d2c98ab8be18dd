"""`agentsynth gate`."""

from pathlib import Path

import click

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_PATH = click.Path(path_type=Path)
_STAGES = ("rules", "decontaminate", "judge", "dedup", "semantic", "balance")


@click.command("gate", short_help="Turn logs into checked samples, or gate a run again.")
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True, type=_PATH)
@click.option(
    "--against",
    metavar="EVAL",
    multiple=True,
    type=_PATH,
    help="An evaluation set, scenario folder or baseline to keep out of the samples. Repeatable.",
)
@click.option(
    "--skip",
    metavar="STAGE",
    multiple=True,
    type=click.Choice(_STAGES, case_sensitive=False),
    help=f"Leave out a stage: {', '.join(_STAGES)}. Repeatable.",
)
@click.option("--config", type=_FILE, help="The stages' settings, as YAML.")
@click.option("--tools", type=_FILE, help="Tool schemas, as JSON, for logs that lack them.")
@click.option("--system", type=_FILE, help="The system text, for logs that lack it.")
@click.option("--anonymize", is_flag=True, help="Replace personal data as the logs are read.")
@click.option("--ray", metavar="ADDRESS", help="A Ray cluster, for the rules and the embeddings.")
@click.option("--out", metavar="RUN", type=_PATH, help="The run's folder.  [default: runs/INPUT]")
def command(
    inputs: tuple[Path, ...],
    against: tuple[Path, ...],
    skip: tuple[str, ...],
    config: Path | None,
    tools: Path | None,
    system: Path | None,
    anonymize: bool,
    ray: str | None,
    out: Path | None,
) -> None:
    """Cut conversations into samples and keep those that are fit to train on.

    INPUT is a file or folder of logs in any format that agentsynth knows, or a run to gate again.
    """
    from agentsynth.cli.display import progress_bar
    from agentsynth.cli.summary import print_summary
    from agentsynth.errors import CheckFailed
    from agentsynth.gate import GateSettings, gate_logs
    from agentsynth.report import write_report
    from agentsynth.store import Run
    from agentsynth.store.gatings import latest_gating

    settings = GateSettings.load(config) if config else GateSettings()
    settings.against.extend(against)
    settings.skip.extend(skip)
    with progress_bar() as progress:
        folder = gate_logs(
            inputs,
            settings,
            out=out,
            tools=tools,
            system=system,
            anonymize=anonymize,
            ray=ray,
            progress=progress,
        )
    with Run.open(folder, write=True) as run:
        print_summary(write_report(run), folder)
        gating = latest_gating(run)
    if gating and gating.void:
        raise CheckFailed(f"The batch is void, and cannot be exported. {gating.void}")
