"""The list of trajectories, with its filter and order."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import ClassVar

from rich.text import Text
from textual.app import App
from textual.binding import Binding, BindingType
from textual.message import Message
from textual.widget import Widget

from agentsynth.errors import AgentsynthError, BadInput
from agentsynth.review.blocks import Blocks
from agentsynth.review.deciding import Deciding, Target, whole
from agentsynth.review.desk import Desk
from agentsynth.review.frame import Bar
from agentsynth.review.listing import ORDERS, Row, find, read_row
from agentsynth.review.prompt import Prompt
from agentsynth.review.reader import Reader
from agentsynth.review.rows import draw_header, draw_row
from agentsynth.review.search import KEYS, Filter, Search
from agentsynth.review.style import BLUE, CYAN, MUTED, RED, line
from agentsynth.store import Run

_STEPS_BETWEEN_CHECKS = 100_000  # of SQLite's machine, before asking if a search is still wanted


@dataclass
class Found(Message):
    search: int
    rows: list[int]
    finished: bool = True
    problem: str = ""


class Browser(Deciding):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("slash", "filter"),
        Binding("s", "sort"),
        Binding("f", "toggle_term('outcome:failed')"),
        Binding("w", "toggle_term('is:unreviewed')"),
    ]
    HINTS: ClassVar[dict[str, str]] = {
        "enter": "open",
        "/": "filter",
        "s": "sort",
        "a": "accept",
        "r": "reject",
        "u": "undo",
        "t": "tag",
        "n": "note",
        "f": "failed",
        "w": "unreviewed",
        "p": "pin",
        "v": "variants",
    }

    def __init__(self, desk: Desk, query: str) -> None:
        super().__init__(desk)
        self._query, self._filter, self._order = query, Filter(), next(iter(ORDERS))
        self.found: list[int] = []
        self.searching = self._outdated = False
        self._gating = desk.gating  # the one that the filter speaks of
        self._typed = query  # kept even if it is refused, to be mended
        self._search = 0  # counts searches, so that the results of an outdated one are ignored
        self._simulated = desk.run.setting("model") is not None
        self._list = Blocks(self._draw_row)

    def body(self) -> Iterator[Widget]:
        yield Bar(lambda width: [line(" ") + draw_header(width - 1, self._simulated)])
        yield self._list

    def heading(self) -> tuple[Text, Text]:
        place = f"{self._list.cursor + 1:,} of {len(self.found):,}" if self.found else "no match"
        if self.searching:
            place = f"{len(self.found):,} so far…"
        return (
            line(("Trajectories ", f"bold {BLUE}"), (self._query, CYAN)),
            line((f"{self._order} · ", MUTED), place),
        )

    def on_mount(self) -> None:
        self._apply(self._query)

    def on_unmount(self) -> None:
        self._search += 1

    def on_screen_resume(self) -> None:
        self._list.show(len(self.found))

    def catch_up(self) -> None:
        """Only a new gating changes the filter, so that a row stays when it is decided."""
        if self.desk.gating != self._gating:
            self._compile(self._query)
        self._outdated = self.searching
        if not self.searching:
            self._start(keep_place=True)

    def target(self) -> Target | None:
        row = self._row(self._list.cursor) if self.found else None
        return whole(row.id, row.outcome) if row else None

    def decided(self, *, advance: bool) -> None:
        self._list.show(len(self.found), self._list.cursor + advance)

    def ask_for_filter(self, app: App[None]) -> None:
        advice = f"words, or {' '.join(f'{key}:' for key in KEYS)}"
        app.push_screen(Prompt("filter", advice, f"{self._typed} ".lstrip()), self._apply)

    def action_filter(self) -> None:
        self.ask_for_filter(self.app)

    def action_sort(self) -> None:
        orders = list(ORDERS)
        self._order = orders[(orders.index(self._order) + 1) % len(orders)]
        self._start()

    def action_toggle_term(self, term: str) -> None:
        padded = f" {self._query} "
        toggled = padded.replace(f" {term} ", " ") if f" {term} " in padded else padded + term
        self._apply(toggled.strip())

    def on_blocks_chosen(self) -> None:
        if target := self.target():
            answering = bool({"is:queued", "is:disputed"} & set(self._query.split()))
            self.app.push_screen(
                Reader(self.desk, target.trajectory, self._neighbour, answering=answering)
            )

    def _neighbour(self, step: int) -> str | None:
        if not 0 <= self._list.cursor + step < len(self.found):
            return None
        self._list.move_to(self._list.cursor + step)
        target = self.target()
        return target.trajectory if target else None

    def _apply(self, query: str | None) -> None:
        if query is None:
            return
        self._typed = query
        try:
            self._compile(query)
        except BadInput as error:
            self.say(str(error), RED)
            return
        self._start()

    def _compile(self, query: str) -> None:
        self._filter = Search(self.desk).compile(query)
        self._query, self._gating = query, self.desk.gating

    def _start(self, *, keep_place: bool = False) -> None:
        self._search += 1
        self.searching = True
        if not keep_place:  # or a key could decide about a row of the last filter
            self.found = []
            self._list.show(0, 0)
        self.run_worker(partial(self._look, self._search, keep_place), thread=True)

    def _look(self, search: int, keep_place: bool) -> None:
        found: list[int] = []
        try:
            with Run.open(self.desk.run.folder) as run:
                run.db.set_progress_handler(lambda: search != self._search, _STEPS_BETWEEN_CHECKS)
                for more in find(run, self._filter, self._order):
                    found = found + more
                    if search != self._search:
                        return
                    if more and not keep_place:
                        self.post_message(Found(search, found, finished=False))
        except AgentsynthError as error:
            self.post_message(Found(search, [], problem=str(error)))
        else:
            self.post_message(Found(search, found))

    def on_found(self, event: Found) -> None:
        if event.search != self._search:
            return
        if event.problem:
            self.say(event.problem, RED)
        cursor = self._list.cursor
        with suppress(ValueError, IndexError):  # rows that arrive must not move another under it
            cursor = event.rows.index(self.found[cursor])
        self.found, self.searching = event.rows, not event.finished
        self._list.show(len(self.found), cursor)
        if event.finished and self._outdated:
            self.catch_up()

    def _row(self, index: int) -> Row | None:
        gating = self.desk.gating
        return read_row(self.desk.run, self.found[index], gating.id if gating else None)

    def _draw_row(self, index: int, width: int) -> list[Text]:
        row = self._row(index)
        if row is None:
            return [line(("replaced by a newer import", MUTED))]
        return [draw_row(row, self.desk.ledger.marks(row.id), width, self._simulated)]
