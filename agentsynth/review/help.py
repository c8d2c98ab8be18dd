"""The keys and the filters."""

from collections.abc import Iterator
from typing import ClassVar

from rich.text import Text
from textual.widget import Widget

from agentsynth.review.blocks import Blocks
from agentsynth.review.frame import Frame
from agentsynth.review.search import OUTCOMES, STATES
from agentsynth.review.style import BLUE, CYAN, fit, line, wrap

_KEY_WIDTH = 18
_SECTIONS = {
    "Everywhere": {
        "↑ ↓  j k  g G": "move; go to the start, the end",
        "enter  esc  q": "open; go back; quit",
    },
    "Deciding about the trajectory or turn under the cursor": {
        "a  r": "accept; reject, so that it is never exported",
        "t  n  u": "tag; annotate; undo the last decision",
        "p  v": "pin its task to the regression suite; spawn variants",
    },
    "In the list": {
        "/  s": "filter or search; change the order",
        "f  w": "only failures; only what waits for a review",
    },
    "In a trajectory": {
        "A  R": "accept or reject all of it, and go to the next",
        "[  ]": "the previous, the next in the list",
        "d  c": "the deciding turn; compare side by side",
        "tab  enter": "checks, state diff and samples; the turn in full",
    },
    "Filters: all must hold; a,b is either; -term is not": {
        'word  "a phrase"': "anywhere in the conversation, or an id",
        "outcome:": " ".join(OUTCOMES),
        "is:": " ".join(STATES),
        "stage: reason:": "of a turn that the gate dropped",
        "check: group:": "the first failed check; a mined group",
        "others": "scenario: task: mode: language: for: tag:",
    },
}


class Help(Frame):
    HINTS: ClassVar[dict[str, str]] = {"↑↓": "scroll", "esc": "back"}

    def body(self) -> Iterator[Widget]:
        yield Blocks(lambda _, width: list(_draw(width)), show_cursor=False)

    def heading(self) -> tuple[Text, Text]:
        return line(("Keys and filters", f"bold {BLUE}")), line()

    def on_mount(self) -> None:
        self.query_one(Blocks).show(1)


def _draw(width: int) -> Iterator[Text]:
    for title, keys in _SECTIONS.items():
        yield line((title, f"bold {BLUE}"))
        for key, does in keys.items():
            for number, part in enumerate(wrap(line(does), width - _KEY_WIDTH)):
                yield fit(line(("" if number else f" {key}", CYAN)), _KEY_WIDTH) + part
