"""Conversations as documents. Each is written back in the format that it came in."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from agentsynth.edit.documents import Change, Document, Unedited, applied, marked
from agentsynth.edit.protection import Values
from agentsynth.export.exclusions import Exclusions
from agentsynth.export.selection import Selection
from agentsynth.export.trainers.base import json_text
from agentsynth.formats.assemble import Supplied
from agentsynth.formats.importing import read_trajectories
from agentsynth.formats.log import BadRecord
from agentsynth.formats.recognise import file_records
from agentsynth.formats.tau import Simulation
from agentsynth.records import Trajectory
from agentsynth.store import Run
from agentsynth.store.gatings import CUT_OUTCOMES, Gating
from agentsynth.text.markup import json_or_text
from agentsynth.text.values import parts

# Text that every format spells the same, even one that keeps its messages as JSON text.
_UNESCAPED = re.compile(r'[^"\\\x00-\x1f]*')
_LANDMARK = 40  # characters either side of a change, by which it is found in its record
_MOST_TRIES = 50


@dataclass(kw_only=True)
class Conversation(Document):
    trajectory: Trajectory

    def edited(self, changes: list[Change]) -> Any:
        """Each change is made where the record, read again, shows that change and no other."""
        record = self.value
        for made, change in enumerate(changes):
            wanted = _substance(self.for_gate(changes[: made + 1]))
            text = applied(changes[:made]).get(change.passage.address, change.passage.text)
            attempts = islice(_replacements(record, *_landmarks(text, change)), _MOST_TRIES)
            record = next((each for each in attempts if _reads_as(each, wanted)), None)
            if record is None:
                raise Unedited("not_written_back", f"cannot find {change.quoted()} in its record")
        # Without it, a changed opening would part the row from its original in a split.
        return marked(record, changes) | {"family": self.trajectory.family}

    def for_gate(self, changes: list[Change]) -> Trajectory:
        turns = list(self.trajectory.turns)
        for (index, part), text in applied(changes).items():
            turns[index] = turns[index].model_copy(update={part: text})
        return self.trajectory.model_copy(update={"turns": turns})


def log_documents(file: Path) -> Iterator[Document]:
    for place, value in file_records(file):
        yield _document(place, value.record() if isinstance(value, Simulation) else value)


def run_documents(run: Run, gating: Gating) -> Iterator[Document]:
    """The conversations that `export --whole` would write, in which only kept turns have weight."""
    for example in Selection(run, gating, Exclusions([run])).demonstrations(whole=True):
        if example.unfit:
            continue
        trajectory = example.trajectory
        messages = trajectory.messages(0)
        for index, turn in enumerate(example.turns):
            weight = {"weight": int(index in example.targets)} if turn.role == "assistant" else {}
            messages.append(turn.message() | weight | ({"is_error": True} if turn.error else {}))
        meta = example.meta() | {"model": trajectory.model} | (trajectory.source or {})
        record = {"messages": messages, "tools": trajectory.tools, "meta": meta}
        yield _document(f":{trajectory.id}", record)


def _document(place: str, value: Any) -> Document:
    record = {"messages": value} if isinstance(value, list) else value
    try:
        trajectory = _editable(record, place)
    except (BadRecord, Unedited) as why:
        return Document(place, value, skipped=Unedited(why.reason, str(why)))
    document = Conversation(
        place, record, values=Values(_values(trajectory)), trajectory=trajectory
    )
    document.add(f"{trajectory.system}\n\n" if trajectory.system else "")
    for index, turn in enumerate(trajectory.turns):
        is_prose = turn.role in ("user", "assistant")
        document.add(f"{turn.role.title()}:\n")
        for part in ("reasoning", "content"):
            if text := getattr(turn, part):
                document.add(text, (index, part) if is_prose else None)
                document.add("\n\n")
        document.add(
            "".join(f"{call.name}({json_text(call.arguments)})\n\n" for call in turn.calls)
        )
    return document


def _editable(record: Any, place: str) -> Trajectory:
    found = read_trajectories(record, "row", place, Supplied("", []))
    if len(found) != 1:
        raise Unedited("compared", "its sides or rollouts were judged against each other")
    (trajectory,) = found
    if trajectory.split == "held_out":
        raise Unedited("held_out", "it is kept for evaluation")
    if trajectory.outcome not in CUT_OUTCOMES:
        raise Unedited(trajectory.outcome, "it gives no samples")
    return trajectory


def _values(trajectory: Trajectory) -> Iterator[str]:
    for turn in trajectory.turns:
        for call in turn.calls:
            yield from (call.name, *call.arguments, *parts(call.arguments))
        if turn.role == "tool":
            yield from parts(json_or_text(turn.content))


def _landmarks(text: str, change: Change) -> tuple[str, str]:
    """The words round a change, without and with it. `text` has the changes before it."""
    shift = len(text) - len(change.passage.text)
    start, end = change.start + shift, change.end + shift
    before = _unescaped(text[max(start - _LANDMARK, 0) : start][::-1])[::-1]
    after = _unescaped(text[end : end + _LANDMARK])
    return before + text[start:end] + after, before + change.new + after


def _unescaped(text: str) -> str:
    return _UNESCAPED.findall(text)[0]  # type: ignore[no-any-return]


def _replacements(value: Any, old: str, new: str) -> Iterator[Any]:
    """A copy of the value for each place where `old` stands, with `new` in that place only."""
    if isinstance(value, str):
        at = -1
        while (at := value.find(old, at + 1)) >= 0:
            yield value[:at] + new + value[at + len(old) :]
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from (value | {key: each} for each in _replacements(item, old, new))
    elif isinstance(value, list):
        for index, item in enumerate(value):
            for each in _replacements(item, old, new):
                yield [*value[:index], each, *value[index + 1 :]]


def _reads_as(record: Any, substance: object) -> bool:
    try:
        return _substance(_editable(record, "")) == substance
    except (BadRecord, Unedited):
        return False


def _substance(trajectory: Trajectory) -> object:
    return trajectory.system, trajectory.tools, trajectory.turns
