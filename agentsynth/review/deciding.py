"""The keys that decide about whatever the cursor is on."""

from collections.abc import Callable
from functools import partial
from typing import ClassVar, NamedTuple

from textual.binding import Binding, BindingType

from agentsynth.errors import AgentsynthError
from agentsynth.review.frame import Errand, Frame
from agentsynth.review.prompt import Prompt
from agentsynth.review.style import GREEN, RED, YELLOW
from agentsynth.store import Run
from agentsynth.store.ledger import Decision, Kind
from agentsynth.store.reviews import with_originals

_DONE = {"accept": "Accepted", "reject": "Rejected", "tag": "Tagged", "note": "Annotated"}


class Target(NamedTuple):
    trajectory: str
    turn: int | None = None
    no_verdict: str = ""  # why it cannot be accepted or rejected

    def __str__(self) -> str:
        return self.trajectory if self.turn is None else f"turn {self.turn} of {self.trajectory}"


def whole(trajectory: str, outcome: str) -> Target:
    """An errored episode is played again under its id, and a verdict would pass to that attempt."""
    errored = "An errored episode gives no data, so it takes no verdict."
    return Target(trajectory, None, errored if outcome == "errored" else "")


class Deciding(Frame):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("a", "judge('accept')"),
        Binding("r", "judge('reject')"),
        Binding("t", "write('tag')"),
        Binding("n", "write('note')"),
        Binding("u", "undo"),
        Binding("p", "pin"),
        Binding("v", "spawn"),
    ]

    def target(self) -> Target | None:
        raise NotImplementedError

    def decided(self, *, advance: bool) -> None:
        """Show the decisions as they now stand."""
        raise NotImplementedError

    def decide(self, target: Target, kind: Kind, text: str = "") -> bool:
        if target.no_verdict and kind in ("accept", "reject"):
            self.say(target.no_verdict, YELLOW)
            return False
        made = with_originals(self.desk.run, Decision(target.trajectory, target.turn, kind, text))
        try:
            self.desk.ledger.add(*made)
        except AgentsynthError as error:
            self.say(f"Not saved. {error}", RED)
            return False
        also = f", and identical samples elsewhere ({len(made) - 1})" if made[1:] else ""
        self.say(f"{_DONE[kind]} {target}{also}. u undoes it.", RED if kind == "reject" else GREEN)
        return True

    def action_judge(self, kind: Kind) -> None:
        if (target := self.target()) and self.decide(target, kind):
            self.decided(advance=True)

    def action_write(self, kind: Kind) -> None:
        def save(target: Target, text: str | None) -> None:
            if text and self.decide(target, kind, text):
                self.decided(advance=False)

        if target := self.target():
            self.app.push_screen(Prompt(kind, f"on {target}"), partial(save, target))

    def action_undo(self) -> None:
        try:
            undone = self.desk.ledger.undo()
        except AgentsynthError as error:
            self.say(f"Not undone. {error}", RED)
            return
        if undone is None:
            self.say("There is nothing to undo.")
            return
        self.say(f"Undid: {_DONE[undone.kind].lower()} {Target(undone.trajectory, undone.turn)}.")
        self.decided(advance=False)

    def action_pin(self) -> None:
        def pin_it(run: Run, trajectory: str) -> str:
            from agentsynth.regress import pin

            new = pin(self.desk.baseline, run, trajectory)
            return f"{'Pinned' if new else 'Already pinned'} in {self.desk.baseline}."

        self._hand_over("Pinning…", pin_it)

    def action_spawn(self) -> None:
        def spawn(run: Run, trajectory: str) -> str:
            from agentsynth.mine import spawn_variants

            sandbox = "local" if run.setting("sandbox") == "local" else None
            group = spawn_variants(run, trajectory, self.desk.variants, sandbox=sandbox)
            cases = f"{group.training_cases} training and {group.held_out_cases} held-out cases"
            return f"{self.desk.variants} has {cases} from {trajectory}."

        self._hand_over("Spawning variants…", spawn)

    def _hand_over(self, message: str, job: Callable[[Run, str], str]) -> None:
        if target := self.target():
            self.say(message)
            self.post_message(Errand(lambda run: job(run, target.trajectory)))
