"""Asking for one line of text, at the bottom of the screen."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import ModalScreen
from textual.widgets import Input

from agentsynth.review.frame import Bar
from agentsynth.review.style import BLUE, MUTED, line, wrap
from agentsynth.text.printable import printable


class Prompt(ModalScreen[str | None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "dismiss")]

    def __init__(self, label: str, advice: str, value: str = "") -> None:
        super().__init__()
        self._label = line((label, f"bold {BLUE}"), (f"  {advice}", MUTED))
        self._value = printable(value)

    def compose(self) -> ComposeResult:
        yield Bar(lambda width: wrap(self._label, width))
        field = Input(self._value, compact=True, select_on_focus=False)
        field.cursor_blink = False
        yield field

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self.dismiss(event.value.strip())
