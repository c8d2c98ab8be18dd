"""What becomes one row, whatever the trainer."""

from dataclasses import dataclass, field

from agentsynth.records import Json, Trajectory, Turn


class LeftOut(Exception):
    """An example cannot become a faithful row."""

    def __init__(self, reason: str, evidence: str) -> None:
        super().__init__(evidence)
        self.reason = reason


@dataclass(slots=True)
class Example:
    """A conversation up to its last target. Only the targets may carry loss."""

    trajectory: Trajectory
    targets: list[int]
    rejected: Turn | None = None  # a wrong turn in the last target's place
    desirable: bool = True
    wrong_because: str = ""
    origin: str = ""  # in a mixed export: human, semi-synthetic or synthetic
    unfit: LeftOut | None = None
    template_options: Json = field(default_factory=dict)
    rendered: list[str] = field(default_factory=list)  # see `Renderer.render`
    tokenized: tuple[list[int], ...] = ()  # see `Renderer.tokenize`
    losses: set[str] = field(default_factory=set)  # what its row could not hold

    @property
    def id(self) -> str:
        return f"{self.trajectory.id}:{self.targets[-1]}"

    @property
    def context(self) -> list[Turn]:
        return self.trajectory.turns[: self.targets[-1]]

    @property
    def target(self) -> Turn:
        return self.trajectory.turns[self.targets[-1]]

    @property
    def turns(self) -> list[Turn]:
        return self.trajectory.turns[: self.targets[-1] + 1]

    def prompt(self) -> list[Json]:
        return self.trajectory.messages(self.targets[-1])

    def sides(self) -> tuple[Turn, Turn]:
        """(chosen, rejected)."""
        assert self.rejected is not None
        return self.target, self.rejected

    def drop_reasoning(self) -> None:
        # Otherwise a thinking model's template opens a thought that the target never closes.
        self.template_options = {"enable_thinking": False}
        for turn in filter(None, (*self.turns, self.rejected)):
            if turn.reasoning:
                turn.reasoning = ""

    def meta(self) -> Json:
        """Always the same keys, holding text, so that Arrow finds one type for the column."""
        trajectory = self.trajectory
        return {
            "id": self.id,
            "family": trajectory.family,
            "outcome": trajectory.outcome,
            "author": self.target.author,
            "tool_results": "imported" if trajectory.source else "executed",
            "wrong_because": self.wrong_because,
        } | ({"origin": self.origin} if self.origin else {})
