"""`agentsynth check`."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from agentsynth.cli import options
from agentsynth.cli.options import COUNT, PATH
from agentsynth.errors import CheckFailed

if TYPE_CHECKING:
    from agentsynth.check import Finding

_MODES_NAMED, _LONGEST_DETAIL = 3, 600


@click.command("check", short_help="Prove that scenarios grade correctly.")
@click.argument("scenarios", type=PATH)
@click.option(
    "--draws",
    metavar="N",
    type=COUNT,
    default=1,
    show_default=True,
    help="Tries of each task under each failure mode.",
)
@options.seed
@options.sandbox
def command(scenarios: Path, draws: int, seed: int, sandbox: str | None) -> None:
    """Play each solution in SCENARIOS, and wrong versions of it. Exits 1 if a wrong one passes."""
    from agentsynth.check import check
    from agentsynth.cli.display import console, printable, progress_bar, say, table

    with progress_bar() as progress:
        report = check(scenarios, draws=draws, seed=seed, sandbox=sandbox, progress=progress)
    _print("Equivalent", report.equivalent, harmless=True)
    _print("Survived", report.survivors)
    _print("Problem", report.problems)
    counts = table("Scenario", "Tasks", "Mutants killed")
    for name, tasks in sorted(report.tasks.items()):
        counts.add_row(name, str(tasks), str(report.killed[name]))
    console().print(counts, *map(printable, report.notes))
    if not report.passed:
        fix = " Add a rule, `says` or `checks`, or ignore less." if report.survivors else ""
        found = f"{len(report.survivors)} mutants survived; {len(report.problems)} other problems."
        raise CheckFailed(found + fix)
    say("Every solution passes, and no mutant survives.", "bold green")


def _print(label: str, findings: "Iterable[Finding]", *, harmless: bool = False) -> None:
    """A line for all findings that differ only in their mode or step."""
    from agentsynth.cli.display import say

    alike: dict[tuple[str, str], list[Finding]] = defaultdict(list)
    for finding in sorted(findings):
        alike[finding.task, finding.what.partition(" (step")[0]].append(finding)
    for (task, what), group in alike.items():
        modes = list(dict.fromkeys(each.mode for each in group))
        where = ", ".join(modes) if len(modes) <= _MODES_NAMED else f"{len(modes)} modes"
        say(f"{label}: {task} [{where}]: {what}", "dim" if harmless else "red")
        if group[0].detail and not harmless:
            say(f"  {group[0].detail[:_LONGEST_DETAIL]}")
