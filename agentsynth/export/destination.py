"""An export's files, which appear together or not at all."""

import hashlib
import json
import re
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TextIO

from agentsynth.errors import BadInput
from agentsynth.export.containers import JsonLines, ParquetTable
from agentsynth.export.trainers.base import Trainer
from agentsynth.records import Json

CARD_MARK = "generated_by: agentsynth"
SPLITS = ("train", "validation")
_SUFFIXES = (".jsonl", ".parquet")


class Destination:
    """`out` is a folder, or the training file, with the other files beside it."""

    def __init__(self, out: Path, trainer: Trainer) -> None:
        self.is_folder = out.is_dir() or not (out.is_file() or _names_a_data_file(out))
        self.suffix = trainer.suffixes[0] if self.is_folder else out.suffix.lower()
        if self.suffix not in trainer.suffixes:
            raise BadInput(
                f"This format cannot be written to {out.name}. Name a folder, or a"
                f" {' or '.join(trainer.suffixes)} file."
            )
        self.folder = out if self.is_folder else out.parent
        self.name = out.resolve().name if self.is_folder else out.stem
        prefix = "" if self.is_folder else f"{out.stem}."
        self.data = {split: self.folder / f"{prefix}{split}{self.suffix}" for split in SPLITS}
        self.card = self.folder / ("README.md" if self.is_folder else f"{prefix}card.md")
        self.left_out = self.folder / f"{prefix}left-out.txt"
        self.origins = self.folder / f"{prefix}origins.txt"
        if not self.is_folder:
            self.data["train"] = out
        elif any(out.glob("[!.]*")) and not self._holds_an_export():
            raise BadInput(f"{out} holds other files. Name a new folder for --out.")

    def _holds_an_export(self) -> bool:
        return self.card.is_file() and CARD_MARK.encode() in self.card.read_bytes()

    def earlier_export(self) -> str:
        """What the card of the export that is there now says of it."""
        text = self.card.read_text("utf-8", "replace") if self._holds_an_export() else ""
        return next(iter(re.findall(r"(?m)^([\d,]+ rows in .*) by agentsynth", text)), "")

    @contextmanager
    def staged(self) -> Iterator["Staging"]:
        self.folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".export-", dir=self.folder) as scratch:
            with ExitStack() as open_files:
                yield Staging(self, Path(scratch), open_files)
            # An earlier export's validation rows may be among this one's training rows.
            for stale in self.earlier_files():
                stale.unlink(missing_ok=True)
            for file in Path(scratch).iterdir():
                file.replace(self.folder / file.name)

    def earlier_files(self) -> list[Path]:
        if not self._holds_an_export():
            return []
        if not self.is_folder:
            return [self.data["validation"], self.left_out, self.origins]
        data = (self.folder / f"{split}{suffix}" for split in SPLITS for suffix in _SUFFIXES)
        return [*data, self.left_out, self.origins, self.folder / "dataset_info.json"]


class Staging:
    def __init__(self, destination: Destination, scratch: Path, open_files: ExitStack) -> None:
        self._destination = destination
        self._scratch = scratch
        self._open_files = open_files
        self._writers: dict[str, JsonLines | ParquetTable] = {}
        self._left_out = open_files.enter_context(
            (scratch / destination.left_out.name).open("w", encoding="utf-8")
        )

    def add_row(self, split: str, row: Json) -> None:
        if split not in self._writers:
            path = self._scratch / self._destination.data[split].name
            writer = JsonLines(path) if self._destination.suffix == ".jsonl" else ParquetTable(path)
            self._writers[split] = self._open_files.enter_context(closing(writer))
        self._writers[split].add(row)

    def add_left_out(self, sample: str, reason: str, evidence: str) -> None:
        self._left_out.write(f"{sample}\t{reason}\t{' '.join(evidence.split())}\n")

    @cached_property
    def _origins(self) -> TextIO:
        path = self._scratch / self._destination.origins.name
        return self._open_files.enter_context(path.open("w", encoding="utf-8"))

    def add_origin(self, split: str, row: int, origin: str, place: str) -> None:
        self._origins.write(f"{split}\t{row}\t{origin}\t{' '.join(place.split())}\n")

    def finish_rows(self) -> dict[str, str]:
        """Close the data files, and give the SHA-256 of each by split."""
        self._open_files.close()
        digests = {}
        for split in self._writers:
            with (self._scratch / self._destination.data[split].name).open("rb") as file:
                digests[split] = hashlib.file_digest(file, "sha256").hexdigest()
        return digests

    def add_card(self, text: str) -> None:
        (self._scratch / self._destination.card.name).write_text(text, "utf-8")

    def add_index(self, name: str, entries: Json) -> None:
        """Write a trainer's list of datasets, keeping those of the user's own."""
        index, earlier = self._destination.folder / name, {}
        if index.exists() and not self._destination.is_folder:
            try:
                earlier = dict(json.loads(index.read_text("utf-8-sig")))
            except (TypeError, ValueError) as error:
                raise BadInput(f"Cannot add to {index}: {error}. Repair it first.") from error
        ours = {path.name for path in self._destination.data.values()}
        kept = {key: entry for key, entry in earlier.items() if entry.get("file_name") not in ours}
        text = json.dumps(kept | entries, indent=2, ensure_ascii=False)
        (self._scratch / name).write_text(f"{text}\n", "utf-8")


def _names_a_data_file(out: Path) -> bool:
    return out.suffix.lower() in (*_SUFFIXES, ".json", ".gz", ".csv", ".txt")
