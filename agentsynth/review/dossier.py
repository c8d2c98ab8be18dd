"""A trajectory with all that is known about it: its checks' turn, its samples, its relatives."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from agentsynth.records import Drop, Trajectory, Turn
from agentsynth.review.listing import same_task
from agentsynth.store import Run
from agentsynth.store.gatings import CUT_OUTCOMES, Gating, Verdicts
from agentsynth.store.groups import latest_groups
from agentsynth.store.ledger import Marks
from agentsynth.store.reviews import original

_EVALUATION_ITEM = re.compile(
    r'(?:turn (?P<turn>\d+)|the system text) has "(?P<span>.*?)", (?:from|like) (?P<item>.*)'
)


@dataclass(frozen=True, slots=True)
class Fate:
    """What became of an assistant turn."""

    kind: Literal["sample", "dropped", "rejected", "uncut"]
    words: str


@dataclass(frozen=True, slots=True)
class Side:
    title: str
    turns: list[Turn]
    focus: int  # the turn that is set against the other side's


@dataclass(frozen=True, slots=True)
class Pairing:
    title: str
    left: Side
    right: Side


class Dossier:
    def __init__(self, run: Run, trajectory: Trajectory, gating: Gating | None) -> None:
        self._run = run
        self.trajectory = trajectory
        self.drops: dict[int, Drop] = {}
        self.gated = False
        if gating:
            drops = Verdicts(run, gating.id).drops(trajectory=trajectory.id)
            self.drops = {int(drop.id.rpartition(":")[2]): drop for drop in drops}
            query = "SELECT 1 FROM gated WHERE gating = ? AND trajectory = ?"
            self.gated = run.db.execute(query, (gating.id, trajectory.id)).fetchone() is not None
        self._passing = self._siblings("passed") if trajectory.outcome == "failed" else []
        self.deciding_turn = self._deciding_turn()

    def fate(self, turn: int, marks: Marks) -> Fate:
        if (verdict := marks.verdict(turn)) and verdict.kind == "reject":
            return Fate("rejected", f"never exported: {verdict.text or 'rejected in review'}")
        if drop := self.drops.get(turn):
            return Fate("dropped", f"dropped by {drop.stage}, {drop.reason}: {drop.evidence}")
        if self.gated:
            return Fate("sample", "sample")
        cut_later = self.trajectory.outcome in CUT_OUTCOMES
        why = "not gated yet" if cut_later else f"no sample: the episode {self.trajectory.outcome}"
        return Fate("uncut", why)

    def pairings(self) -> list[Pairing]:
        return [*self._matches(), *self._relatives()]

    def _siblings(self, outcome: str) -> list[Trajectory]:
        """Other rollouts of the task, those branched from this one first."""
        own = self.trajectory
        found = filter(None, map(self._run.trajectory, same_task(self._run, own.task, outcome)))
        return sorted(found, key=lambda each: (each.parent != own.id, each.parent is not None))

    def _deciding_turn(self) -> int | None:
        own = self.trajectory
        if own.outcome != "failed":
            return own.branch_turn
        branched = (each.branch_turn for each in self._passing if each.parent == own.id)
        members = (member for group in latest_groups(self._run) for member in group.members)
        mined = (member.turn for member in members if member.trajectory == own.id)
        turns = (next(branched, None), own.deciding_turn)
        known = next((turn for turn in turns if turn is not None), None)
        return next(mined, None) if known is None else known

    def _relatives(self) -> Iterator[Pairing]:
        own = self.trajectory
        if own.outcome == "passed":
            failures = self._siblings("failed")
            related = [each for each in failures if each.id == own.parent] or failures[:1]
            yield from (_contrast(failed, own) for failed in related)
        branches = [each for each in self._passing if each.parent == own.id]
        others = [each for each in self._passing if each.parent != own.id]
        yield from (_contrast(own, passed) for passed in branches[:1] + others[:1])

    def _matches(self) -> Iterator[Pairing]:
        own = self.trajectory
        for turn, drop in self.drops.items():
            if drop.stage == "decontaminate":
                yield _contamination(own, drop)
                return  # it took the whole trajectory, with the same evidence for every turn
            named = original(drop)
            if named and (keeper := self._run.trajectory(named[0])):
                at = named[1]
                yield Pairing(
                    f"{drop.reason}: {drop.evidence}",
                    Side(f"dropped {drop.id}", own.turns[: turn + 1], turn),
                    Side(f"original {keeper.id}:{at}", keeper.turns[: at + 1], at),
                )


def wording(turn: Turn) -> object:
    """Equal for turns that say and do the same. Call ids are random, and left out."""
    return turn.role, turn.content.strip(), [(call.name, call.arguments) for call in turn.calls]


def _contrast(failed: Trajectory, passed: Trajectory) -> Pairing:
    if passed.parent == failed.id and passed.branch_turn is not None:
        title, names, turn = "preference pair", ("rejected", "chosen"), passed.branch_turn
    else:
        both = enumerate(zip(failed.turns, passed.turns, strict=False))
        shorter = min(len(failed.turns), len(passed.turns))
        turn = next((at for at, (one, other) in both if wording(one) != wording(other)), shorter)
        title, names = "a failure and a passing sibling", ("failed", "passed")
    return Pairing(
        title,
        Side(f"{names[0]} {failed.id}", failed.turns, turn),
        Side(f"{names[1]} {passed.id}", passed.turns, turn),
    )


def _contamination(own: Trajectory, drop: Drop) -> Pairing:
    found = _EVALUATION_ITEM.fullmatch(drop.evidence)
    turns, focus = own.turns, int(found["turn"] or 0) if found else 0
    if found and found["turn"] is None:
        turns = [Turn(role="system", content=own.system), *turns]
    item = Turn(role="user", content=found["item"] if found else drop.evidence)
    shared = f': "{found["span"]}"' if found else ""
    return Pairing(
        f"contaminated, {drop.reason}{shared}",
        Side(f"dropped {own.id}", turns, focus),
        Side("evaluation item", [item], 0),
    )
