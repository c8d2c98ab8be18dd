"""The terminal: a console that treats all text as text, and the progress bar."""

from collections.abc import Iterator
from contextlib import contextmanager

from rich import box
from rich import progress as bars
from rich.console import Console
from rich.table import Column, Table

from agentsynth.progress import Progress
from agentsynth.text.printable import printable

__all__ = ["console", "printable", "progress_bar", "say", "table"]


def console(*, stderr: bool = False) -> Console:
    return Console(markup=False, emoji=False, highlight=False, stderr=stderr)


def say(text: str = "", style: str = "") -> None:
    """A line that is not wrapped, so that a path or a command in it can be copied."""
    console().print(printable(text), style=style, soft_wrap=True)


def table(first: str, *figures: str, text: str = "") -> Table:
    """A name, right-aligned figures, and perhaps a last column of text."""
    columns = [Column(first), *(Column(name, justify="right") for name in figures)]
    return Table(
        *columns, *filter(None, [text]), box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False
    )


class _Bar(Progress):
    def __init__(self, bar: bars.Progress) -> None:
        self._bar = bar
        self._phase = bar.add_task("Starting", total=None, status="")

    def start(self, label: str, total: int | None = None) -> None:
        self._bar.remove_task(self._phase)
        self._phase = self._bar.add_task(printable(label), total=total, status="")
        if not self._bar.console.is_terminal:
            self.note(label)

    def advance(self, count: int = 1, status: str = "") -> None:
        self._bar.update(self._phase, advance=count, status=status)

    def note(self, text: str) -> None:
        self._bar.console.print(printable(text), soft_wrap=True)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    screen = console(stderr=True)
    with bars.Progress(
        bars.SpinnerColumn(),
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(bar_width=20),
        bars.MofNCompleteColumn(),
        bars.TimeRemainingColumn(compact=True),
        bars.TextColumn("{task.fields[status]}", markup=False),
        console=screen,
        transient=True,
        refresh_per_second=4,
        disable=not screen.is_terminal,
    ) as bar:
        yield _Bar(bar)
