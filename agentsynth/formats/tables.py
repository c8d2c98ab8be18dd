"""Lines and cells out of text files: .txt, CSV and TSV."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from agentsynth.errors import BadInput

TABLES = (".csv", ".tsv")
TEXTS = (".txt", ".text", "")
_QUOTED_CELL = re.compile(r'(?:^|\t) *"(?:[^"]|"")*+" *(?=\t|$)', re.MULTILINE)
_MEND = "Put the cell in quotes, and double those inside it."

csv.field_size_limit(1 << 30)


def text_lines(file: Path) -> list[tuple[int, str]]:
    return list(enumerate(_text(file).split("\n"), 1))


def table_rows(file: Path) -> list[tuple[int, list[str]]]:
    """(line, cells). The delimiter is the one that splits the rows most evenly."""
    text = _text(file)
    delimiters = "\t,;|" if file.suffix.lower() == ".tsv" else ",;\t|"
    delimiter = max(delimiters, key=lambda each: _evenness(text, each))
    _, *later = text.partition("\n")[0].split(delimiter)
    spaced = bool(later) and all(cell.startswith(" ") for cell in later)
    # Unless strict, a stray quote swallows every row up to the next one.
    reader = csv.reader(
        io.StringIO(text), delimiter=delimiter, skipinitialspace=spaced, strict=True
    )
    rows: list[tuple[int, list[str]]] = []
    try:
        for cells in reader:
            rows.append((reader.line_num, cells))
    except csv.Error as error:
        stray = f"{file}:{rows[-1][0] + 1 if rows else 1} has a stray quote"
        if delimiter != "\t":
            raise BadInput(f"{stray} ({error}). {_MEND}") from error
        if quoted := _QUOTED_CELL.search(text):
            line = text.count("\n", 0, quoted.start()) + 1
            raise BadInput(
                f"{stray}, and line {line} has a cell in quotes, so it is unclear whether quotes"
                f" are part of the text. {_MEND}"
            ) from error
        # Most programs write TSV without quoting.
        return [(line, cells.split("\t")) for line, cells in text_lines(file)]
    if delimiter == "\t":
        _refuse_swallowed_rows(file, text, rows)
    return rows


def _refuse_swallowed_rows(file: Path, text: str, rows: list[tuple[int, list[str]]]) -> None:
    """Two stray quotes, as in `"Hi` and `a nail of 5"`, make one cell of the rows between them."""
    lines, start = text.split("\n"), 0
    for end, cells in rows:
        spanned = [line for line in lines[start:end] if line.strip()]
        alike = len({line.strip().count("\t") for line in spanned}) == 1
        if len(spanned) > 1 and alike and any("\t" in cell for cell in cells):
            raise BadInput(
                f"{file}:{start + 1} opens a quote that line {end} closes, but each of those lines"
                f" looks like a row. If they are one cell, save the table as CSV. If not: {_MEND}"
            )
        start = end


def by_column(place: str, header: list[str], cells: list[str]) -> dict[str, str]:
    """A column with no name, or with another's, goes by its number."""
    if any(map(str.strip, cells[len(header) :])):
        raise BadInput(f"{place} has more cells than its header. Put its text in quotes.")
    uses = Counter(header)
    return {
        name if name.strip() and uses[name] == 1 else str(number): cell
        for number, (name, cell) in enumerate(zip(header, cells, strict=False), 1)
    }


def _text(file: Path) -> str:
    not_utf8 = BadInput(f"{file} is not UTF-8 text. Save it as UTF-8.")
    try:
        text = file.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise not_utf8 from error
    if "\0" in text:
        raise not_utf8
    return text


def _evenness(text: str, delimiter: str) -> float:
    """The share of the first rows that it splits into the same number of columns.

    A file of one column splits evenly on nothing, and keeps the commas of its sentences.
    """
    head = text[:100_000]
    shares = [_even_share(csv.reader(io.StringIO(head), delimiter=delimiter))]
    if delimiter == "\t":  # a stray quote must not hide the tabs that follow it
        shares.append(_even_share(line.split("\t") for line in head.split("\n") if line))
    return max(shares)


def _even_share(rows: Iterable[list[str]]) -> float:
    widths = [len(row) for row in rows if row]
    usual = max(set(widths), key=widths.count, default=1)
    even = widths.count(usual) / max(len(widths), 1)
    return even if usual > 1 else even / 2
