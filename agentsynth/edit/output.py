"""Writing the edited file, and the log of what was done to it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from agentsynth.gate.leaks import redact
from agentsynth.gate.output import encode
from agentsynth.text.printable import printable


def lines(file: Path) -> Iterator[tuple[str, str, str]]:
    """(byte order mark, text, line end), from which the file's bytes can be put together again."""
    with file.open(encoding="utf-8", errors="surrogateescape", newline="") as text:
        for line in text:
            body = line.rstrip("\r\n")
            bare = body.lstrip("\ufeff")
            yield body[: len(body) - len(bare)], bare, line[len(body) :]


class Rows:
    """Writes every row as a line of JSON."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file

    def keep(self, value: Any) -> None:
        self.replace("", value)

    def replace(self, place: str, value: Any) -> None:
        self._file.write(encode(value) + b"\n")

    def finish(self) -> None:
        pass


class Copy(Rows):
    """Copies a file with a row on each line, byte for byte but for the lines that change."""

    def __init__(self, file: BinaryIO, source: Path, *, is_json: bool) -> None:
        super().__init__(file)
        self._lines = enumerate(lines(source), 1)
        self._is_json = is_json

    def keep(self, value: Any) -> None:
        pass

    def replace(self, place: str, value: Any) -> None:
        for number, (mark, text, end) in self._lines:
            if place == f":{number}":
                self._write(mark, encode(value).decode() if self._is_json else value, end)
                return
            self._write(mark, text, end)

    def finish(self) -> None:
        for _, line in self._lines:
            self._write(*line)

    def _write(self, *parts: str) -> None:
        self._file.write("".join(parts).encode(errors="surrogateescape"))


class Log:
    def __init__(self, file: TextIO, name: str) -> None:
        self._file = file
        self._name = name

    def add(self, place: str, what: str, evidence: str) -> str:
        """Returns the evidence as it may be shown."""
        where, quoted = self._name + place, redact(printable(" ".join(evidence.split())))
        self._file.write(f"{where}\t{what}\t{quoted}\n")
        return f"{where}: {quoted}"


def log_path(out: Path) -> Path:
    return out.with_name(f"{out.name}.log")


@contextmanager
def staged(out: Path, scratch: Path) -> Iterator[tuple[BinaryIO, TextIO]]:
    """The output and its log, which appear only once both are whole."""
    rows, log = scratch / "rows", scratch / "log"
    with (
        rows.open("wb") as rows_file,
        log.open("w", encoding="utf-8", errors="replace") as log_file,
    ):
        yield rows_file, log_file
    log.replace(log_path(out))
    rows.replace(out)
