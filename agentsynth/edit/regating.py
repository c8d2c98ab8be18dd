"""Gating edited rows again. An edit stands only if the gate says of it what it said before."""

from collections.abc import Iterator

from agentsynth.edit.documents import Change, Document, Unedited
from agentsynth.gate.cutting import cut
from agentsynth.gate.stage import Stage, apply
from agentsynth.records import Drop, Trajectory


def objections(
    stages: list[Stage], edits: list[tuple[Document, list[Change]]]
) -> Iterator[tuple[str, Unedited]]:
    """(place, why) for each row whose changes must be undone."""
    originals = [document.for_gate([]) for document, _ in edits]
    before = _drops(stages, originals)
    after = _drops(stages, [document.for_gate(changes) for document, changes in edits])
    for (document, _), original in zip(edits, originals, strict=True):
        was, now = before[original.id], after[original.id]
        if new := now.keys() - was.keys():
            yield document.place, _why("edit_fails_gate", now[min(new)])
        # An edit must not disguise a fault, as by breaking up the wording of an evaluation item.
        elif hidden := was.keys() - now.keys():
            yield document.place, _why("already_fails_gate", was[min(hidden)])
        elif was and len(was) == len(cut(original).turns):
            yield document.place, _why("already_fails_gate", was[min(was)])


def _drops(stages: list[Stage], trajectories: list[Trajectory]) -> dict[str, dict[str, Drop]]:
    """By trajectory, and then by sample."""
    found: dict[str, dict[str, Drop]] = {trajectory.id: {} for trajectory in trajectories}
    batch = [candidates for candidates in map(cut, trajectories) if candidates.turns]
    for stage in stages:
        for drop in apply(stage, batch):
            found[drop.id.rpartition(":")[0]][drop.id] = drop
    return found


def _why(reason: str, drop: Drop) -> Unedited:
    return Unedited(reason, f"{drop.stage}, {drop.reason}: {drop.evidence}")
