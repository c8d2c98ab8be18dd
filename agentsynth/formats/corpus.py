"""Plain corpora: rows that hold text, in .txt, CSV, TSV, JSON, JSONL or Parquet."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any, Literal

from agentsynth.errors import BadInput
from agentsynth.formats.folders import corpus_files
from agentsynth.formats.log import BadRecord
from agentsynth.formats.recognise import file_records, read_record
from agentsynth.formats.rows import Position, read_rows
from agentsynth.formats.tables import TABLES, TEXTS, by_column, table_rows, text_lines
from agentsynth.store import is_run
from agentsynth.text.words import words

Side = Literal["user", "assistant"]
Address = tuple[str | int, ...]  # keys and indexes from a row down to a text; () is the row itself

# Names of the field that holds the text, the likeliest first.
_PROSE = "text content body document sentence message 文本 内容 正文".split()
_SIDES: dict[Side, list[str]] = {
    "user": "utterance question instruction query request prompt problem input 问题 提问".split(),
    "assistant": "response output completion answer reply target solution 回答 答案".split(),
}
_NAMES = [*_PROSE, *_SIDES["assistant"], *_SIDES["user"]]
_ROWS_SURVEYED, _TITLE_ROWS = 1000, 10


@dataclass(frozen=True, slots=True)
class Row:
    position: Position
    value: Any  # a line, an object, or a list of cells
    field: str  # the name of the field that was read, such as "instances.output"
    texts: dict[Address, str]  # empty where the row lacks the field

    def replaced(self, texts: Mapping[Address, str]) -> Any:
        """A copy of the value with other texts at those addresses."""
        value = self.value
        for address, text in texts.items():
            value = _with(value, address, text)
        return value


def read_corpus(path: Path, field: str | None = None, side: Side = "assistant") -> Iterator[Row]:
    """Every row of a file or folder. An unreadable one is an error.

    `field` is a name, a dotted name or a column's number from 1. Without it, a usual name is
    looked for, and then the longest text; `side` chooses between a question and its answer.
    """
    found = False
    for file in corpus_files(path):
        values = _values(file, field)
        first = list(islice(values, _ROWS_SURVEYED))
        chosen = _choose(file, [value for _, value in first], field, side)
        for place, value in chain(first, values):
            texts = {at: text for name, at, text in _strings(value) if name == chosen}
            found = found or bool(texts)
            yield Row(Position(file, place), value, chosen, texts)
    if not found:
        raise BadInput(f"{path} holds no text. Check the path.")


def side_of(field: str) -> Side | None:
    """Whose words a field holds, if its name tells."""
    name = field.rpartition(".")[2]
    return next((side for side, names in _SIDES.items() if name in names), None)


def holds_conversations(path: Path) -> bool:
    """Is it a run, or logs in a format that `gate` imports, rather than a plain corpus?"""
    if is_run(path):
        return True
    files = (file for file in corpus_files(path) if file.suffix.lower() not in (*TABLES, *TEXTS))
    records = (value for file in files for _, value in islice(file_records(file), 20))
    return any(map(_is_conversation, islice(records, 100)))


def _is_conversation(value: Any) -> bool:
    try:
        return any(log.turns for log in read_record(value)[1])
    except (BadRecord, AttributeError, LookupError, TypeError, ValueError):
        return False


def table_records(file: Path) -> Iterator[tuple[str, Any]]:
    """A CSV or TSV file's rows as log records. A lone question and answer make an exchange."""
    for place, row in _table(file, None):
        if not isinstance(row, dict):
            raise BadInput(f"{file} has no header. Name its columns, such as question and answer.")
        sides = [side_of(_plain(name)) for name in row]
        if sides.count("user") == sides.count("assistant") == 1:
            names = {"user": "instruction", "assistant": "output"}
            columns = zip(sides, row.items(), strict=True)
            row = {names[side] if side else name: cell for side, (name, cell) in columns}
        yield place, {name: cell for name, cell in row.items() if cell.strip()}


