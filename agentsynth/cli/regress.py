"""`agentsynth regress`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from agentsynth.cli import options
from agentsynth.cli.options import COUNT, FILE, PATH
from agentsynth.errors import AgentsynthError, BadInput

if TYPE_CHECKING:
    from agentsynth.regress import Comparison

_COLOURS = {"errored": "yellow", "regressed": "red", "under floor": "red", "held": "green"}


def _floors(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> dict[str, float]:
    floors = {}
    for each in given:
        mode, _equals, rate = each.rpartition("=")
        try:
            floors[mode or "*"] = share = float(rate)
        except ValueError:
            share = -1
        if not 0 <= share <= 1:
            raise click.BadParameter(f"{each!r} is not like 0.9 or timeout_after_commit=0.9.")
    return floors


@click.command(
    "regress", short_help="Compare a model with a committed baseline.", epilog=options.MODELS
)
@click.argument("scenarios", type=PATH)
@click.option(
    "--baseline",
    required=True,
    type=FILE,
    help="The suite and its outcomes. The first --update makes it.",
)
@click.option("--update", is_flag=True, help="Make this run's outcomes the baseline.")
@click.option("--model", metavar="M", help="The agent's model, or `reference`.")
@options.base_url
@options.agent
@options.system
@click.option(
    "--per-mode",
    metavar="N",
    type=COUNT,
    help="With --update, draw until each failure mode has N tasks."
    "  [default: as many as the test needs]",
)
@click.option(
    "--rollouts",
    metavar="K",
    type=click.IntRange(1, 1000),
    help="Episodes for each task.  [default: the baseline's, or 1]",
)
@click.option(
    "--floor",
    "floors",
    metavar="[MODE=]RATE",
    multiple=True,
    callback=_floors,
    help="Fail if a mode, or any mode, passes less than this share. Repeatable.",
)
@click.option("--junit", type=FILE, help="Write JUnit XML.")
@click.option("--markdown", type=FILE, help="Write a Markdown summary.")
@options.sandbox
@options.concurrency
@click.option(
    "--out",
    metavar="RUN",
    type=PATH,
    help="Keep the episodes here. An existing run resumes, so name a new one for new weights.",
)
def command(
    model: str | None,
    base_url: str | None,
    junit: Path | None,
    markdown: Path | None,
    **choices: Any,
) -> None:
    """Play a pinned suite of tasks from SCENARIOS, and compare it with the baseline, task by task.

    Exits 1 if a failure mode got significantly worse or is under its floor, 2 if the scenarios no
    longer match the baseline, and 3 if too many episodes errored.
    """
    from agentsynth.cli.display import progress_bar
    from agentsynth.regress import as_junit, as_markdown, regress

    if not model and (base_url or not choices["agent"]):
        raise BadInput("Name the model to test with --model. An --agent may bring its own.")
    files = [(path, form) for path, form in ((junit, as_junit), (markdown, as_markdown)) if path]
    inputs = filter(None, map(choices.get, ("baseline", "scenarios", "system")))
    for taken in {path.resolve() for path in inputs} & {path.resolve() for path, _ in files}:
        raise BadInput(f"That report would overwrite {taken}. Name another file.")

    def write(result: "Comparison | Exception") -> None:
        for path, form in files:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(form(result), "utf-8")

    # A bad path shows before the work, and a run that is killed leaves no earlier pass behind.
    write(InterruptedError("The run did not finish."))
    try:
        with progress_bar() as progress:
            endpoint = options.agent_model("--model", model, base_url)
            comparison = regress(model=endpoint, progress=progress, **choices)
    except AgentsynthError as error:
        write(error)
        raise
    write(comparison)
    _print(comparison)
    comparison.require_pass()


def _print(comparison: "Comparison") -> None:
    from agentsynth.cli.display import console, printable, say, table
    from agentsynth.cli.transcript import print_transcript
    from agentsynth.regress import wording

    for finding, failure in wording.failures(comparison):
        if failure:
            say(finding, "red")
            print_transcript(failure, [])
    rows = table(*wording.COLUMNS[:-1], text=wording.COLUMNS[-1])
    rows.padding, rows.columns[0].no_wrap = (0, 0), True
    for group in comparison.groups:
        cells = map(printable, wording.row(comparison, group))
        rows.add_row(*cells, style=_COLOURS.get(comparison.verdict(group)))
    console().print(rows, "")
    for remark in wording.remarks(comparison):
        say(remark, "yellow")
    say(wording.headline(comparison), "bold")
