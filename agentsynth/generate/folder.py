"""The output: a scenario folder, what became of each proposal, and the models' answers."""

import json
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from agentsynth.errors import BadInput
from agentsynth.files import write_whole
from agentsynth.generate.results import Generation
from agentsynth.records import Json, digest
from agentsynth.scenario.copying import ANOTHER_OUT, file_in
from agentsynth.scenario.document import read_text
from agentsynth.scenario.dumping import with_cases_last

_ANSWERS = ".answers.db"
_HEADER = "# Written by `agentsynth generate` ({}). Each of the `cases` has passed `check`.\n"


@dataclass
class Folder:
    path: Path
    name: str  # the scenario's
    answers: sqlite3.Connection

    @property
    def file(self) -> Path:
        return file_in(self.path, self.name)

    @classmethod
    @contextmanager
    def open(cls, path: Path, name: str, settings: Json, against: list[Path]) -> Iterator["Folder"]:
        """Refuses a folder in which anything would be overwritten that this did not write."""
        if path.is_file() or (any(path.glob("[!.]*")) and not (path / _ANSWERS).exists()):
            raise BadInput(f"{path} holds files that `generate` did not write. {ANOTHER_OUT}")
        path.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path / _ANSWERS, timeout=0, check_same_thread=False)) as db:
            try:
                db.executescript(
                    """PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE;
                    CREATE TABLE IF NOT EXISTS answers (key TEXT PRIMARY KEY, text TEXT);
                    CREATE TABLE IF NOT EXISTS settings (name TEXT PRIMARY KEY, value TEXT);
                    COMMIT;"""
                )
            except sqlite3.Error as error:
                raise BadInput(
                    f"Cannot use {path} ({error}). Is `generate` running on it?"
                ) from None
            folder = cls(path, name, db)
            folder._resume(settings, against)
            yield folder

    def _resume(self, settings: Json, against: list[Path]) -> None:
        given = {name: json.dumps(value, sort_keys=True) for name, value in settings.items()}
        stored = dict(self.answers.execute("SELECT name, value FROM settings"))
        begun = self.answers.execute("SELECT 1 FROM answers").fetchone()
        if begun and (changed := [name for name in given if stored.get(name) != given[name]]):
            raise BadInput(f"{self.path} was generated with another {changed[0]}. {ANOTHER_OUT}")
        names = [path.resolve().name for path in against]
        for name in json.loads(stored.get("against", "[]")) if begun else ():
            if name not in names:
                raise BadInput(
                    f"{self.path} was generated with --against {name}, whose items would come back"
                    " in. Name it again, or choose another --out."
                )
        given["against"] = json.dumps(names)
        with self.answers:
            self.answers.executemany("REPLACE INTO settings VALUES (?, ?)", given.items())
        self._require_unedited()

    def _require_unedited(self) -> None:
        if self.file.exists():
            header, _, body = read_text(self.file).partition("\n")
            if f"{header}\n" != _HEADER.format(digest(body)):
                raise BadInput(f"{self.file} has been edited, which would be undone. {ANOTHER_OUT}")

    def write(self, data: Json, home: Path, generation: Generation) -> None:
        """With no cases there is no scenario file, since it would draw the seeds instead."""
        self._require_unedited()
        if data["cases"]:
            if not self.file.parent.exists():
                hidden = self.path / f".{self.name}"
                shutil.rmtree(hidden, ignore_errors=True)
                shutil.copytree(home, hidden, symlinks=True)
                hidden.rename(self.file.parent)
            body = with_cases_last(data, data["cases"])
            write_whole(self.file, _HEADER.format(digest(body)) + body)
            generation.scenario = str(self.file)
        else:
            self.file.unlink(missing_ok=True)
        lines = (f"{outcome.model_dump_json()}\n" for outcome in generation.outcomes)
        write_whole(self.path / "proposals.jsonl", "".join(lines))
        write_whole(self.path / "report.json", f"{generation.model_dump_json(indent=2)}\n")
