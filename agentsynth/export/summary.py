"""What an export wrote, and what it did not."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from agentsynth.export.example import Example, LeftOut
from agentsynth.export.floats import NUMBER_AT_RISK
from agentsynth.export.mistakes import STRAY_CALL


@dataclass(slots=True)
class Summary:
    """Every sample offered is either exported or left out under a reason."""

    format: str
    files: dict[str, Path] = field(default_factory=dict)  # by split
    digests: dict[str, str] = field(default_factory=dict)  # the files' SHA-256, by split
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
    replaced: str = ""  # describes the export that was there before
    advice: str = ""  # what the trainer must be told
    validation: float = 0.0  # the share that was asked for
    # Of a mixed export. The origins are by split.
    origins: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    human_dropped: Counter[str] = field(default_factory=Counter)  # by the gate, by reason
    human_unused: int = 0  # fit rows beyond the share
    restored: int = 0  # turns that people accepted after the gate had dropped them
    notes: list[str] = field(default_factory=list)

    def add(self, example: Example, split: str) -> None:
        self.rows[split] += 1
        self.exported += len(example.targets)
        if example.origin:
            self.origins[split][example.origin] += 1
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

    def causes(self) -> str:
        """The commonest reasons for which rows are missing."""
        left_out = "; ".join(
            f"{count:,} {reason} ({self.examples[reason]})"
            for reason, count in self.left_out.most_common(3)
        )
        return "; ".join(filter(None, [left_out and f"left out {left_out}", self._gated_out()]))

    def mixture(self) -> list[str]:
        """The shares that were really written."""
        lines = []
        for split, counts in self.origins.items():
            shares = (f"{n:,} {origin} ({n / counts.total():.1%})" for origin, n in counts.items())
            lines += [f"The {split} rows are {', '.join(shares)}."] if counts else []
        if self.human_unused:
            lines.append(f"{self.human_unused:,} more human rows were not needed for the share.")
        if self.human_dropped:
            lines.append(f"T{self._gated_out()[1:]}.")
        return lines + self.notes

    def _gated_out(self) -> str:
        reasons = ", ".join(f"{n:,} {reason}" for reason, n in self.human_dropped.most_common())
        return reasons and f"the gate dropped from the human data: {reasons}"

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
        total, set_aside = self.rows.total(), self.rows["validation"]
        lines = [f"{count:,} of {total:,} rows {fact}." for count, fact in counted if count]
        if self.restored:
            lines.append(
                f"Not exported until you gate again: {self.restored:,} restored in review."
            )
        if not self.validation * total / 2 <= set_aside <= self.validation * total * 2:
            lines.append(
                f"{set_aside:,} of {total:,} rows are for validation, far from the share of"
                f" {self.validation:g}, as the groups are few or uneven. Try another --split-by."
            )
        return lines
