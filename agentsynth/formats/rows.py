"""JSON values out of files: JSON, JSONL, gzip, Parquet, and folders of them."""

import gzip
import json
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO

from pydantic_core import from_json

from agentsynth.errors import BadInput
from agentsynth.formats.folders import log_files
from agentsynth.formats.parquet import parquet_rows

_NOT_UTF8 = "the text is not UTF-8; save the file as UTF-8"
_PARQUET, _GZIP = b"PAR1", b"\x1f\x8b"
_CHUNK = 1 << 22
_BETWEEN_VALUES = re.compile(r"[\s,]*")
_decode = json.JSONDecoder().raw_decode


@dataclass(frozen=True, slots=True)
class Position:
    file: Path
    place: str  # ":12" is line 12; "[0]" is the first value of an array or a table

    def __str__(self) -> str:
        return f"{self.file}{self.place}"


@dataclass(frozen=True, slots=True)
class Unreadable:
    """Stands in for a value that could not be parsed."""

    why: str


def read_rows(path: Path) -> Iterator[tuple[Position, Any]]:
    """Every value in a file or folder, one at a time. The first unreadable one is an error."""
    for file in log_files(path):
        for place, value in file_rows(file):
            if isinstance(value, Unreadable):
                raise BadInput(f"Cannot read {file}{place}: {value.why}.")
            yield Position(file, place), value


def is_packed(file: Path) -> bool:
    """Is it Parquet or gzip, and so has no lines of its own?"""
    return _magic(file).startswith((_PARQUET, _GZIP))


def _magic(file: Path) -> bytes:
    with file.open("rb") as raw:
        return raw.read(4)


def file_rows(file: Path) -> Iterator[tuple[str, Any]]:
    """(place, value or Unreadable). The content tells the container; names often lie."""
    magic = _magic(file)
    if magic == _PARQUET:
        yield from ((f"[{index}]", row) for index, row in enumerate(parquet_rows(file)))
        return
    opener = gzip.open if magic.startswith(_GZIP) else open
    try:
        # Bytes that are not UTF-8 become surrogates, and cost only the record that holds them.
        with opener(file, "rt", encoding="utf-8-sig", errors="surrogateescape") as text:
            by_line = _has_a_value_per_line(text)
            text.seek(0)
            yield from _lines(text) if by_line else _document(text)
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise BadInput(f"{file} is a damaged gzip file ({error}). Copy it again.") from error


def _has_a_value_per_line(text: TextIO) -> bool:
    lines = (line for line in iter(lambda: text.readline(_CHUNK), "") if line.strip())
    first, second = next(lines, "").lstrip(), next(lines, "")
    whole = not isinstance(_parse(first), Unreadable)
    if first.startswith("["):
        return whole and bool(second)
    return whole or not first.startswith("{") or second.startswith("{")


def _lines(text: TextIO) -> Iterator[tuple[str, Any]]:
    for number, line in enumerate(text, 1):
        # Joining files with `cat` leaves their byte order marks at the starts of lines.
        if line := line.lstrip("\ufeff").strip():
            yield f":{number}", _parse(line)


def _parse(line: str) -> Any:
    try:
        return from_json(line.encode())
    except UnicodeEncodeError:
        return Unreadable(_NOT_UTF8)
    except ValueError as error:
        return Unreadable(f"not valid JSON: {str(error).replace('line 1 ', '')}")


def _document(text: TextIO) -> Iterator[tuple[str, Any]]:
    """The items of arrays, and values outside any, holding little more than one in memory."""
    buffer, start, index, lines_behind, in_array = "", 0, 0, 0, False
    while True:
        start = _BETWEEN_VALUES.match(buffer, start).end()  # type: ignore[union-attr]
        if buffer.startswith("]" if in_array else "[", start):
            start, in_array = start + 1, not in_array
            continue
        value, end, problem = _next_value(buffer, start)
        # Near the buffer's end, a number may go on and an error may be none.
        if len(buffer) - end < len("-Infinity") and (
            more := text.read(max(_CHUNK, len(buffer) - start))
        ):
            lines_behind += buffer.count("\n", 0, start)
            buffer, start = buffer[start:] + more, 0
        elif not problem:
            yield f"[{index}]", value
            start, index = end, index + 1
        else:
            if start < len(buffer) or in_array:
                line = lines_behind + buffer.count("\n", 0, end) + 1
                why = f"{problem} at line {line}; the rest of the file was not read"
                yield f"[{index}]", Unreadable(why)
            return


def _next_value(buffer: str, start: int) -> tuple[Any, int, str]:
    """(value, where it ends, "") or (None, where reading stopped, why)."""
    try:
        value, end = _decode(buffer, start)
    except RecursionError:
        return None, start, "nested too deeply"
    except json.JSONDecodeError as error:
        end = len(buffer) if error.msg.startswith("Unterminated") else error.pos
        return None, end, f"not valid JSON ({error.msg.removesuffix(' at')})"
    try:
        buffer[start:end].encode()
    except UnicodeEncodeError:
        value = Unreadable(_NOT_UTF8)
    return value, end, ""
