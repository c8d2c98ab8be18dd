"""A scrolling column of blocks with a cursor. Only the blocks in view are ever drawn."""

from collections.abc import Callable
from typing import ClassVar

from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from agentsynth.review.style import BACKGROUND, BLUE, PLAIN, SELECTED

Draw = Callable[[int, int], list[Text]]  # a block's lines, from its index and the width
_GUTTER = 2
_CACHED_BLOCKS = 500
_USUAL, _UNDER_CURSOR = (Style(color=PLAIN, bgcolor=each) for each in (BACKGROUND, SELECTED))


class Blocks(Widget, can_focus=True):
    """The view is anchored to a block, not to a line, so the total height is never needed."""

    ALLOW_SELECT = False
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down,j", "step(1)"),
        Binding("up,k", "step(-1)"),
        Binding("pagedown,space", "page(1)"),
        Binding("pageup", "page(-1)"),
        Binding("home,g", "end(-1)"),
        Binding("end,G", "end(1)"),
        Binding("enter", "choose"),
    ]

    class Chosen(Message):
        def __init__(self, blocks: "Blocks") -> None:
            super().__init__()
            self.blocks = blocks

    class Moved(Message):
        pass

    def __init__(
        self,
        draw: Draw,
        *,
        selectable: Callable[[int], bool] = lambda _: True,
        show_cursor: bool = True,
        id: str | None = None,
    ) -> None:
        super().__init__(id=id)
        self._draw = draw
        self._selectable = selectable
        self._show_cursor = show_cursor
        self._drawn: dict[int, list[Strip]] = {}
        self._top = (0, 0)  # the first block in view, and how many of its lines are above it
        self._view: list[tuple[int, Strip]] | None = None
        self._must_reveal = False
        self.count = 0
        self.cursor = 0

    def show(self, count: int, cursor: int | None = None) -> None:
        """Draw anew, as the blocks have changed."""
        self.count = count
        self._drawn.clear()
        if self._top[0] >= count:
            self._top = (0, 0)
        self.move_to(self.cursor if cursor is None else cursor)

    def move_to(self, index: int, direction: int = 1) -> None:
        index = max(0, min(index, self.count - 1))
        onward, back = range(index, self.count), range(min(index, self.count - 1), -1, -1)
        for candidates in (onward, back)[::direction]:
            if (found := next(filter(self._selectable, candidates), None)) is not None:
                index = found
                break
        self.cursor, self._must_reveal = index, True
        self._repaint()
        self.post_message(self.Moved())

    def jump_to(self, index: int) -> None:
        """Show a block with the one before it at the top, and so with what follows."""
        self._top = (max(min(index, self.count - 1) - 1, 0), 0)
        self.move_to(index)

    def action_step(self, direction: int) -> None:
        """A block that is taller than the screen scrolls by, before the cursor leaves it."""
        if not self.count:
            return
        self._visible()
        block, above = self._top
        hidden = len(self._block(block)) - above - self.size.height if direction > 0 else above
        if block == self.cursor and hidden > 0:
            self._top = (block, above + direction * min(hidden, self.size.height // 2 + 1))
            self._repaint()
        else:
            self.move_to(self.cursor + direction, direction)

    def action_page(self, direction: int) -> None:
        in_view = len({index for index, _ in self._visible()})
        if in_view > 2:
            self.move_to(self.cursor + direction * (in_view - 1), direction)
        else:
            self.action_step(direction)

    def action_end(self, direction: int) -> None:
        self.move_to(direction * self.count, direction)
        if direction > 0 and self.count:
            below = len(self._block(self.cursor)) - self.size.height
            self._top = (self.cursor, below) if below > 0 else self._top

    def action_choose(self) -> None:
        if self.count:
            self.post_message(self.Chosen(self))

    def on_click(self, event: events.Click) -> None:
        view, offset = self._visible(), event.get_content_offset(self)
        if offset and offset.y < len(view) and self._selectable(index := view[offset.y][0]):
            self.move_to(index)
            if event.chain > 1:
                self.action_choose()

    def on_mouse_scroll_down(self) -> None:
        self.action_step(1)

    def on_mouse_scroll_up(self) -> None:
        self.action_step(-1)

    def on_resize(self) -> None:
        self._top = (self._top[0], 0)
        self.show(self.count)

    def render_line(self, y: int) -> Strip:
        view, width = self._visible(), self.size.width
        if y >= len(view):
            return Strip.blank(width, _USUAL)
        index, strip = view[y]
        chosen = index == self.cursor and self._show_cursor and self.has_focus
        style = _UNDER_CURSOR if chosen else _USUAL
        gutter = Segment("▌ " if chosen else "  ", Style(color=BLUE))
        return Strip([gutter, *strip]).apply_style(style).adjust_cell_length(width, style)

    def _repaint(self) -> None:
        self._view = None
        self.refresh()

    def _block(self, index: int) -> list[Strip]:
        if index not in self._drawn:
            if len(self._drawn) > _CACHED_BLOCKS:
                self._drawn.clear()
            lines = self._draw(index, max(self.size.width - _GUTTER - 1, 10))
            self._drawn[index] = [strip_of(each, self) for each in lines]
        return self._drawn[index]

    def _visible(self) -> list[tuple[int, Strip]]:
        if self._view is None:
            if self._must_reveal and self.count and self.size.height:
                self._top, self._must_reveal = self._top_showing_cursor(), False
                self._top = min(self._top, self._lowest_top())
            first, above = self._top
            view: list[tuple[int, Strip]] = []
            for index in range(first, self.count):
                view += ((index, strip) for strip in self._block(index))
                if len(view) >= above + self.size.height:
                    break
            self._view = view[above : above + self.size.height]
        return self._view

    def _top_showing_cursor(self) -> tuple[int, int]:
        """Scroll as little as possible, and keep the headings just above the cursor in view."""
        if len(self._block(self.cursor)) > self.size.height:
            return self._top if self._top[0] == self.cursor else (self.cursor, 0)
        heading = self.cursor
        while heading and not self._selectable(heading - 1):
            heading -= 1
        return max(min(self._top, (heading, 0)), self._top_ending_with(self.cursor))

    def _lowest_top(self) -> tuple[int, int]:
        """Leave no empty space below. The end is only looked at once it may be in view."""
        near_end = self.count - self._top[0] <= self.size.height
        return self._top_ending_with(self.count - 1) if near_end else self._top

    def _top_ending_with(self, index: int) -> tuple[int, int]:
        room = self.size.height - len(self._block(index))
        while index and room > 0:
            index -= 1
            room -= len(self._block(index))
        return index, max(-room, 0)


def strip_of(line: Text, widget: Widget) -> Strip:
    return Strip(Text.assemble(line, end="").render(widget.app.console))
