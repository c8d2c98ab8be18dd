"""The files around a scenario: its fixtures, its system text and its sandbox folder."""

import base64
import json
import sqlite3
import stat
from contextlib import closing
from datetime import UTC
from pathlib import Path

from agentsynth.records import Json
from agentsynth.sandbox.blueprint import Blueprint
from agentsynth.scenario.document import Document, read_text, suggestion
from agentsynth.scenario.services import build_folder, read_services
from agentsynth.scenario.spec import SandboxSpec, ScenarioSpec
from agentsynth.scenario.starter import starter_folder
from agentsynth.scenario.toolkit import Toolkit

MAX_FIXTURE_BYTES = 32 << 20


def system_text(document: Document, spec: ScenarioSpec) -> str:
    if spec.system.file is None:
        text = spec.system.text.strip()
        if "\n" not in text and " " not in text and text.endswith((".md", ".txt")):
            document.complain(("system",), f"looks like a file. Write {{file: {text}}}.")
        return text
    path = document.path.parent / spec.system.file
    if path.is_file():
        return read_text(path).strip()
    document.complain(("system", "file"), f"there is no file {path}. Paths start at the scenario.")
    return ""


def blueprint(name: str, document: Document, spec: ScenarioSpec, toolkit: Toolkit) -> Blueprint:
    sandbox = spec.sandbox
    if sandbox.isolation == "process" and toolkit.runs_commands:
        message = "episodes that run commands cannot share a container. Use `container`."
        document.complain(("sandbox", "isolation"), message)
    state = _fixtures(document, spec)
    if "json" not in state and "sql" not in state and toolkit.wants_dict():
        state["json"] = "{}"
    return Blueprint(
        name,
        sandbox.isolation or ("container" if toolkit.runs_commands or spec.services else "process"),
        _image(document, sandbox, toolkit),
        memory=sandbox.memory,
        disk=sandbox.disk,
        cpus=sandbox.cpus,
        network=sandbox.network,
        call_seconds=spec.limits.call_seconds,
        output_bytes=spec.limits.output_bytes,
        private=(document.path.parent, *toolkit.folders),
        services=read_services(document, spec),
        now=spec.now.replace(tzinfo=UTC).timestamp(),
        modules=toolkit.sources,
        tools=toolkit.tools,
        servers=toolkit.servers,
        setup=toolkit.hook(spec.state.setup, "setup", ("state", "setup")),
        ignore_files=spec.state.ignore,
        **state,
    )


def _image(document: Document, sandbox: SandboxSpec, toolkit: Toolkit) -> str | Path | None:
    if sandbox.build:
        return build_folder(document, sandbox.build, ("sandbox", "build"))
    default = "shell" if toolkit.runs_commands else "python"
    return sandbox.image or _sandbox_folder(document, sandbox.name or default)


def _sandbox_folder(document: Document, name: str) -> Path | None:
    """The nearest sandboxes/NAME above the scenario, or the one that comes with agentsynth."""
    homes = [parent / "sandboxes" for parent in document.path.resolve().parents]
    homes.append(starter_folder("sandboxes"))
    for home in homes:
        if (home / name / "Dockerfile").is_file():
            return home / name
    known = {file.parent.name for home in homes for file in home.glob("*/Dockerfile")}
    fix = f"{suggestion(name, known)} For an image, write {{image: {name}}}."
    document.complain(("sandbox",), f"there is no sandboxes/{name}/Dockerfile. {fix}")
    return None


def _fixtures(document: Document, spec: ScenarioSpec) -> Json:
    state: Json = {}
    for name in spec.state.fixture:
        path = document.path.parent / name
        try:
            _add_fixture(state, path)
        except (ValueError, sqlite3.Error) as error:
            document.complain(("state", "fixture"), f"{path}: {error}.")
    return state


def _add_fixture(state: Json, path: Path) -> None:
    if not path.exists():
        raise ValueError("there is no such file or folder. Paths start at the scenario")
    entries = sorted(path.rglob("*")) if path.is_dir() else [path]
    if sum(entry.lstat().st_size for entry in entries) > MAX_FIXTURE_BYTES:
        raise ValueError(f"it is over {MAX_FIXTURE_BYTES >> 20} MB. Put it in the sandbox's image")
    kind = path.suffix.lower()
    if path.is_dir():
        kept = [entry for entry in entries if "__pycache__" not in entry.parts]
        state.setdefault("files", []).extend(_file(entry, path) for entry in kept)
    elif "json" in state or (kind == ".json" and "sql" in state):
        raise ValueError("a scenario has one `db`: one .json file, or any number of .sql files")
    elif kind == ".json":
        state["json"] = read_text(path)
        try:
            data = json.loads(state["json"])
        except RecursionError:
            raise ValueError("it is nested too deeply, beyond some hundreds of levels") from None
        if not isinstance(data, dict):
            raise ValueError('it should hold an object, such as {"orders": [...]}')
    elif kind == ".sql":
        state["sql"] = state.get("sql", "") + read_text(path) + "\n;"
    elif kind in (".db", ".sqlite", ".sqlite3"):
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as db:
            state["sql"] = state.get("sql", "") + "\n".join(db.iterdump())
    else:
        raise ValueError("a fixture is a .sql, .sqlite or .json file, or a folder")


def _file(entry: Path, root: Path) -> tuple[str, int, str]:
    """Modes are normalised, so that a task is the same on every checkout."""
    if entry.is_symlink():
        mode, content = stat.S_IFLNK, bytes(entry.readlink())
    elif entry.is_dir():
        mode, content = stat.S_IFDIR, b""
    else:
        mode = stat.S_IFREG | (0o755 if entry.stat().st_mode & stat.S_IXUSR else 0o644)
        content = entry.read_bytes()
    return entry.relative_to(root).as_posix(), mode, base64.b64encode(content).decode()
