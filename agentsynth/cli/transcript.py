"""One trajectory, for the terminal."""

import json
from collections.abc import Iterator

from rich.table import Column, Table
from rich.text import Text

from agentsynth.cli.display import console, printable
from agentsynth.records import Drop, Trajectory, Turn
from agentsynth.verify.state import describe

_LONGEST = 1500
_COLOURS = {"passed": "green", "failed": "red", "errored": "yellow", "unverified": "blue"}


def print_transcript(trajectory: Trajectory, drops: list[Drop]) -> None:
    screen = console()
    about = [trajectory.id, "/".join(filter(None, [trajectory.scenario, trajectory.template]))]
    title = "  ".join(filter(None, [*about, *trajectory.modes, trajectory.outcome]))
    screen.rule(Text(printable(title), f"bold {_COLOURS[trajectory.outcome]}"), align="left")
    dropped = {int(drop.id.rpartition(":")[2]): drop for drop in drops}
    grid = Table.grid(
        Column(style="dim"), Column(style="bold"), Column(overflow="fold"), padding=(0, 1)
    )
    for index, turn in enumerate(trajectory.turns):
        lines = list(_lines(turn))
        if drop := dropped.get(index):
            lines.append(
                _text(f"not a sample: {drop.stage}, {drop.reason}: {drop.evidence}", "yellow")
            )
        grid.add_row(str(index), turn.role, Text("\n").join(lines))
    screen.print(grid)
    for check in trajectory.checks:
        if not check.passed:
            where = "" if check.turn is None else f" at turn {check.turn}"
            screen.print(_text(f"failed {check.name}{where}: {check.detail}", "red"))
    if trajectory.outcome == "errored":
        screen.print(_text(f"{trajectory.stop_reason}: {trajectory.error}", "yellow"))
    screen.print()


def _lines(turn: Turn) -> Iterator[Text]:
    if turn.reasoning:
        yield _text(turn.reasoning, "dim italic")
    if turn.content:
        yield _text(turn.content.rstrip(), "dim" if turn.role == "tool" else "")
    for call in turn.calls:
        yield _text(f"{call.name} {json.dumps(call.arguments, ensure_ascii=False)}", "cyan")
    if turn.fault:
        yield _text(f"injected by {turn.fault}", "magenta")
    if turn.changes:
        yield _text("\n".join(f"~ {describe(change)}" for change in turn.changes), "green")


def _text(text: str, style: str) -> Text:
    more = f"… ({len(text) - _LONGEST} more characters)" if len(text) > _LONGEST else ""
    return Text(printable(text[:_LONGEST] + more), style)
