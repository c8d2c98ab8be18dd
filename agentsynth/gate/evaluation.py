"""Reading the items of an evaluation set, whatever its files and fields are called."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from agentsynth.errors import BadInput
from agentsynth.formats import read_rows
from agentsynth.formats.tables import TABLES, TEXTS, table_rows, text_lines
from agentsynth.gate.suites import is_baseline
from agentsynth.records import Json
from agentsynth.text.words import words

_JSON = re.compile(r"\.(jsonl?|ndjson)(\.gz)?$|\.parquet$", re.IGNORECASE)
_NOT_DATA = re.compile(r"licen[cs]e|readme|notice|dataset_infos?\.json", re.IGNORECASE)
_QUESTION = re.compile(
    r"question|prompt|problem|query|instruction|input|request|utterance|sentence|^text$"
    r"|reason_for_call|问题|题目|提问",
    re.IGNORECASE,
)
# What an evaluation shares with honest training data: the agent's instructions and its tools.
_SETUP = re.compile(r"system(_\w+)?|tools?|functions?|policy|initial_\w+", re.IGNORECASE)
_USER, _OTHERS = ("user", "human"), ("system", "developer", "tool", "function", "observation")
_ANSWER = re.compile("answer|output|response|target|completion|solution|label|答", re.IGNORECASE)
# In words. Shorter texts are labels and stock phrases, which turn up everywhere.
LONG_TEXT, LONG_ANSWER = 6, 12


@dataclass(frozen=True, slots=True)
class Item:
    text: str
    place: str  # the file and position, for evidence
    group: str = ""  # the file and field
    is_question: bool = True


def read_items(path: Path) -> list[Item]:
    items: list[Item] = []
    for file in _files(path):
        items += [item for place, row in _rows(file) for item in _items(file, place, row)]
    if not items:
        raise BadInput(f"{path} holds no text to decontaminate against. Check the path.")
    return items


def _files(path: Path) -> list[Path]:
    if path.is_file():
        return [path]
    if not path.is_dir():
        raise BadInput(f"--against {path} is not a file or a folder. Check the path.")
    return [
        file
        for file in sorted(path.rglob("*"))
        if file.is_file()
        and not any(part.startswith(".") for part in file.relative_to(path).parts)
        and not _NOT_DATA.match(file.name)
        and (_JSON.search(file.name) or file.suffix.lower() in (*TABLES, ".txt"))
        and not is_baseline(file)
    ]


def _rows(file: Path) -> Iterator[tuple[str, object]]:
    suffix = file.suffix.lower()
    if suffix in TABLES:
        yield from _table(file)
    elif suffix in TEXTS:
        yield from ((f":{n}", line) for n, line in text_lines(file))
    else:
        for position, value in read_rows(file):
            yield from _records(position.place, value)


def _table(file: Path) -> Iterator[tuple[str, object]]:
    """Rows by the names of their columns where a header has a known one, else by number."""
    rows = [(line, [cell.strip() for cell in cells]) for line, cells in table_rows(file)]
    header_line, header = next((row for row in rows[:10] if _is_header(row[1])), (0, []))
    for line, cells in rows:
        # Titles stand above a header. A whole sentence there may still be an item.
        if line > header_line or any(len(words(cell)) >= LONG_TEXT for cell in cells):
            names = header + [str(column) for column in range(len(header), len(cells))]
            yield f":{line}", dict(zip(names, cells, strict=False))


def _is_header(cells: list[str]) -> bool:
    labels = all(len(words(cell)) <= 3 for cell in cells)
    return labels and any(_QUESTION.search(cell) for cell in cells)


def _records(place: str, value: object) -> Iterator[tuple[str, object]]:
    """A document such as {"test": [...]} holds many records."""
    if not isinstance(value, dict) or not _wraps_records(value):
        yield place, value
        return
    for key, rows in value.items():
        if isinstance(rows, list):
            yield from ((f"{place}.{key}[{index}]", row) for index, row in enumerate(rows))
        elif " " in str(rows) or not str(rows).isascii():  # as opposed to a version or a name
            yield f"{place}.{key}", rows


def _wraps_records(document: Json) -> bool:
    if any(_QUESTION.search(key) or _SETUP.fullmatch(key) for key in document):
        return False
    lists = [rows for rows in document.values() if isinstance(rows, list) and rows]
    return bool(lists) and not any(_is_message(rows[0]) for rows in lists)


def _items(file: Path, place: str, row: object) -> Iterator[Item]:
    """Questions of any length, and other long texts, since a leaked answer is a leak too."""
    texts = [(field, text) for field, text in _strings("", row) if words(text)]
    asked = [pair for pair in texts if _QUESTION.search(pair[0])]
    asked = asked or sorted(texts, key=lambda pair: -len(pair[1]))[:1]
    for field, text in texts:
        is_question = (field, text) in asked
        if is_question or len(words(text)) >= (LONG_ANSWER if _ANSWER.search(field) else LONG_TEXT):
            yield Item(text.strip(), f"{file.name}{place}", f"{file} {field}", is_question)


def _is_message(value: object) -> bool:
    return isinstance(value, dict) and ("role" in value or "from" in value)


def _strings(field: str, value: object) -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield field, value
    elif isinstance(value, list):
        for inner in value:
            yield from _strings(field, inner)
    elif isinstance(value, dict):
        role = value.get("role") or value.get("from")
        if role in _USER or role in ("assistant", "gpt"):
            content = value.get("content") or value.get("value")
            if isinstance(content, list):
                content = [part.get("text") if isinstance(part, dict) else part for part in content]
            for _, text in _strings("", content):
                yield "question" if role in _USER else "answer", text
        elif role not in _OTHERS:
            for key, inner in value.items():
                if not _SETUP.fullmatch(key.strip()) and not re.search(r"(^|_)id$", key, re.I):
                    yield from _strings(key.strip(), inner)
