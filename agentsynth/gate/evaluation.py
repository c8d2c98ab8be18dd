"""Reading the items of an evaluation set, whatever its files and fields are called."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from agentsynth.errors import BadInput
from agentsynth.formats import read_rows
from agentsynth.formats.folders import corpus_files, is_corpus_file, not_read, visible_files
from agentsynth.formats.log import decoded
from agentsynth.formats.tables import TABLES, TEXTS, by_column, table_rows, text_lines
from agentsynth.gate.suites import is_baseline
from agentsynth.records import Json
from agentsynth.store import Run, is_run
from agentsynth.text.words import words

_QUESTION = re.compile(
    r"question|prompt|problem|query|instruction|input|request|utterance|sentence|^text$"
    r"|reason_for_call|问题|题目|提问",
    re.IGNORECASE,
)
# What an evaluation shares with honest training data: the agent's instructions and its tools.
_SETUP = re.compile(
    rf"system(_\w+)?|tools?|functions?|policy|initial_(?!\w*({_QUESTION.pattern}|message))\w+",
    re.IGNORECASE,
)
_USER, _ASSISTANT = ("user", "human"), ("assistant", "gpt")
_OTHERS = ("system", "developer", "tool", "function", "observation")
_CONTENT = ("content", "value", "text", "parts")
_LABEL = re.compile(r"[_ ](type|format|category|version|source)$", re.IGNORECASE)
_ID = re.compile(r"(^|_)id$", re.IGNORECASE)
_ANSWER = re.compile("answer|output|response|target|completion|solution|label|答", re.IGNORECASE)
# In words. Shorter texts are labels and stock phrases, which turn up everywhere.
LONG_TEXT, LONG_ANSWER = 6, 12
_TITLE_ROWS = 10


@dataclass(frozen=True, slots=True)
class Item:
    text: str
    place: str  # the file and position, for evidence
    group: str = ""  # the file and field
    is_question: bool = True


def read_items(path: Path) -> list[Item]:
    items: list[Item] = []
    for file in _sources(path):
        items += [item for place, row in _rows(file) for item in _items(file, place, row)]
    if not items:
        raise BadInput(f"{path} holds no text to decontaminate against. Check the path.")
    return items


def unread(path: Path) -> Iterator[str]:
    """Says what a folder holds besides what is read, such as a spreadsheet."""
    if path.is_dir() and not is_run(path):
        others = [f for f in visible_files(path) if not is_corpus_file(f) and not is_run(f)]
        yield from not_read(path, others)


def _sources(path: Path) -> list[Path]:
    """The files and runs that `path` is or holds."""
    if not path.exists():
        raise BadInput(f"--against {path} is not a file or a folder. Check the path.")
    if path.is_file() or is_run(path):
        return [path]
    files = (file for file in corpus_files(path) if not is_baseline(file))
    return [*files, *filter(is_run, visible_files(path))]


def _rows(file: Path) -> Iterator[tuple[str, object]]:
    suffix = file.suffix.lower()
    if is_run(file):
        yield from _requests(file)
    elif suffix in TABLES:
        yield from _table(file)
    elif suffix in TEXTS:
        yield from ((f":{n}", line) for n, line in text_lines(file))
    else:
        for position, value in read_rows(file):
            yield from _records(position.place, value)


def _requests(folder: Path) -> Iterator[tuple[str, object]]:
    """From its database, since samples.jsonl lacks the very tasks that a model failed."""
    with Run.open(folder) as run:
        for trajectory in run.trajectories():
            for index, turn in enumerate(trajectory.turns):
                if (
                    turn.role == "user"
                    and turn.act in ("request", None)
                    and turn.author != "harness"
                ):
                    yield f"/{trajectory.id}:{index}", turn.content


def _table(file: Path) -> Iterator[tuple[str, object]]:
    """Rows by the names of their columns where a header has a known one, else by number."""
    rows = [(line, [cell.strip() for cell in cells]) for line, cells in table_rows(file)]
    header_line, header = _header(rows[:_TITLE_ROWS])
    # "Report a problem" may be a header or an item, and to look for a title costs nothing.
    is_certain = any(_QUESTION.search(cell) and " " not in cell for cell in header)
    for line, cells in rows:
        if header and line > header_line:
            yield f":{line}", by_column(f"{file}:{line}", header, cells)
        elif not is_certain or any(len(words(cell)) >= LONG_TEXT for cell in cells):
            yield f":{line}", {str(number): cell for number, cell in enumerate(cells, 1)}


def _header(rows: list[tuple[int, list[str]]]) -> tuple[int, list[str]]:
    """The first row of labels with a known one, if only titles stand above it."""
    widest = 0
    for line, cells in rows:
        filled = sum(map(bool, cells))
        are_labels = all(len(words(cell)) <= 3 for cell in cells)
        if are_labels and any(map(_QUESTION.search, cells)) and widest < max(filled, 2):
            return line, cells
        widest = max(widest, filled)
    return 0, []


def _records(place: str, value: object) -> Iterator[tuple[str, object]]:
    """A document such as {"test": [...]} holds many records."""
    if not isinstance(value, dict) or not _wraps_records(value):
        yield place, value
        return
    for key, rows in value.items():
        if isinstance(rows, list):
            yield from ((f"{place}.{key}[{index}]", row) for index, row in enumerate(rows))
        elif isinstance(rows, dict) or " " in str(rows) or not str(rows).isascii():
            yield f"{place}.{key}", rows  # but not a version or a name


def _wraps_records(document: Json) -> bool:
    """Has it lists of records, or a record under each id, and no question of its own?"""
    for key, value in document.items():
        first = value[0] if isinstance(value, list) and value else None
        asks = _QUESTION.search(key) and not isinstance(first, dict)
        if asks or _SETUP.fullmatch(key) or _is_message(first):
            return False
    values = document.values()
    by_id = len(values) > 1 and all(isinstance(value, dict) for value in values)
    return by_id or any(isinstance(value, list) and value for value in values)


def _items(file: Path, place: str, row: object) -> Iterator[Item]:
    """Questions of any length, and other long texts, since a leaked answer is a leak too."""
    texts = [(field, text) for field, text in _strings("", row) if words(text)]
    asked = [pair for pair in texts if _QUESTION.search(pair[0]) and not _LABEL.search(pair[0])]
    asked = asked or sorted(texts, key=lambda pair: -len(pair[1]))[:1]
    for field, text in texts:
        is_question = (field, text) in asked
        if is_question or len(words(text)) >= (LONG_ANSWER if _ANSWER.search(field) else LONG_TEXT):
            yield Item(text.strip(), f"{file.name}{place}", f"{file} {field}", is_question)


def _is_message(value: object) -> bool:
    return isinstance(value, dict) and ("role" in value or "from" in value)


def _strings(field: str, value: object) -> Iterator[tuple[str, str]]:
    # A table keeps a conversation as JSON text.
    if isinstance(inner := decoded(value), list) and inner and _is_message(inner[0]):
        value = inner
    if isinstance(value, str):
        yield field, value
    elif isinstance(value, list):
        for inner in value:
            yield from _strings(field, inner)
    elif isinstance(value, dict):
        role = str(value.get("role") or value.get("from")).lower()
        content = next((value[key] for key in _CONTENT if value.get(key)), None)
        if role in (*_USER, *_ASSISTANT) and value.keys() & _CONTENT:
            if isinstance(content, list):
                content = [part.get("text") if isinstance(part, dict) else part for part in content]
            for _, text in _strings("", content):
                yield "question" if role in _USER else "answer", text
        elif role not in (*_ASSISTANT, *_OTHERS):
            for key, inner in value.items():
                if not _SETUP.fullmatch(key.strip()) and not _ID.search(key.strip()):
                    yield from _strings(key.strip(), inner)
