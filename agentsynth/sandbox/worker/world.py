"""A scenario's code and starting state, built once and inherited by every episode."""

from __future__ import annotations

import base64
import json
import os
import random
import sys
import traceback
import types
from typing import Any, Callable

from . import clock, commands, files
from .databases import JsonState, SqliteState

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
        self.state = SqliteState() if spec["json"] is None else JsonState(json.loads(spec["json"]))
        clock.stop_clock(self.now)
        clock.reseed("setup")
        if isinstance(self.state, SqliteState):
            clock.stop_sql_clock(self.state.db, self.now)
            self.state.db.executescript(spec["sql"])
        fixture = [(path, mode, base64.b64decode(data)) for path, mode, data in spec["files"]]
        files.restore(fixture, workspace, self.now)
        self._modules = {name: _import(name, source) for name, source in spec["modules"]}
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
        offered["db"] = self.state.db
        return self.function(hook)(**{name: offered[name] for name in hook["takes"]})


def as_variables(values: dict[str, Any]) -> dict[str, str]:
    return {
        name: value if isinstance(value, str) else json.dumps(value)
        for name, value in values.items()
        if name.isidentifier() and name.isascii()
    }


def _import(name: str, source: str) -> types.ModuleType:
    """From memory: on disk, tools could read solutions and checkers. The tab marks it as ours."""
    module = types.ModuleType(name)
    sys.modules.setdefault(name, module)
    exec(compile(source, f"{name}.py\t", "exec", dont_inherit=True), vars(module))
    return module
