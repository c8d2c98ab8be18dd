"""`agentsynth check`."""

from pathlib import Path

import click

from agentsynth.cli import options
from agentsynth.cli.options import COUNT, PATH


@click.command("check", short_help="Prove that scenarios grade correctly.")
@click.argument("scenarios", type=PATH)
@click.option("--draws", type=COUNT, default=1, help="Tasks for each kind and mode.")
@options.seed
@options.sandbox
def command(scenarios: Path, draws: int, seed: int, sandbox: str | None) -> None:
    """Play each solution in SCENARIOS, and wrong versions of it. Exits 1 if a wrong one passes."""
    from collections import defaultdict

    from agentsynth.check import Finding, check
    from agentsynth.cli.display import console, printable, progress_bar, table
    from agentsynth.errors import CheckFailed

    with progress_bar() as progress:
        report = check(scenarios, draws=draws, seed=seed, sandbox=sandbox, progress=progress)
    screen = console()
    lists = {
        "Equivalent": (report.equivalent, "dim"),
        "Survived": (report.survivors, "red"),
        "Problem": (report.problems, "red"),
    }
    for label, (findings, style) in lists.items():
        alike: dict[tuple[str, str], list[Finding]] = defaultdict(list)
        for finding in sorted(findings):
            alike[finding.task, finding.what.partition(" (step")[0]].append(finding)
        for (task, what), group in alike.items():
            modes = list(dict.fromkeys(each.mode for each in group))
            where = ", ".join(modes) if len(modes) < 4 else f"{len(modes)} modes"
            screen.print(
                printable(f"{label}: {task} [{where}]: {what}"), style=style, soft_wrap=True
            )
            if label != "Equivalent" and group[0].detail:
                screen.print(printable(f"  {group[0].detail[:600]}"), soft_wrap=True)
    counts = table("Scenario", "Tasks", "Mutants killed")
    for name, tasks in sorted(report.tasks.items()):
        counts.add_row(name, str(tasks), str(report.killed[name]))
    screen.print(counts, *map(printable, report.notes))
    if not report.passed:
        fix = " Add a rule, `says` or `checks`, or ignore less." if report.survivors else ""
        found = f"{len(report.survivors)} mutants survived; {len(report.problems)} other problems."
        raise CheckFailed(found + fix)
    screen.print("Every solution passes, and no mutant survives.", style="bold green")
