"""Which files of a folder are read, and saying which are not."""

import re
from collections.abc import Collection, Iterator
from pathlib import Path

from agentsynth.errors import BadInput
from agentsynth.store import is_run

_ROWS = re.compile(r"\.(jsonl?|ndjson)(\.gz)?$|\.parquet$", re.IGNORECASE)
_PLAIN = (".txt", ".csv", ".tsv")
# Files that describe the data beside them. `license_plates.csv` is none.
_ABOUT_THE_DATA = re.compile(
    r"(licen[cs]e|readme|notice)(?-i:[-_][A-Z\d.-]+)?(\.(txt|md|rst))?|dataset_infos?\.json",
    re.IGNORECASE,
)
_NAMED = 5


def log_files(path: Path) -> list[Path]:
    """The file itself, or a folder's JSON and Parquet files, leaving out those of runs."""
    if path.is_file():
        return [path]
    files = [file for file in visible_files(path) if _ROWS.search(file.name) and file.is_file()]
    if not files:
        raise BadInput(f"{path} holds no .json, .jsonl, .jsonl.gz or .parquet file.")
    return files


def corpus_files(path: Path) -> list[Path]:
    """Likewise, with text files and tables. There may be none."""
    if path.is_file():
        return [path]
    return [file for file in visible_files(path) if is_corpus_file(file)]


def is_corpus_file(file: Path) -> bool:
    return (bool(_ROWS.search(file.name)) or file.suffix.lower() in _PLAIN) and file.is_file()


def visible_files(folder: Path) -> Iterator[Path]:
    """At any depth. A run, or a link to a folder, stands for itself and is not entered."""
    if not folder.is_dir():
        raise BadInput(f"{folder} is not a file or a folder. Check the path.")
    for entry in sorted(folder.glob("[!.]*")):
        if not entry.is_dir():
            if not _ABOUT_THE_DATA.fullmatch(entry.name):
                yield entry
        elif entry.is_symlink() or is_run(entry):
            yield entry
        else:
            yield from visible_files(entry)


def not_read(folder: Path, files: Collection[Path]) -> Iterator[str]:
    """A sentence that names `files`, if there are any."""
    if names := [str(file.relative_to(folder)) for file in files]:
        more = f" and {len(names) - _NAMED:,} more" if len(names) > _NAMED else ""
        yield f"Not read in {folder}: {', '.join(names[:_NAMED])}{more}."
