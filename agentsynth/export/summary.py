"""What an export wrote, and what it did not."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from agentsynth.export.example import Example, LeftOut
from agentsynth.export.floats import NUMBER_AT_RISK
from agentsynth.export.pairs import STRAY_CALL


@dataclass(slots=True)
class Summary:
    """Every sample offered is either exported or left out under a reason."""

    format: str
    files: dict[str, Path] = field(default_factory=dict)  # by split
    card: Path = Path()
    rows: Counter[str] = field(default_factory=Counter)  # by split
    exported: int = 0  # a row of a whole conversation holds several
    left_out: Counter[str] = field(default_factory=Counter)  # by reason
    examples: dict[str, str] = field(default_factory=dict)  # the first evidence of each reason
    losses: Counter[str] = field(default_factory=Counter)  # rows written without something
    outcomes: Counter[str] = field(default_factory=Counter)  # rows, by their trajectory's
    authors: Counter[str] = field(default_factory=Counter)
    grounds: Counter[str] = field(default_factory=Counter)  # why wrong turns count as wrong
    mistakes: int = 0  # wrong turns offered
    imported: int = 0  # rows whose tool results we did not execute
    without_tools: int = 0  # rows with calls and no schemas
    longest: int | None = None  # in tokens, if a tokenizer was given
    advice: str = ""  # what the trainer must be told

    def add(self, example: Example, split: str) -> None:
        self.rows[split] += 1
        self.exported += len(example.targets)
        self.losses.update(example.losses)
        self.outcomes[example.trajectory.outcome] += 1
        self.authors[example.target.author] += 1
        self.imported += example.trajectory.source is not None
        if not example.trajectory.tools:
            self.without_tools += any(turn.calls for turn in example.turns)
        if example.wrong_because:
            self.mistakes += 1
            self.grounds[example.wrong_because] += 1

    def leave_out(self, example: Example, why: LeftOut) -> None:
        self.left_out[why.reason] += len(example.targets)
        self.examples.setdefault(why.reason, str(why))
        self.mistakes += bool(example.wrong_because)

    def warnings(self) -> list[str]:
        """What anyone who trains on the rows should know."""
        counted = (
            (self.outcomes["unverified"], "are unverified: no reward says that they went well"),
            (self.imported, "were imported, so agentsynth did not execute their tool results"),
            (self.without_tools, "make calls but list no tools; gate the logs with --tools"),
            (self.authors["reference"], "were played from solutions, not written by a model"),
            (self.grounds[STRAY_CALL], "infer that a call is wrong, as no passing run made it"),
            (
                self.losses[NUMBER_AT_RISK],
                "hold a number that `datasets` alters in JSONL, as 0.3 to 0.30000000000000004;"
                " export to a folder to keep it exact",
            ),
        )
        total = self.rows.total()
        return [f"{count:,} of {total:,} rows {fact}." for count, fact in counted if count]
