"""What every screen has: a title above, and below it the keys, a message or a prompt."""

from collections.abc import Callable, Iterator
from typing import ClassVar

from rich.style import Style
from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.message import Message
from textual.screen import Screen
from textual.strip import Strip
from textual.widget import Widget

from agentsynth.review.blocks import strip_of
from agentsynth.review.desk import Desk
from agentsynth.review.style import BLUE, MUTED, PLAIN, SURFACE, fit, line, wrap
from agentsynth.store import Run


class Errand(Message):
    """Slow work for the app to do off the screen's thread. It returns what to tell the user."""

    def __init__(self, job: Callable[[Run], str]) -> None:
        super().__init__()
        self.job = job


class Bar(Widget):
    """Lines that are drawn for whatever width there is."""

    ALLOW_SELECT = False

    def __init__(self, draw: Callable[[int], list[Text]]) -> None:
        super().__init__()
        self._draw = draw
        self._lines: list[Text] = []

    def redraw(self) -> None:
        self._lines = self._draw(self.app.size.width - 2)
        self.styles.height = max(len(self._lines), 1)
        self.refresh()

    def on_resize(self) -> None:
        self.redraw()

    def render_line(self, y: int) -> Strip:
        style = Style(color=PLAIN, bgcolor=SURFACE)
        strip = strip_of(Text.assemble(" ", *self._lines[y : y + 1]), self)
        return strip.apply_style(style).adjust_cell_length(self.size.width, style)


class Frame(Screen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "back")]
    HINTS: ClassVar[dict[str, str]] = {}  # the most useful first, as the last may not fit

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self.desk = desk
        self._message: Text | None = None
        self._title_bar, self._key_bar = Bar(self._draw_title), Bar(self._draw_keys)

    def body(self) -> Iterator[Widget]:
        raise NotImplementedError

    def heading(self) -> tuple[Text, Text]:
        """The left and the right of the title."""
        raise NotImplementedError

    def catch_up(self) -> None:
        """The run or the decisions have changed."""

    def compose(self) -> ComposeResult:
        yield self._title_bar
        yield from self.body()
        yield self._key_bar

    def say(self, message: str, colour: str = PLAIN) -> None:
        """In place of the keys, until the next one is pressed."""
        self._message = line((message, colour))
        self._key_bar.redraw()

    def redraw_title(self) -> None:
        self._title_bar.redraw()

    def on_blocks_moved(self) -> None:
        self.redraw_title()

    def on_key(self, _: events.Key) -> None:
        if self._message is not None:
            self._message = None
            self._key_bar.redraw()

    def action_back(self) -> None:
        if len(self.app.screen_stack) > 1:
            self.app.pop_screen()

    def _draw_title(self, width: int) -> list[Text]:
        left, right = self.heading()
        return [Text.assemble(fit(left, width - right.cell_len - 1), " ", right)]

    def _draw_keys(self, width: int) -> list[Text]:
        if self._message is not None:
            return wrap(self._message, width)[:4]
        keys, last = Text(), _hint("?", "help")
        for key, does in self.HINTS.items():
            if keys.cell_len + (hint := _hint(key, f"{does}  ")).cell_len + last.cell_len <= width:
                keys += hint
        return [fit(keys, width - last.cell_len) + last]


def _hint(key: str, does: str) -> Text:
    return line((key, f"bold {BLUE}"), (f" {does}", MUTED))
