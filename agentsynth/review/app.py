"""The terminal app: its screens' common keys, following the run, and slow errands."""

import gc
import importlib
import threading
from typing import ClassVar

from textual.app import App
from textual.binding import Binding, BindingType
from textual.screen import Screen

from agentsynth.errors import AgentsynthError
from agentsynth.review.desk import Desk
from agentsynth.review.driver import BriskDriver
from agentsynth.review.frame import Errand, Frame
from agentsynth.review.help import Help
from agentsynth.review.overview import Overview
from agentsynth.review.style import BACKGROUND, FAINT, GREEN, RED, SELECTED
from agentsynth.store import Run

FOLLOW_EVERY = 2.0  # seconds


def _warm_up() -> None:
    """Load what the next screens need while the first is being read."""
    for module in ("agentsynth.review.browser", "agentsynth.verify.state"):
        importlib.import_module(module)
    gc.freeze()  # a collection that walks every module would hold up a key


class ReviewApp(App[None]):
    ENABLE_COMMAND_PALETTE = False
    HORIZONTAL_BREAKPOINTS = [(0, "narrow"), (110, "wide")]  # noqa: RUF012 (Textual's own type)
    BINDINGS: ClassVar[list[BindingType]] = [Binding("q", "quit"), Binding("question_mark", "help")]
    CSS = f"""
    Frame {{ background: {BACKGROUND}; }}
    Bar {{ height: 1; }}
    Blocks {{ width: 1fr; height: 1fr; }}
    .wide #findings {{ width: 36%; border-left: solid {FAINT}; }}
    .narrow #findings, .narrow.findings #turns {{ display: none; }}
    .narrow.findings #findings {{ display: block; }}
    Prompt {{ align-vertical: bottom; background: transparent; }}
    Prompt Input, Prompt Input:focus {{ background: {SELECTED}; padding: 0 1; }}
    """

    def __init__(self, desk: Desk) -> None:
        super().__init__(driver_class=BriskDriver)
        self.desk = desk
        self._one_errand = threading.Lock()  # two pins at once would each save the file they read

    def get_default_screen(self) -> Screen[None]:
        return Overview(self.desk)

    def on_ready(self) -> None:
        self.set_interval(FOLLOW_EVERY, self.follow)
        self.run_worker(_warm_up, thread=True)

    def follow(self) -> None:
        try:
            changed = self.desk.refresh()
        except AgentsynthError as error:
            self._tell(str(error), RED)
            return
        for screen in self.screen_stack if changed else ():
            if isinstance(screen, Frame):
                screen.catch_up()

    def action_help(self) -> None:
        if not isinstance(self.screen, Help):
            self.push_screen(Help(self.desk))

    def on_errand(self, errand: Errand) -> None:
        def do() -> None:
            try:
                with self._one_errand, Run.open(self.desk.run.folder) as run:
                    outcome = errand.job(run), GREEN
            except (AgentsynthError, OSError) as error:
                outcome = str(error), RED
            if self.is_running:
                self.call_from_thread(self._tell, *outcome)

        self.run_worker(do, thread=True)

    def _tell(self, message: str, colour: str) -> None:
        frames = [screen for screen in self.screen_stack if isinstance(screen, Frame)]
        frames[-1].say(message, colour)
