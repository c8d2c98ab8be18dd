"""The user's own code that an agent is made of, to tell when it has changed."""

import ast
import importlib.util
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

_NOT_THEIRS = (Path(sysconfig.get_path("stdlib")), Path(__file__).parents[1])


def sources(module: str) -> list[str]:
    """The text of the module, of its package, and of all the user's files that those import.

    Imports are read from the text: what is loaded depends on what else the process has done.
    """
    file = getattr(sys.modules.get(module), "__file__", None)  # a notebook has none
    files = [] if file is None else [Path(file)]
    if file and sys.modules[module].__package__:
        files = sorted(Path(file).parent.rglob("*.py"))
    for each in files:  # which grows
        files += sorted(set(filter(_is_theirs, _imported_by(each))) - set(files))
    return [each.read_text("utf-8", "replace") for each in files]


def _is_theirs(file: Path) -> bool:
    installed = not {"site-packages", "dist-packages"}.isdisjoint(file.parts)
    return not (installed or any(map(file.is_relative_to, _NOT_THEIRS))) and file.is_file()


def _imported_by(file: Path) -> Iterator[Path]:
    """Files that may hold what it imports."""
    with suppress(SyntaxError, ValueError):  # then it imports nothing
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                for alias in node.names:
                    yield from _absolute(alias.name.split("."))
            elif isinstance(node, ast.ImportFrom):
                for alias in node.names:
                    parts = [*filter(None, (node.module or "").split(".")), alias.name]
                    for folder in file.parents[node.level - 1 : node.level] if node.level else ():
                        yield from _along(folder, parts)
                    yield from () if node.level else _absolute(parts)


def _absolute(parts: list[str]) -> Iterator[Path]:
    with suppress(ImportError, ValueError):
        if spec := importlib.util.find_spec(parts[0]):  # runs no code, for a name without dots
            if spec.has_location and spec.origin:
                yield Path(spec.origin)
            for folder in spec.submodule_search_locations or ():
                yield from _along(Path(folder), parts[1:])


def _along(folder: Path, parts: list[str]) -> Iterator[Path]:
    yield folder / "__init__.py"
    for part in parts:
        yield folder / f"{part}.py"
        folder /= part
        yield folder / "__init__.py"
