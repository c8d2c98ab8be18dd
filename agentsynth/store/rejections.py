"""What was rejected stays rejected: in its copies, and when its log is read anew.

A rejection names a trajectory, and a record that reads differently becomes another one.
"""

import shlex
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from itertools import chain

from agentsynth.errors import BadInput
from agentsynth.records import Trajectory, digest
from agentsynth.store.copies import copy_keys, deed
from agentsynth.store.imports import content_key, imported_files, vanished_files
from agentsynth.store.ledger import Decision, Ledger, Marks
from agentsynth.store.run import Run

_REPLACED = "replaced_records"  # the run's setting
_NAMED = 5  # in a message


@dataclass(slots=True)
class _Trace:
    """What is kept of a record to know it again. It has no text, which may be why it was edited."""

    place: str = ""
    outcome: str = ""
    copies: list[str] = field(default_factory=list)  # by turn, as are the deeds
    deeds: list[str] = field(default_factory=list)
    replies: list[int] = field(default_factory=list)
    settled: bool = False  # its rejection was carried over, or has nowhere to go

    @classmethod
    def of(cls, trajectory: Trajectory) -> "_Trace":
        source, turns = trajectory.source or {}, trajectory.turns
        return cls(
            f"{source.get('file', '')}{source.get('position', '')}",
            trajectory.outcome,
            list(copy_keys(trajectory)),
            [digest(deed(turn)) for turn in turns],
            [index for index, turn in enumerate(turns) if turn.role == "assistant"],
        )

    def turns_like(self, other: "_Trace", turn: int) -> list[int]:
        """Its turns that may be that turn of the other. None if they have become fewer."""
        ours, theirs = (
            [index for index in each.replies if each.deeds[index] == other.deeds[turn]]
            for each in (self, other)
        )
        if len(ours) == len(theirs):
            return [index for index, was in zip(ours, theirs, strict=True) if was == turn]
        return ours if len(ours) > len(theirs) else []


def rejected_copies(run: Run, ledger: Ledger) -> dict[str, str]:
    """The id of each rejected turn by its copy key, also where its record has left the log."""
    found: dict[str, str] = {}
    traces = _traces(run)
    for name, marks in _rejected(ledger).items():
        trajectory = run.trajectory(name)
        keys = copy_keys(trajectory) if trajectory else traces[name].copies
        for turn, key in enumerate(keys):
            if marks.rejects(turn):
                found.setdefault(key, f"{name}:{turn}")
    return found


@contextmanager
def following_rejections(run: Run) -> Iterator[None]:
    """Around an import: passes each rejection on to the record that takes its record's place."""
    ledger, traces = Ledger(run.folder), _traces(run)
    if not (rejected := _rejected(ledger)):
        yield
        return
    present = {each.id: each for each in filter(None, map(run.trajectory, rejected))}
    files, before = imported_files(run), Counter(map(content_key, run.trajectories()))
    try:
        yield
    finally:  # the files ahead of a bad one have been replaced
        contents = {each.id: content_key(each) for each in run.trajectories()}
        after = Counter(contents.values())
        new = [name for name, content in contents.items() if after[content] > before[content]]
        unreadable = [sum(file.rejected for file in each) for each in (files, imported_files(run))]
        only_removals = not new and unreadable[1] <= unreadable[0]
        sought = {name: traces[name] for name in _lost(run, ledger) if name not in present}
        vanished = set(vanished_files(run))
        for name, trajectory in present.items():
            content = content_key(trajectory)
            # An unedited twin takes over the id, but not the edit.
            if name not in contents or after[content] < before[content]:
                traces[name] = sought[name] = replace(_Trace.of(trajectory), settled=only_removals)
            elif (trajectory.source or {}).get("file") in vanished:  # renamed, and perhaps edited
                sought[name] = _Trace.of(trajectory)
        left = {content_key(each) for name, each in present.items() if name not in contents}
        moved = [name for name, content in contents.items() if content in left]  # to another file
        successors = _Successors(run, new + moved if sought else [])
        carried: list[Decision] = []
        for name, trace in sought.items():
            if heirs := successors.of(trace):
                decisions, trace.settled = _carried(rejected[name], trace, heirs)
                carried += [d for d in decisions if not ledger.marks(d.trajectory).rejects(d.turn)]
        ledger.add(*carried)
        _store(run, traces | sought)


