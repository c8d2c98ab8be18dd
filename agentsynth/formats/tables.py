"""Lines and cells out of text files: .txt, CSV and TSV."""

import csv
import io
from collections import Counter
from pathlib import Path

from agentsynth.errors import BadInput

TABLES = (".csv", ".tsv")
TEXTS = (".txt", ".text", "")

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
        if delimiter == "\t":  # most programs write TSV without quoting
            return [(line, cells.split("\t")) for line, cells in text_lines(file)]
        line = rows[-1][0] + 1 if rows else 1
        raise BadInput(
            f"{file}:{line} has a stray quote ({error}). Put the cell in quotes, and double those"
            " inside it."
        ) from error
    return rows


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
    rows = csv.reader(io.StringIO(text[:100_000]), delimiter=delimiter)
    widths = [len(row) for row in rows if row]
    usual = max(set(widths), key=widths.count, default=1)
    even = widths.count(usual) / max(len(widths), 1)
    return even if usual > 1 else even / 2
