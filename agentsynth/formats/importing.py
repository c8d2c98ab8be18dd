"""Importing log files into a run."""

import hashlib
import secrets
from collections.abc import Iterable
from pathlib import Path

from agentsynth.errors import BadInput
from agentsynth.formats.anonymize import Anonymizer
from agentsynth.formats.assemble import Origin, Supplied, assemble
from agentsynth.formats.corpus import table_records
from agentsynth.formats.folders import log_files, not_read, visible_files
from agentsynth.formats.log import BadRecord
from agentsynth.formats.recognise import file_records, read_record
from agentsynth.formats.rows import read_rows
from agentsynth.formats.tables import TABLES
from agentsynth.formats.tools import read_tools
from agentsynth.progress import SILENT, Progress
from agentsynth.records import Trajectory, digest
from agentsynth.store import Run, is_run
from agentsynth.store.imports import (
    ANONYMIZE_KEY,
    FileImport,
    begin_import,
    import_drops,
    imported_files,
    vanished_files,
)
from agentsynth.store.ledger import Ledger
from agentsynth.store.rejections import following_rejections

_READERS = 3  # raise it when a record comes to be read differently, so that files are read again


def import_logs(
    run: Run,
    paths: Iterable[Path],
    *,
    tools: Path | None = None,
    system: Path | None = None,
    anonymize: bool = False,
    progress: Progress = SILENT,
) -> None:
    """Store every conversation in the files and folders, and a rejection for each bad record.

    A file is imported whole or not at all. One that the run already holds is skipped, unless it or
    the options have changed; then it replaces its earlier self.
    """
    files = [file for path in paths for file in _files(Path(path), progress)]
    supplied = _read_supplied(tools, system)
    anonymizer = _anonymizer(run, anonymize)
    options = digest([_READERS, supplied.system, supplied.tools])
    reviewed = Ledger(run.folder).by_trajectory
    progress.start("Importing")
    with following_rejections(run):
        for file in files:
            with file.open("rb") as content:
                fingerprint = hashlib.file_digest(content, "sha256").hexdigest()
            with run.transaction():
                if entry := begin_import(run, file, fingerprint, options, reviewed):
                    _import_file(file, entry, supplied, anonymizer, progress)
                else:
                    progress.note(f"{file} is already in the run.")
    if gone := vanished_files(run):
        more = f" and {len(gone) - 1:,} more files" if gone[1:] else ""
        progress.note(
            f"The run keeps what it read from {gone[0]}{more}, now moved or deleted."
            " To be rid of that, gate into a new --out."
        )
    if files and not any(file.conversations for file in imported_files(run)):
        first = next(import_drops(run), None)
        cause = f"{first.id}: {first.evidence}" if first else "the input is empty"
        raise BadInput(f"Found no conversation to import; {cause}.")


def _files(path: Path, progress: Progress) -> list[Path]:
    files = log_files(path)
    if path.is_dir():
        others = set(visible_files(path)).difference(files)
        for note in not_read(path, sorted(each for each in others if not is_run(each))):
            progress.note(note)
    return files


def _import_file(
    file: Path,
    entry: FileImport,
    supplied: Supplied,
    anonymizer: Anonymizer | None,
    progress: Progress,
) -> None:
    read = table_records if file.suffix.lower() in TABLES else file_records
    for place, value in read(file):
        try:
            trajectories = read_trajectories(value, entry.name, place, supplied)
        except BadRecord as bad:
            # Evidence quotes the record, and a quotation cannot be anonymized out of context.
            evidence = str(bad).partition(": ")[0] if anonymizer else str(bad)
            entry.reject(place, bad.reason, evidence)
        else:
            for trajectory in trajectories:
                entry.add(anonymizer.trajectory(trajectory) if anonymizer else trajectory)
        progress.advance()
    entry.finish()


def read_trajectories(value: object, file: str, place: str, supplied: Supplied) -> list[Trajectory]:
    """The conversations of one record. Raises BadRecord."""
    try:
        name, logs = read_record(value)
        return [
            assemble(log, Origin(file, place, name, rollout), supplied)
            for rollout, log in enumerate(logs)
        ]
    except KeyError as error:
        raise BadRecord("malformed", f"the field {error} is missing") from error
    except (AttributeError, IndexError, RecursionError, TypeError, ValueError) as error:
        if "surrogates" in str(error) or "unicode" in str(error):
            raise BadRecord("unreadable", "the text holds half of a surrogate pair") from error
        detail = " ".join(str(error).split())
        raise BadRecord("malformed", f"a field has the wrong type: {detail:.200}") from error


def _read_supplied(tools: Path | None, system: Path | None) -> Supplied:
    try:
        schemas = [tool for _, row in read_rows(tools) for tool in read_tools(row)] if tools else []
    except BadRecord as bad:
        raise BadInput(f"{tools} must be a JSON list of tool schemas, but {bad}.") from bad
    try:
        return Supplied(system.read_text("utf-8-sig").strip() if system else "", schemas)
    except (OSError, UnicodeDecodeError) as error:
        raise BadInput(f"Cannot read {system} as UTF-8 text: {error}.") from error


def _anonymizer(run: Run, wanted: bool) -> Anonymizer | None:
    """A run that was begun anonymized stays so. Its key is random, so no guess can be tested."""
    key = run.setting(ANONYMIZE_KEY)
    if wanted and key is None:
        if any(file.conversations for file in imported_files(run)):
            raise BadInput(
                f"{run.folder} already holds logs that were not anonymized. Choose another --out."
            )
        key = secrets.token_hex(16)
        run.set_setting(ANONYMIZE_KEY, key)
    return Anonymizer(key) if key else None
