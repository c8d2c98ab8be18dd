"""Which log files a run holds, and which of their records it rejected."""

from collections import defaultdict
from collections.abc import Container, Iterator
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path

from agentsynth.records import Drop, Trajectory, digest
from agentsynth.store.run import Run

ANONYMIZE_KEY = "anonymize_key"  # the run's setting
_POSITIONS_PER_FILE = 1 << 32


@dataclass(frozen=True, slots=True)
class ImportedFile:
    name: str
    sha256: str
    conversations: int
    rejected: int


class FileImport:
    """Stages one file's records. The caller's transaction makes them all or nothing."""

    def __init__(self, run: Run, number: int, name: str, reviewed: dict[str, list[str]]) -> None:
        self.name = name
        self._reviewed = reviewed
        self._run = run
        self._number = number
        self._added = 0
        self._rejected = 0

    def add(self, trajectory: Trajectory) -> None:
        # An id holds the record's position, and a rejection must outlast a line added above it.
        if self._reviewed and (ids := self._reviewed.get(content_key(trajectory))):
            free = (name for name in ids if not self._run.trajectory(name))
            trajectory.id = next(free, None) or digest([trajectory.id, ids])
        self._run.add_trajectory(self._number * _POSITIONS_PER_FILE + self._added, trajectory)
        self._added += 1

    def reject(self, place: str, reason: str, evidence: str) -> None:
        self._run.db.execute(
            "INSERT INTO import_rejections VALUES (?, ?, ?, ?)",
            (self._number, place, reason, evidence.encode(errors="replace").decode()),
        )
        self._rejected += 1

    def finish(self) -> None:
        self._run.db.execute(
            "UPDATE imported_files SET conversations = ?, rejected = ? WHERE number = ?",
            (self._added, self._rejected, self._number),
        )


def begin_import(
    run: Run, file: Path, sha256: str, options: str, reviewed: Container[str]
) -> FileImport | None:
    """Make room for a file, removing an earlier version. None if the run holds this one."""
    path = str(file.resolve())
    # A file with the same name and bytes elsewhere is the same file, moved.
    earlier = run.db.execute(
        "SELECT number, name, path, sha256, options FROM imported_files"
        " WHERE path = ?1 OR (name = ?2 AND sha256 = ?3) ORDER BY path != ?1",
        (path, file.name, sha256),
    ).fetchone()
    if earlier is None:
        name = _free_name(run, file)
        (number,) = run.db.execute(
            "INSERT INTO imported_files (name, path, sha256, options) VALUES (?, ?, ?, ?)"
            " RETURNING number",
            (name, path, sha256, options),
        ).fetchone()
        return FileImport(run, number, name, {})
    number, name, was_at, *version = earlier
    if not Path(was_at).exists():
        run.db.execute("UPDATE imported_files SET path = ? WHERE number = ?", (path, number))
    if version == [sha256, options]:
        return None
    its_own = "FROM trajectories WHERE NOT superseded AND position >= ?1 AND position < ?1 + ?2"
    positions = number * _POSITIONS_PER_FILE, _POSITIONS_PER_FILE
    found = run.db.execute(f"SELECT id {its_own} ORDER BY position", positions)
    ids = defaultdict(list)  # of those that people have decided on, by their content
    for trajectory in filter(None, [run.trajectory(each) for (each,) in found if each in reviewed]):
        ids[content_key(trajectory)].append(trajectory.id)
    run.db.execute(f"DELETE {its_own}", positions)
    run.db.execute("DELETE FROM import_rejections WHERE file = ?", (number,))
    run.db.execute(
        "UPDATE imported_files SET sha256 = ?, options = ? WHERE number = ?",
        (sha256, options, number),
    )
    return FileImport(run, number, name, ids)


def content_key(trajectory: Trajectory) -> str:
    return digest([trajectory.outcome, trajectory.tools, trajectory.messages()])


def _free_name(run: Run, file: Path) -> str:
    """The file's name, with as many of its folders as it takes to differ from the others."""
    parts = file.resolve().parts
    longer = ("/".join(parts[-length:]) for length in range(1, len(parts)))
    numbered = (f"{file.name}~{number}" for number in count(2))
    taken = "SELECT 1 FROM imported_files WHERE name = ?"
    return next(
        name for name in chain(longer, numbered) if not run.db.execute(taken, (name,)).fetchone()
    )


def imported_files(run: Run) -> list[ImportedFile]:
    rows = run.db.execute(
        "SELECT name, sha256, conversations, rejected FROM imported_files ORDER BY number"
    )
    return [ImportedFile(*row) for row in rows]


def vanished_files(run: Run) -> list[str]:
    """The names of those that are no longer where they were. Their conversations stay."""
    rows = run.db.execute("SELECT name, path FROM imported_files ORDER BY number")
    return [name for name, path in rows if not Path(path).exists()]


def is_imported(run: Run, file: Path) -> bool:
    query = "SELECT 1 FROM imported_files WHERE path = ?"
    return run.db.execute(query, (str(file.resolve()),)).fetchone() is not None


def is_anonymized(run: Run) -> bool:
    return run.setting(ANONYMIZE_KEY) is not None


def import_drops(run: Run) -> Iterator[Drop]:
    """The rejected records. Each id is a position, such as `logs.jsonl:12`."""
    rows = run.db.execute(
        "SELECT name || place, reason, evidence FROM import_rejections"
        " JOIN imported_files ON number = file ORDER BY file, import_rejections.rowid"
    )
    return (Drop(position, "import", reason, evidence) for position, reason, evidence in rows)
