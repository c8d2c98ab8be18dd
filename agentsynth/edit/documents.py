"""A row of the input as the editor sees it, whatever its format."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from agentsynth.edit.protection import Values
from agentsynth.formats.log import EDITED
from agentsynth.records import Json, Trajectory, Turn

_QUOTED = 40  # characters either side of a change


class Unedited(Exception):
    """A row goes out as it came in."""

    def __init__(self, reason: str, evidence: str) -> None:
        super().__init__(evidence)
        self.reason = reason


class Passage(NamedTuple):
    """Prose that may be edited."""

    address: Any  # where its document keeps it
    start: int  # in the document's text
    text: str


class Change(NamedTuple):
    passage: Passage
    start: int  # in the passage
    end: int
    new: str

    def quoted(self) -> str:
        text, start, end = self.passage.text, self.start, self.end
        before, after = text[max(start - _QUOTED, 0) : start], text[end : end + _QUOTED]
        return f"{before}[{text[start:end]}→{self.new}]{after}"


@dataclass(slots=True)
class Document:
    place: str
    value: Any  # the row
    text: str = ""  # what the model reads: the passages, and their context
    passages: list[Passage] = field(default_factory=list)
    values: Values = field(default_factory=Values)
    skipped: Unedited | None = None

    def add(self, text: str, address: Any = None) -> None:
        """Append a passage, or context if it has no address."""
        if address is not None and text:
            self.passages.append(Passage(address, len(self.text), text))
        self.text += text

    def edited(self, changes: list[Change]) -> Any:
        """The row with the changes made."""
        raise NotImplementedError

    def for_gate(self, changes: list[Change]) -> Trajectory:
        """Plain text passes as a request, which is where the gate looks hardest for leaks."""
        texts = {passage.address: passage.text for passage in self.passages} | applied(changes)
        turns = [Turn(role="user", content=text) for text in texts.values()]
        turns.append(Turn(role="assistant", content="."))
        name = self.place
        return Trajectory(id=name, task=name, family=name, outcome="unverified", turns=turns)


def applied(changes: list[Change]) -> dict[Any, str]:
    """The new text of each changed passage, by address. The changes come in order."""
    pieces: dict[Passage, list[str]] = {}
    done: dict[Passage, int] = {}
    for passage, start, end, new in changes:
        pieces.setdefault(passage, []).extend((passage.text[done.get(passage, 0) : start], new))
        done[passage] = end
    return {each.address: "".join(pieces[each]) + each.text[done[each] :] for each in pieces}


def marked(row: Json, changes: list[Change]) -> Json:
    earlier = row.get(EDITED)
    return row | {EDITED: len(changes) + (earlier if isinstance(earlier, int) else 0)}