def _values(file: Path, field: str | None) -> Iterator[tuple[str, Any]]:
    suffix = file.suffix.lower()
    if suffix in TABLES:
        yield from _table(file, field)
    elif suffix in TEXTS:
        yield from ((f":{number}", line) for number, line in text_lines(file) if line.strip())
    else:
        rows = read_rows(file)
        first = list(islice(rows, 2))
        if len(first) == 1 and (parts := _parts(first[0][1])):
            for key, values in parts.items():
                yield from ((f":{key}[{index}]", value) for index, value in enumerate(values))
        else:
            yield from ((position.place, value) for position, value in chain(first, rows))


def _parts(document: Any) -> dict[str, list[Any]]:
    """The lists of rows in a document such as {"train": [...], "test": [...]}."""
    if not isinstance(document, dict):
        return {}
    if any(isinstance(value, str) and _plain(key) in _NAMES for key, value in document.items()):
        return {}
    return {key: rows for key, rows in document.items() if isinstance(rows, list)}


def _table(file: Path, field: str | None) -> Iterator[tuple[str, Any]]:
    """Objects under a header, which titles may stand above; lists of cells where there is none."""
    rows = [(line, cells) for line, cells in table_rows(file) if any(map(str.strip, cells))]
    known = {*_NAMES, "id", "label", *([_plain(field)] if field and not field.isdecimal() else [])}
    start = next((n for n, row in enumerate(rows[:_TITLE_ROWS]) if _is_header(row[1], known)), -1)
    if start < 0 and _heads_numbers([cells for _, cells in rows[:_TITLE_ROWS]]):
        start = 0
    header = rows[start][1] if start >= 0 else []
    for line, cells in rows[start + 1 :]:
        yield f":{line}", by_column(f"{file}:{line}", header, cells) if header else cells


def _is_header(cells: list[str], known: set[str]) -> bool:
    if any(len(cell.split()) > 3 for cell in cells):
        return False
    return any(_plain(cell) in known or _plain(cell).split("_")[-1] in known for cell in cells)


def _heads_numbers(rows: list[list[str]]) -> bool:
    """Has a column of numbers a name in the first row?"""
    columns = ([cell.strip().isdecimal() for cell in column] for column in zip(*rows, strict=False))
    return len(rows) > 2 and any(not first and all(rest) for first, *rest in columns)


def _strings(value: Any, name: str = "", at: Address = ()) -> Iterator[tuple[str, Address, str]]:
    """(field, address, text). The items of a row that is a list are columns; deeper, one field."""
    if isinstance(value, str):
        if value.strip():
            yield name, at, value
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from _strings(item, f"{name}.{_plain(key)}".lstrip("."), (*at, key))
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from _strings(item, name if at else str(index + 1), (*at, index))


def _choose(file: Path, values: list[Any], field: str | None, side: Side) -> str:
    sizes: Counter[str] = Counter()
    for value in values:
        for name, _, text in _strings(value):
            sizes[name] += sum(map(str.isalpha, words(text[:1000])))
    longest_first = [name for name, _ in sizes.most_common()]
    if field and longest_first not in ([], [""]):
        wanted = _plain(field)
        for name in sorted(longest_first, key=len):
            if f".{name}".endswith(f".{wanted}"):
                return name
        names = ", ".join(longest_first[:12])
        raise BadInput(f"{file} has no text under {field!r}. Its fields with text are: {names}.")
    # An answer that is only a number or a letter is a label.
    prose = [name for name in longest_first if sizes[name] > len(values)]
    usual = (
        name
        for wanted in (*_PROSE, *_SIDES[side], *_NAMES)
        for name in prose
        if name.rpartition(".")[2] == wanted
    )
    return next(chain(usual, longest_first), "")


def _plain(name: str) -> str:
    return name.strip().lower()


def _with(value: Any, address: Address, text: str) -> Any:
    if not address:
        return text
    copy = value.copy()
    copy[address[0]] = _with(value[address[0]], address[1:], text)
    return copy
