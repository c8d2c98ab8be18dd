"""A scenario's code and starting state, built once and inherited by every episode."""

from __future__ import annotations

import base64
import json
import os
import random
import sqlite3
import sys
import traceback
import types
from importlib.machinery import ModuleSpec, PathFinder
from typing import Any, Callable

from . import clock, commands, files, frames
from .json_state import JsonState
from .sqlite_state import SqliteState, quoted

SETUP_SECONDS = 120


def explain(error: BaseException) -> str:
    """An exception of the scenario's own code, with the line that raised it."""
    own = [frame for frame in traceback.extract_tb(error.__traceback__) if "\t" in frame.filename]
    where = f" ({own[-1].filename.strip()}, line {own[-1].lineno})" if own else ""
    return f"{type(error).__name__}: {error}{where}"


class World:
    def __init__(self, spec: dict[str, Any], workspace: str) -> None:
        self.spec = spec
        self.now: float = spec["now"]
        os.chdir(workspace)
        os.environ.update(clock.environment(self.now))
        self.state = (
            SqliteState()
            if spec["json"] is None
            else JsonState(json.loads(spec["json"]), spec["modules"])
        )
        self.queried: Any = self.state.db  # what a draw's `sql` reads
        if spec.get("snapshot") and not spec["sql"]:
            self.queried = _as_database(spec["snapshot"])
        if any("url" in tool for tool in spec["tools"].values()):
            import encodings.idna  # noqa: F401
            import http.client  # noqa: F401
        clock.stop_clock(self.now)
        clock.reseed("setup")
        if isinstance(self.state, SqliteState):
            clock.stop_sql_clock(self.state.db, self.now)
            self.state.db.executescript(spec["sql"])
        fixture = [(path, mode, base64.b64decode(data)) for path, mode, data in spec["files"]]
        files.restore(fixture, workspace, self.now)
        sources = _Sources(spec["modules"])
        self._modules = {name: sources.load(name) for name in spec["modules"]}
        if spec["setup"]:
            self.run_hook(spec["setup"], rng=random.Random("setup"))
        self.state.watch()
        self.image = files.capture(workspace)
        self.files = files.FileState(spec["ignore_files"], self.now)
        self.files.changes(workspace)

    def function(self, target: dict[str, Any]) -> Callable[..., Any]:
        found: Callable[..., Any] = getattr(self._modules[target["module"]], target["function"])
        return found

    def run_hook(self, hook: dict[str, Any], **offered: Any) -> Any:
        """Run a setup, draw, solution or checker, passing it what its parameters name."""
        if "command" in hook:
            variables = as_variables(offered.get("slots", {}))
            output, problem = commands.run(hook["command"], variables, SETUP_SECONDS, 4000)
            if problem:
                raise RuntimeError(f"{problem}: {output.decode('utf-8', 'replace').strip()}")
            return None
        offered = {"db": self.state.db, "snapshot": self.spec.get("snapshot", {}), **offered}
        return self.function(hook)(**{name: offered[name] for name in hook["takes"]})


def as_variables(values: dict[str, Any]) -> dict[str, str]:
    return {
        name: value if isinstance(value, str) else json.dumps(value)
        for name, value in values.items()
        if name.isidentifier() and name.isascii()
    }


def _as_database(tables: dict[str, list[dict[str, Any]]]) -> sqlite3.Connection:
    db = sqlite3.connect(":memory:", check_same_thread=False)
    db.row_factory = sqlite3.Row
    for table, rows in tables.items():
        names = dict.fromkeys(name for row in rows for name in row)
        columns = ", ".join(f"json_extract(value, ?) AS {quoted(name)}" for name in names)
        if columns:
            sql = f"CREATE TABLE {quoted(table)} AS SELECT {columns} FROM json_each(?)"
            db.execute(sql, [*(f'$."{name}"' for name in names), frames.encode(rows).decode()])
    return db


class _Sources:
    """Imports the scenario's files from memory: on disk, tools could read its solutions."""

    def __init__(self, sources: dict[str, str]) -> None:
        self._sources = sources
        self._modules: dict[str, types.ModuleType] = {}
        sys.meta_path.append(self)  # last, so that a toolkit named calendar.py hides nothing

    def load(self, name: str) -> types.ModuleType:
        if name not in self._modules:
            module = self._modules[name] = types.ModuleType(name)
            if name not in sys.modules and PathFinder.find_spec(name) is None:
                sys.modules[name] = module
            # The tab marks the file as the scenario's own in tracebacks.
            code = compile(self._sources[name], f"{name}.py\t", "exec", dont_inherit=True)
            exec(code, vars(module))
        return self._modules[name]

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in self._sources else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> types.ModuleType:
        return self.load(spec.name)

    def exec_module(self, module: types.ModuleType) -> None:
        """`create_module` has run it."""
