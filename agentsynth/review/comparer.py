"""Two conversations side by side, lined up at the turn that matters."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType
from textual.widget import Widget

from agentsynth.records import Turn
from agentsynth.review.blocks import Blocks
from agentsynth.review.desk import Desk
from agentsynth.review.dossier import Pairing, Side, wording
from agentsynth.review.frame import Bar, Frame
from agentsynth.review.pager import Pager
from agentsynth.review.style import BLUE, FAINT, GREEN, MUTED, RED, YELLOW, fit, indent, line
from agentsynth.review.turns import draw_body, draw_heading, full_text


class Comparer(Frame):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("c", "next_pairing")]
    HINTS: ClassVar[dict[str, str]] = {"↑↓": "move", "c": "next comparison", "esc": "back"}

    def __init__(self, desk: Desk, pairings: list[Pairing]) -> None:
        super().__init__(desk)
        self._pairings = pairings
        self._shown = 0
        self._names = Bar(self._draw_names)
        self._rows = Blocks(self._draw_row)

    def body(self) -> Iterator[Widget]:
        yield from (self._names, self._rows)

    def heading(self) -> tuple[Text, Text]:
        return (
            line(("Compare ", f"bold {BLUE}"), self._pairings[self._shown].title),
            line((f"{self._shown + 1} of {len(self._pairings)}", MUTED)),
        )

    def on_mount(self) -> None:
        self._show()

    def action_next_pairing(self) -> None:
        self._shown = (self._shown + 1) % len(self._pairings)
        self._show()

    def on_blocks_chosen(self) -> None:
        turns = zip(self._sides, self._turns(self._rows.cursor), strict=True)
        texts = (f"── {side.title} ──\n{full_text(turn)}" for side, (_, turn) in turns if turn)
        self.app.push_screen(Pager(self.desk, "Both turns", "\n\n".join(texts)))

    @property
    def _sides(self) -> tuple[Side, Side]:
        return self._pairings[self._shown].left, self._pairings[self._shown].right

    @property
    def _focus(self) -> int:
        return max(side.focus for side in self._sides)

    def _show(self) -> None:
        after = max(len(side.turns) - side.focus for side in self._sides)
        self._rows.show(self._focus + after)
        self._rows.jump_to(self._focus)
        self._names.redraw()

    def _turns(self, row: int) -> list[tuple[int, Turn | None]]:
        places = ((side.turns, row - self._focus + side.focus) for side in self._sides)
        return [(at, turns[at] if 0 <= at < len(turns) else None) for turns, at in places]

    def _draw_names(self, width: int) -> list[Text]:
        left, right = self._sides
        titles = line((left.title, f"bold {RED}")), line((right.title, f"bold {GREEN}"))
        return [line(" ") + _abreast(*titles, line(("│", FAINT)), width - 1)]

    def _draw_row(self, row: int, width: int) -> list[Text]:
        (_, left), (_, right) = turns = self._turns(row)
        differ = bool(left and right and wording(left) != wording(right))
        columns = [
            [draw_heading(at, turn), *indent(list(draw_body(turn, _half(width) - 2)), line("  "))]
            if turn
            else []
            for at, turn in turns
        ]
        rule = line(("≠", f"bold {YELLOW}") if differ else ("│", FAINT))
        return [_abreast(a, b, rule, width) for a, b in zip_longest(*columns, fillvalue=line())]


def _half(width: int) -> int:
    return (width - 3) // 2


def _abreast(left: Text, right: Text, rule: Text, width: int) -> Text:
    return Text(" ").join([fit(left, _half(width)), rule, fit(right, _half(width))])
