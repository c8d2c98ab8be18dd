"""Opening a run folder, and reading and writing its tasks and trajectories."""

import fcntl
import json
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from agentsynth.errors import BadInput, InfrastructureError
from agentsynth.files import StrPath
from agentsynth.records import Json, Task, Trajectory, digest
from agentsynth.store.vocabulary import BLOCK, add_vocabulary

FORMAT_VERSION = 1
DATABASE = "run.db"
_CACHED_CONTEXTS = 1024


def is_run(folder: Path) -> bool:
    return (folder / DATABASE).exists()


class Run:
    def __init__(self, folder: Path, db: sqlite3.Connection) -> None:
        self.folder = folder
        self.db = db
        # Bounded, since imported logs may have another system text in every conversation.
        self._context_id = lru_cache(_CACHED_CONTEXTS)(self._store_context)
        self._context = lru_cache(_CACHED_CONTEXTS)(self._read_context)

    @classmethod
    @contextmanager
    def open(cls, folder: StrPath, *, write: bool = False, create: bool = False) -> Iterator["Run"]:
        """Open a run. Any number may read at once; writers exclude each other."""
        folder = Path(folder)
        if not is_run(folder):
            if not create:
                raise BadInput(f"{folder} is not a run: it has no {DATABASE}. Name a run's folder.")
            # Another process may have made the run since we looked.
            others = folder.is_file() or any(folder.glob("[!.]*"))
            if others and not is_run(folder):
                raise BadInput(f"{folder} exists and is not a run. Choose another --out.")
            folder.mkdir(parents=True, exist_ok=True)
        try:
            with ExitStack() as stack:
                if write or create:
                    stack.enter_context(_sole_writer(folder))
                    if not is_run(folder):
                        _create(folder)
                # Under a notebook's event loop, ours runs in another thread while this one waits.
                db = sqlite3.connect(folder / DATABASE, timeout=30, check_same_thread=False)
                stack.callback(db.close)
                _prepare(db, folder)
                yield cls(folder, db)
        except sqlite3.OperationalError as error:
            raise InfrastructureError(
                f"Cannot use {folder / DATABASE}: {error}. Check free space, there and in the"
                " temporary folder, and permissions. What was saved is kept."
            ) from error

    def setting(self, name: str) -> Any:
        row = self.db.execute("SELECT value FROM settings WHERE name = ?", (name,)).fetchone()
        return json.loads(row[0]) if row else None

    def set_setting(self, name: str, value: object) -> None:
        with self.db:
            self.db.execute("REPLACE INTO settings VALUES (?, ?)", (name, json.dumps(value)))

    def add_task(self, position: int, task: Task) -> None:
        """Stage a task. The next commit, such as that of its first trajectory, saves it."""
        data = task.model_dump_json(exclude_defaults=True)
        self.db.execute("INSERT INTO tasks VALUES (?, ?, ?)", (position, task.id, data))

    def task(self, task_id: str) -> Task | None:
        row = self.db.execute("SELECT data FROM tasks WHERE id = ?", (task_id,)).fetchone()
        return Task.model_validate_json(row[0]) if row else None

    def task_at(self, position: int) -> Task | None:
        row = self.db.execute("SELECT data FROM tasks WHERE position = ?", (position,)).fetchone()
        return Task.model_validate_json(row[0]) if row else None

    def task_positions(self) -> dict[str, int]:
        return dict(self.db.execute("SELECT id, position FROM tasks ORDER BY position"))

    def add_trajectory(self, position: int, trajectory: Trajectory) -> None:
        """Stage a trajectory; `commit` saves it. `position` and its rollout fix its order."""
        if trajectory.attempt:
            self.db.execute("UPDATE trajectories SET superseded = 1 WHERE id = ?", (trajectory.id,))
        broken = next((check.name for check in trajectory.checks if not check.passed), "")
        added = self.db.execute(
            f"INSERT INTO trajectories VALUES (?, ?, 0{', ?' * 18})",
            (
                trajectory.id,
                trajectory.attempt,
                position,
                trajectory.rollout,
                trajectory.sampled_for,
                trajectory.task,
                trajectory.scenario,
                trajectory.template,
                trajectory.language,
                trajectory.persona,
                json.dumps(trajectory.modes),
                json.dumps(trajectory.idle_modes),
                trajectory.outcome,
                trajectory.stop_reason,
                trajectory.error if trajectory.outcome == "errored" else broken,
                sum(turn.act == "neutral" for turn in trajectory.turns),
                trajectory.usage.prompt_tokens,
                trajectory.usage.completion_tokens,
                self._context_id(trajectory.system, to_json(trajectory.tools).decode()),
                trajectory.model_dump_json(exclude_defaults=True, exclude={"system", "tools"}),
            ),
        )
        block, place = divmod(added.lastrowid or 0, BLOCK)
        if place == BLOCK - 1:
            add_vocabulary(self.db, block)

    def commit(self) -> None:
        self.db.commit()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Saves all that the block stages, or none of it."""
        try:
            with self.db:
                yield
        except BaseException:
            self._context_id.cache_clear()  # it may name a row that was rolled back
            raise

    def tokens_by_model(self) -> Json:
        """As far as the trajectories tell, for a run that has kept no count of its own."""
        rows = self.db.execute(
            "SELECT json_extract(data, '$.model'), sum(prompt_tokens), sum(completion_tokens)"
            " FROM trajectories WHERE prompt_tokens + completion_tokens GROUP BY 1"
        )
        return {name: {"prompt_tokens": p, "completion_tokens": c} for name, p, c in rows}

    def trajectories(self, *outcomes: str) -> Iterator[Trajectory]:
        """The latest attempt of each trajectory, in an order that ignores finishing time.

        Trajectories with the same context share one `tools` list, so its `id()` can key a cache.
        """
        rows = self.db.execute(
            "SELECT context, data FROM trajectories WHERE NOT superseded"
            " AND (?1 = '[]' OR outcome IN (SELECT value FROM json_each(?1)))"
            " ORDER BY position, rollout, id",
            (json.dumps(outcomes),),
        )
        return (self._load(*row) for row in rows)

    def trajectory(self, trajectory_id: str) -> Trajectory | None:
        row = self.db.execute(
            "SELECT context, data FROM trajectories WHERE id = ? AND NOT superseded",
            (trajectory_id,),
        ).fetchone()
        return self._load(*row) if row else None

    def _store_context(self, system: str, tools: str) -> str:
        context = digest([system, tools])
        self.db.execute("INSERT OR IGNORE INTO contexts VALUES (?, ?, ?)", (context, system, tools))
        return context

    def _read_context(self, context: str) -> tuple[str, list[Json]]:
        query = "SELECT system, tools FROM contexts WHERE id = ?"
        system, tools = self.db.execute(query, (context,)).fetchone()
        return system, json.loads(tools)

    def _load(self, context: str, data: str) -> Trajectory:
        trajectory = Trajectory.model_validate_json(data)
        trajectory.system, trajectory.tools = self._context(context)
        return trajectory


@contextmanager
def _sole_writer(folder: Path) -> Iterator[None]:
    with (folder / ".lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise BadInput(
                f"Another process is writing to {folder}. Wait for it, or choose another --out."
            ) from None
        yield


def _create(folder: Path) -> None:
    """Under another name first, so that a reader never meets a run without tables."""
    for left in folder.glob(f".{DATABASE}*"):
        left.unlink()
    with closing(sqlite3.connect(unfinished := folder / f".{DATABASE}")) as db:
        _prepare(db, folder)
        db.execute("PRAGMA wal_checkpoint(TRUNCATE)")  # closing would hide a full disk
    unfinished.replace(folder / DATABASE)


def _prepare(db: sqlite3.Connection, folder: Path) -> None:
    try:
        version = db.execute("PRAGMA user_version").fetchone()[0]
    except sqlite3.OperationalError:
        raise  # the disk's fault, and not the file's
    except sqlite3.DatabaseError as error:
        raise BadInput(f"Cannot read {folder / DATABASE}: {error}.") from error
    if version > FORMAT_VERSION:
        raise BadInput(
            f"{folder} has format {version}, and this agentsynth reads up to {FORMAT_VERSION}."
            " Upgrade agentsynth."
        )
    if version == 0:
        tables = "".join(file.read_text() for file in sorted(Path(__file__).parent.glob("*.sql")))
        db.execute("PRAGMA journal_mode = WAL")
        db.executescript(f"BEGIN; {tables} PRAGMA user_version = {FORMAT_VERSION}; COMMIT;")
    db.execute("PRAGMA synchronous = NORMAL")