class _Successors:
    """The conversations that an import has brought, findable by their turns."""

    def __init__(self, run: Run, names: list[str]) -> None:
        self._traces = {t.id: _Trace.of(t) for t in filter(None, map(run.trajectory, names))}
        self._holders: dict[str, list[str]] = defaultdict(list)
        for name, trace in self._traces.items():
            for each in set(trace.deeds):
                self._holders[each].append(name)

    def of(self, old: _Trace) -> dict[str, _Trace]:
        """Those with most of its turns, if that is half of them and they are all alike."""
        deeds = set(old.deeds)
        shared = Counter(chain.from_iterable(self._holders[each] for each in deeds))
        most = max(shared.values(), default=0)
        best = {name: self._traces[name] for name, count in shared.items() if count == most}
        best = {name: new for name, new in best.items() if new.deeds == old.deeds} or best
        best = {name: new for name, new in best.items() if new.outcome == old.outcome} or best
        alike = len({tuple(new.deeds) for new in best.values()}) == 1
        return best if alike and 2 * most >= len(deeds) else {}


def _carried(marks: Marks, old: _Trace, heirs: dict[str, _Trace]) -> tuple[list[Decision], bool]:
    """The rejections for the heirs, and whether they stand for all of the old ones."""
    new = next(iter(heirs.values()))
    moved = {turn: new.turns_like(old, turn) for turn in old.replies}
    # A shared greeting does not make it the same conversation.
    is_same = 2 * sum(map(bool, moved.values())) > len(moved)
    places: dict[int | None, list[int | None]] = {None: [None] if is_same else []}
    places |= {turn: [*turns] for turn, turns in moved.items()}
    decisions, complete = [], True
    for turn, turns in places.items():
        verdict = marks.verdict(turn)
        if verdict and verdict.kind == "reject" and verdict.turn == turn:
            why = marks.reason(verdict) or "rejected before its log changed"
            kept = replace(verdict, text=why, implied=False)
            decisions += [replace(kept, trajectory=name, turn=at) for name in heirs for at in turns]
            complete &= bool(turns)
    return decisions, complete


def refuse_lost_rejections(run: Run) -> None:
    """Raise if a rejected record may still be in the run, in a form that cannot be recognised."""
    if lost := _lost(run, Ledger(run.folder)):
        traces, folder = _traces(run), shlex.quote(str(run.folder))
        places = ", ".join(traces[name].place or f"id {name}" for name in lost[:_NAMED])
        more = f" and {len(lost) - _NAMED:,} more" if lost[_NAMED:] else ""
        raise BadInput(
            "A log has changed, and these rejections cannot be matched to what it holds now:"
            f" {places}{more}. If what was rejected is still there, reject it again in"
            f" `agentsynth review {folder}`. Then, or if it is mended or gone, run `gate` again"
            " with the same options and --forget-lost-rejections."
        )


def settle_lost_rejections(run: Run) -> int:
    """Take a person's word that they are dealt with. Exact copies stay rejected."""
    traces, lost = _traces(run), _lost(run, Ledger(run.folder))
    for name in lost:
        traces[name].settled = True
    _store(run, traces)
    return len(lost)


def _lost(run: Run, ledger: Ledger) -> list[str]:
    traces = _traces(run)
    held = "SELECT 1 FROM trajectories WHERE id = ?"
    gone = (name for name in _rejected(ledger) if not run.db.execute(held, (name,)).fetchone())
    return [name for name in gone if not traces[name].settled]


def _rejected(ledger: Ledger) -> dict[str, Marks]:
    marked = ledger.by_trajectory.items()
    return {name: marks for name, marks in marked if "reject" in marks.verdicts()}


def _traces(run: Run) -> dict[str, _Trace]:
    """Version 0.1.0 kept none, so a missing one is blank."""
    stored = run.setting(_REPLACED) or {}
    return defaultdict(_Trace, {name: _Trace(**fields) for name, fields in stored.items()})


def _store(run: Run, traces: dict[str, _Trace]) -> None:
    run.set_setting(_REPLACED, {name: asdict(trace) for name, trace in traces.items()})
