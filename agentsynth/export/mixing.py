"""What only shows when sources meet: whose words a row holds, repeats, and leaks across splits."""

from collections import defaultdict

from agentsynth.errors import BadInput
from agentsynth.export.example import Example, LeftOut
from agentsynth.export.fingerprints import action, opening, situations
from agentsynth.export.sources import Source
from agentsynth.export.splits import group_of
from agentsynth.export.summary import Summary
from agentsynth.formats.log import EDITED, HUMAN, SEMI_SYNTHETIC, SYNTHETIC
from agentsynth.records import Trajectory, digest


class Mixture:
    """Sees each source's examples in turn. Of two that clash, the earlier source's stays."""

    def __init__(self, split_by: str | None) -> None:
        self._split_by = split_by
        self._first_in: dict[str, Source] = {}
        self._sides: dict[str, dict[str, Source]] = defaultdict(dict)  # by tie, and then by split

    def screen(self, example: Example, source: Source, split: str) -> None:
        """Mark the example with its origin, or raise LeftOut."""
        trajectory = example.trajectory
        example.origin = _origin(example, source)
        if source.is_human and example.origin == SYNTHETIC:
            raise LeftOut("not_human", "its record says that a model or a simulation wrote it")
        if (first := self._first_in.get(identity(example), source)) is not source:
            raise LeftOut("in_another_source", f"{first.name} has the same row")
        for tie in self._ties(trajectory) if trajectory.source else ():
            sides = self._sides.get(tie, {})
            for side, other in sides.items():
                if split not in sides and other is not source:
                    raise LeftOut("across_splits", f"{other.name} has its like in {side}")

    def add(self, example: Example, source: Source, split: str) -> None:
        self._first_in.setdefault(identity(example), source)
        for tie in self._ties(example.trajectory):
            self._sides[tie].setdefault(split, source)

    def _ties(self, trajectory: Trajectory) -> list[str]:
        if self._split_by is None:
            return []
        own = f"group {group_of(trajectory, self._split_by)}"
        return [own, f"family {trajectory.family}", opening(trajectory)]


def choose(offered: dict[str, dict[int, str]], share: float, summary: Summary) -> set[int]:
    """Of each split's human rows, given by number and identity, those that make up the share.

    None is repeated. Their order is fixed, so a round with more synthetic rows only adds to them.
    """
    chosen: set[int] = set()
    for split, rows in offered.items():
        synthetic = summary.origins[split][SYNTHETIC]
        there = summary.rows[split] - synthetic  # a run may hold rows that say they are human
        wanted = round(synthetic * share / (1 - share))
        reached = min(max(wanted, there), there + len(rows))
        if reached != wanted:
            miss = (
                f"A human share of {share:g} takes {wanted:,} human rows beside the {synthetic:,}"
                f" synthetic ones in {split}, but there are {reached:,}: a share of"
                f" {reached / (reached + synthetic):.3g}"
            )
            if split == "train":
                causes = f" ({summary.causes()})" if summary.causes() else ""
                raise BadInput(f"{miss}{causes}. Change --human-share, or the human data.")
            summary.notes.append(f"{miss}.")
        chosen.update(sorted(rows, key=rows.__getitem__)[: reached - there])
    return chosen


def require_human_rows(summary: Summary) -> None:
    if summary.origins["train"][SYNTHETIC] == summary.rows["train"]:
        cause = "the share comes to less than one row" if summary.human_unused else summary.causes()
        raise BadInput(f"There are no human rows to mix in: {cause or 'none suits this format'}.")


def _origin(example: Example, source: Source) -> str:
    known = example.trajectory.source or {}
    if source.is_human and example.target.author != "imported":  # the name of a model
        return SYNTHETIC
    origin: str = known.get("origin", HUMAN if source.is_human else SYNTHETIC)
    return SEMI_SYNTHETIC if origin == HUMAN and EDITED in known else origin


def identity(example: Example) -> str:
    situation = list(situations(example.trajectory))[example.targets[-1]]
    replies = [action(turn) for turn in (example.target, example.rejected) if turn]
    return digest([situation, replies, example.targets, example.desirable])
