"""A text of any length, in full."""

from collections.abc import Iterator
from typing import ClassVar

from rich.text import Text
from textual.widget import Widget

from agentsynth.review.blocks import Blocks
from agentsynth.review.desk import Desk
from agentsynth.review.frame import Frame
from agentsynth.review.style import BLUE, MUTED, line, text, wrap

_PIECE = 4000  # characters that are laid out at a time


class Pager(Frame):
    HINTS: ClassVar[dict[str, str]] = {"↑↓": "scroll", "g G": "start/end", "esc": "back"}

    def __init__(self, desk: Desk, title: str, content: str) -> None:
        super().__init__(desk)
        self._label = title
        self._pieces = list(_pieces(content))
        self._text = Blocks(self._draw, show_cursor=False)

    def body(self) -> Iterator[Widget]:
        yield self._text

    def heading(self) -> tuple[Text, Text]:
        place = f"part {self._text.cursor + 1:,} of {len(self._pieces):,}"
        return line((self._label, f"bold {BLUE}")), line((place * (len(self._pieces) > 1), MUTED))

    def on_mount(self) -> None:
        self._text.show(len(self._pieces))

    def _draw(self, index: int, width: int) -> list[Text]:
        return wrap(text(self._pieces[index].removesuffix("\n")), width)


def _pieces(content: str) -> Iterator[str]:
    """Cut after a line, or else after a word, wherever there is one."""
    start = 0
    while start < len(content):
        piece = content[start : start + _PIECE]
        if start + _PIECE < len(content):
            piece = piece[: piece.rfind("\n") + 1 or piece.rfind(" ") + 1 or None]
        yield piece
        start += len(piece)
