"""`agentsynth mine`."""

import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from agentsynth.cli import options
from agentsynth.cli.options import COUNT, PATH

if TYPE_CHECKING:
    from agentsynth.store.groups import Group, Mining

_EXAMPLES = 2


@click.command(
    "mine",
    short_help="Find why a run's bad cases fail, and aim new cases at them.",
    epilog=options.MODELS,
)
@click.argument("run", type=PATH)
@click.option(
    "--scenarios",
    metavar="DIR",
    type=PATH,
    help="Where the run's scenarios are now. For logs, those to map them onto.",
)
@click.option(
    "--model", metavar="M", help="Confirms causes by playing again. For logs, sorts the failures."
)
@options.base_url
@options.agent
@options.system
@click.option(
    "--variants",
    metavar="N",
    type=COUNT,
    help="New cases for each cause, on average.  [default: 24]",
)
@click.option(
    "--episodes", metavar="N", type=COUNT, help="The most to play in confirming.  [default: 600]"
)
@options.seed
@options.sandbox
@click.option(
    "--out", metavar="DIR", type=PATH, required=True, help="The scenario folder to write."
)
def command(run: Path, model: str | None, base_url: str | None, out: Path, **choices: Any) -> None:
    """Group the failures of RUN, find what causes each group, and write variants of it to DIR.

    RUN comes from `simulate`, or from `gate` for production logs. A folder that was mined into
    before is added to.
    """
    from agentsynth.cli.display import progress_bar
    from agentsynth.mine import mine
    from agentsynth.mine.selection import last_gate_settings
    from agentsynth.store import Run

    options.refuse_unused(base_url, model)
    player = options.agent_model("--model", model, base_url)
    with progress_bar() as progress:
        mining = mine(run, out=out, model=player, progress=progress, **options.given(choices))
    with Run.open(run) as opened:
        against = options.as_against(last_gate_settings(opened).against)
    _print(mining, out, _agent_options(choices["agent"], model, base_url) + against)


def _agent_options(agent: str | None, model: str | None, base_url: str | None) -> list[str]:
    """What the agent needs to play again. A model given as JSON may hold a key, so is not shown."""
    from agentsynth.gate.leaks import redact

    name = "MODEL" if model and model.startswith("{") else model
    given = {"--agent": agent, "--model": name, "--base-url": base_url} if agent else {}
    return [word for flag, value in given.items() if value for word in (flag, redact(value))]


def _print(mining: "Mining", out: Path, to_simulate: list[str]) -> None:
    from agentsynth.cli.display import say

    for group in mining.groups:
        say(f"{len(group.members):,} × {group.title}", "bold")
        for label, text in _facts(group):
            say(f"  {label:<10} {' '.join(text.split())}", "" if label else "dim")
        say()
    for note in mining.notes:
        say(note)
    for stage in mining.not_run:
        say(f"Not run: {stage}", "yellow")
    if not mining.out:
        say(f"{'No cases' if mining.groups else 'No bad cases'}, so {out} was not written.")
        return
    training = sum(group.training_cases for group in mining.groups)
    held_out = sum(group.held_out_cases for group in mining.groups)
    say(f"{training:,} cases for training and {held_out:,} held out in {out}", "bold green")
    folder = shlex.quote(str(out))
    simulate = shlex.join(["agentsynth", "simulate", str(out), *to_simulate])
    say(f"Next:\n  agentsynth check {folder}\n  {simulate}")


def _facts(group: "Group") -> Iterator[tuple[str, str]]:
    yield "cause", str(group.cause)
    yield from (("", line) for line in group.cause.evidence)
    for member in group.members[:_EXAMPLES]:
        turn = "" if member.turn is None else f", turn {member.turn}"
        yield "example", f"{member.trajectory}{turn}: {member.detail}"
    if smallest := group.reproducer:
        said = " / ".join(smallest.requests)
        yield "smallest", f"{said} (failed {smallest.failed} of {smallest.played})"
    if group.uncovered:
        yield "uncovered", group.uncovered
    if group.training_cases + group.held_out_cases:
        yield "cases", f"{group.training_cases} for training, {group.held_out_cases} held out"
