"""The first screen: the run in figures, each of which opens the trajectories behind it."""

from collections.abc import Iterator
from functools import partial
from typing import ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.events import Callback
from textual.widget import Widget

from agentsynth.errors import AgentsynthError
from agentsynth.review.blocks import Blocks
from agentsynth.review.desk import Desk
from agentsynth.review.entries import Entry, read_entries
from agentsynth.review.frame import Frame
from agentsynth.review.style import BLUE, MUTED, RED, line
from agentsynth.store import Run


class Overview(Frame):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left,h", "side(0)"),
        Binding("right,l", "side(1)"),
        Binding("slash", "search"),
    ]
    HINTS: ClassVar[dict[str, str]] = {
        "enter": "open",
        "↑↓←→": "move",
        "/": "search",
        "q": "quit",
    }

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._entries = read_entries(desk.run, desk)
        self._columns = [
            Blocks(partial(self._draw, side), selectable=partial(self._opens, side))
            for side in (0, 1)
        ]
        self._has_been_away = False

    def body(self) -> Iterator[Widget]:
        yield Horizontal(*self._columns)

    def heading(self) -> tuple[Text, Text]:
        run = self.desk.run
        model = run.setting("model")
        about = f"agent {model} · sandbox {run.setting('sandbox')}" if model else "imported logs"
        name = run.folder.resolve().name
        return line(("agentsynth ", f"bold {BLUE}"), (name, "bold")), line((about, MUTED))

    def on_mount(self) -> None:
        self._show(self._entries)

    def on_screen_resume(self) -> None:
        if self._has_been_away:
            self.catch_up()

    def on_screen_suspend(self) -> None:
        self._has_been_away = True

    def catch_up(self) -> None:
        def read() -> None:
            try:
                with Run.open(self.desk.run.folder) as run:
                    self.post_message(Callback(partial(self._show, read_entries(run, self.desk))))
            except AgentsynthError as error:
                self.post_message(Callback(partial(self.say, str(error), RED)))

        if self.is_active:  # otherwise it catches up when it is back in view
            self.run_worker(read, thread=True)

    def action_side(self, side: int) -> None:
        self._columns[side].focus()

    def action_search(self) -> None:
        self._open("", ask=True)

    def on_blocks_chosen(self, event: Blocks.Chosen) -> None:
        entry = self._entries[self._columns.index(event.blocks)][event.blocks.cursor]
        if entry.query is not None:
            self._open(entry.query)

    def _open(self, query: str, *, ask: bool = False) -> None:
        from agentsynth.review.browser import Browser  # its imports would delay the first screen

        self.app.push_screen(browser := Browser(self.desk, query))
        if ask:
            browser.ask_for_filter(self.app)

    def _show(self, entries: tuple[list[Entry], list[Entry]]) -> None:
        self._entries = entries
        for column, own in zip(self._columns, entries, strict=True):
            column.show(len(own))

    def _draw(self, side: int, index: int, width: int) -> list[Text]:
        return self._entries[side][index].draw(width)

    def _opens(self, side: int, index: int) -> bool:
        return self._entries[side][index].query is not None
