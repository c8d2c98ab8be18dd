"""One trajectory: its turns, and beside them what was checked and what changed."""

import json
from collections.abc import Callable, Iterator
from typing import ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.widget import Widget

from agentsynth.review.blocks import Blocks
from agentsynth.review.comparer import Comparer
from agentsynth.review.deciding import Deciding, Target, whole
from agentsynth.review.desk import Desk
from agentsynth.review.dossier import Dossier
from agentsynth.review.findings import draw_findings, draw_summary, draw_turn
from agentsynth.review.pager import Pager
from agentsynth.review.style import MUTED, OUTCOME_COLOURS, YELLOW, line
from agentsynth.review.turns import full_text
from agentsynth.store.ledger import Kind, Marks


class Reader(Deciding):
    """Block 0 stands for the whole trajectory, and block n + 1 for turn n."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("A", "judge_whole('accept')"),
        Binding("R", "judge_whole('reject')"),
        Binding("right_square_bracket", "neighbour(1)"),
        Binding("left_square_bracket", "neighbour(-1)"),
        Binding("d", "deciding_turn"),
        Binding("c", "compare"),
        Binding("tab", "switch"),
    ]
    HINTS: ClassVar[dict[str, str]] = {
        "a": "accept",
        "r": "reject",
        "u": "undo",
        "c": "compare",
        "tab": "checks",
        "[ ]": "prev/next",
        "d": "deciding turn",
        "t": "tag",
        "n": "note",
        "p": "pin",
        "v": "variants",
    }

    def __init__(
        self, desk: Desk, name: str, neighbour: Callable[[int], str | None], *, answering: bool
    ) -> None:
        super().__init__(desk)
        self._answering = answering
        self._neighbour = neighbour
        self._turns = Blocks(self._draw_block, id="turns")
        self._findings = Blocks(self._draw_findings, show_cursor=False, id="findings")
        self._load(name)

    def body(self) -> Iterator[Widget]:
        yield Horizontal(self._turns, self._findings)

    def heading(self) -> tuple[Text, Text]:
        own = self._dossier.trajectory
        task = f" {own.scenario}/{own.template}" if own.scenario else ""
        outcome = (own.outcome, f"bold {OUTCOME_COLOURS[own.outcome]}")
        turn = self._turns.cursor - 1
        place = f"turn {turn} of 0–{len(own.turns) - 1}" if turn >= 0 else "whole trajectory"
        return line(outcome, (task, "bold"), (f" {own.id}", MUTED)), line((place, MUTED))

    def on_mount(self) -> None:
        self._start()

    def catch_up(self) -> None:
        if self.desk.run.trajectory(name := self._dossier.trajectory.id):
            self._load(name)
            self._show()

    def target(self) -> Target | None:
        own, turn = self._dossier.trajectory, self._turns.cursor - 1
        target = whole(own.id, own.outcome)
        if turn < 0:
            return target
        if own.turns[turn].role == "assistant":
            return target._replace(turn=turn)
        why = "Only an assistant turn can be a sample. A and R decide the whole trajectory."
        return Target(own.id, turn, why)

    def decided(self, *, advance: bool) -> None:
        self._show()

    def action_judge_whole(self, kind: Kind) -> None:
        own = self._dossier.trajectory
        if self.decide(whole(own.id, own.outcome), kind):
            self._show()
            self._go(1)

    def action_neighbour(self, step: int) -> None:
        if not self._go(step):
            self.say(f"This is the {'last' if step > 0 else 'first'} in the list.")

    def action_deciding_turn(self) -> None:
        if (turn := self._dossier.deciding_turn) is None:
            self.say("No single turn is known to have decided it.", YELLOW)
        else:
            self._turns.jump_to(turn + 1)

    def action_compare(self) -> None:
        if pairings := self._dossier.pairings():
            pairings.sort(key=lambda each: each.left.focus != self._turns.cursor - 1)
            self.app.push_screen(Comparer(self.desk, pairings))
        else:
            self.say("It has no sibling with another outcome, no duplicate and no match.", YELLOW)

    def action_switch(self) -> None:
        self.toggle_class("findings")
        self.set_focus(self._findings if self.has_class("findings") else self._turns)

    def on_blocks_chosen(self) -> None:
        own, turn = self._dossier.trajectory, self._turns.cursor - 1
        if turn >= 0:
            pager = Pager(self.desk, f"Turn {turn} of {own.id}", full_text(own.turns[turn]))
        else:
            tools = json.dumps(own.tools, indent=2, ensure_ascii=False)
            parts = filter(None, (own.error, own.system, tools))
            pager = Pager(self.desk, "System text and tools", "\n\n".join(parts))
        self.app.push_screen(pager)

    @property
    def _marks(self) -> Marks:
        return self.desk.ledger.marks(self._dossier.trajectory.id)

    def _go(self, step: int) -> bool:
        if name := self._neighbour(step):
            self._load(name)
            self._start()
        return name is not None

    def _load(self, name: str) -> None:
        trajectory = self.desk.run.trajectory(name)
        assert trajectory is not None
        self._dossier = Dossier(self.desk.run, trajectory, self.desk.gating)
        self._questions = self.desk.questions.get(name, {})

    def _start(self) -> None:
        """At the top or, when answering the gate's queue, at its first open question."""
        self._findings.show(0)
        self._show()
        open_questions = (turn for turn in self._questions if not self._marks.verdict(turn))
        self._turns.jump_to(min(open_questions, default=-1) + 1 if self._answering else 0)

    def _show(self) -> None:
        self._turns.show(len(self._dossier.trajectory.turns) + 1)
        self._findings.show(1)

    def _draw_block(self, index: int, width: int) -> list[Text]:
        if index == 0:
            return list(draw_summary(self._dossier, self._marks, width))
        question = self._questions.get(index - 1)
        return list(draw_turn(self._dossier, index - 1, self._marks, question, width))

    def _draw_findings(self, _: int, width: int) -> list[Text]:
        return list(draw_findings(self._dossier, self._marks, width))
