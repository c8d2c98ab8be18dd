"""A scenario's Python files and command tools: which functions are tools, and which are hooks."""

import ast
from dataclasses import dataclass
from pathlib import Path

from agentsynth.records import Json
from agentsynth.scenario.document import Document, Where, read_text, suggestion
from agentsynth.scenario.offers import Offer
from agentsynth.scenario.signatures import (
    Function,
    Unsupported,
    function_schema,
    takes_db,
    tool_schema,
)
from agentsynth.scenario.spec import HookSpec, Parameter, ScenarioSpec, ToolSpec

OFFERED = {
    "setup": ("db", "rng"),
    "draw": ("db", "rng", "language", "snapshot"),
    "prepare": ("db", "rng", "slots", "language"),
    "solution": ("rng", "slots", "language"),  # no `db`: it must learn by calls, as an agent does
    "check": ("db", "slots", "reply", "messages", "snapshot"),
}
_SHELL = ToolSpec(
    name="bash",
    description="Run a bash command in the workspace and return its output.",
    command="bash",
    parameters={"command": Parameter(description="The command line.")},
)


@dataclass(frozen=True)
class _Found:
    path: Path
    module: ast.Module
    function: Function


class Toolkit:
    def __init__(self, document: Document, spec: ScenarioSpec) -> None:
        self._document = document
        self.sources: dict[str, str] = {}
        self.folders: list[Path] = []
        self.schemas: dict[str, Json] = {}
        self.tools: dict[str, Json] = {}  # how the worker runs each
        self.complete = True  # False if a file could not be read, so that a name may be in it
        self.servers: list[Json] = []  # how the worker starts each MCP server
        self._functions: dict[str, _Found] = {}
        for index, file in enumerate(spec.python):
            self._read(file, ("python", index))
        for index, tool in enumerate(spec.tools):
            if tool.mcp:
                self.servers.append({"command": tool.mcp, "env": tool.env})
            elif tool.file in (None, "shell") and not tool.openapi:
                self._add_command(_SHELL if tool.file else tool, ("tools", index))
            elif tool.file:
                hooks = _named_hooks(document.data)
                for found in self._read(tool.file, ("tools", index)):
                    if found.function.name not in hooks and _looks_like_a_tool(found.function):
                        self._add_function(found, ("tools", index))

    @property
    def runs_commands(self) -> bool:
        return bool(self.servers) or any("command" in tool for tool in self.tools.values())

    def add_offer(self, offer: Offer, where: Where) -> None:
        self._add(offer.name, offer.how, where)
        self.schemas[offer.name] = offer.schema

    def check_tool(self, name: str, where: Where) -> Json | None:
        """The tool's schema, or a complaint."""
        if name not in self.tools and self.complete:
            self._document.complain(
                where, f"there is no tool `{name}`. {suggestion(name, self.tools)}"
            )
        return self.schemas.get(name)

    def hook(self, hook: HookSpec | str | None, role: str, where: Where) -> Json | None:
        """How the worker runs a hook."""
        name = hook.function if isinstance(hook, HookSpec) else hook
        if name is None:
            return {"command": hook.command} if isinstance(hook, HookSpec) else None
        if name not in self._functions:
            if self.complete:
                fix = suggestion(name, self._functions)
                self._document.complain(
                    where, f"no file in `python` or `tools` has `{name}`. {fix}"
                )
            return None
        found = self._functions[name]
        arguments = found.function.args
        takes = [each.arg for each in arguments.args + arguments.kwonlyargs]
        needed = takes[: len(arguments.args) - len(arguments.defaults)]
        if unknown := [each for each in needed if each not in OFFERED[role]]:
            self._document.complain(
                where,
                f"`{name}` ({found.path}:{found.function.lineno}) takes `{unknown[0]}`."
                f" A {role} may take: {', '.join(OFFERED[role])}.",
            )
        return {
            "module": found.path.stem,
            "function": name,
            "takes": [each for each in takes if each in OFFERED[role]],
            "asserts": any(isinstance(node, ast.Assert) for node in ast.walk(found.function)),
        }

    def strings_in(self, name: str) -> set[str]:
        """The string constants of a function and of those that it calls."""
        seen, waiting, strings = set(), [name], set()
        while waiting:
            if (current := waiting.pop()) in self._functions and current not in seen:
                seen.add(current)
                for node in ast.walk(self._functions[current].function):
                    if isinstance(node, ast.Constant) and isinstance(node.value, str):
                        strings.add(node.value)
                    waiting += [getattr(node, key) for key in ("id", "attr") if hasattr(node, key)]
        return strings

    def wants_dict(self) -> bool:
        """Is `db` annotated as a dict, rather than as a SQLite connection?"""
        functions = [found.function for found in self._functions.values()]
        annotations = [each.args.args[0].annotation for each in functions if takes_db(each)]
        return any(each and ast.unparse(each).lower().startswith("dict") for each in annotations)

    def _read(self, file: str, where: Where) -> list[_Found]:
        path = self._document.path.parent / file
        try:
            source = read_text(path)
            module = ast.parse(source)
        except OSError:
            self._document.complain(where, f"there is no file {path}. Name a .py file, or `shell`.")
        except SyntaxError as error:
            self._document.complain(where, f"{path}:{error.lineno}: {error.msg}.")
        except (RecursionError, MemoryError):
            self._document.complain(where, f"{path} is nested too deeply for Python to read.")
        else:
            if path.stem in self.sources:
                self._document.complain(where, f"two files are named {path.name}. Rename one.")
            self.sources[path.stem] = source
            self.folders.append(path.parent)
            found = [
                _Found(path, module, node) for node in module.body if isinstance(node, Function)
            ]
            self._functions = {each.function.name: each for each in found} | self._functions
            return found
        self.complete = False
        return []

    def _add_function(self, found: _Found, where: Where) -> None:
        name = found.function.name
        how = {"module": found.path.stem, "function": name, "takes_db": takes_db(found.function)}
        self._add(name, how, where)
        try:
            self.schemas[name] = function_schema(found.function, found.module)
        except (Unsupported, SyntaxError) as error:
            self._document.problems.append(
                f"{found.path}:{found.function.lineno}: {name}: {error}."
                " If it is not a tool, start its name with _."
            )

    def _add_command(self, tool: ToolSpec, where: Where) -> None:
        name = tool.name or ""
        properties = {key: value.model_dump() for key, value in tool.parameters.items()}
        defaults = {key: each["default"] for key, each in properties.items() if "default" in each}
        required = [key for key in properties if key not in defaults]
        script = None if tool is _SHELL else tool.command
        self._add(name, {"command": script, "defaults": defaults}, where)
        self.schemas[name] = tool_schema(name, tool.description, properties, required)

    def _add(self, name: str, how: Json, where: Where) -> None:
        if name in self.tools:
            self._document.complain(where, f"two tools are named `{name}`. Rename one.")
        self.tools[name] = how


def _looks_like_a_tool(function: Function) -> bool:
    parameters = {each.arg for each in function.args.args}
    return not function.name.startswith("_") and not parameters & {"rng", "slots"}


def _named_hooks(data: object, under_hook: bool = False) -> set[str]:
    """Read from the raw file, so that an invalid task's hooks are still not taken for tools."""
    if isinstance(data, dict):
        keys = ("setup", "draw", "prepare", "solution", "checks", "function")
        inner = [_named_hooks(value, key in keys) for key, value in data.items() if key != "args"]
    elif isinstance(data, list):
        inner = [_named_hooks(value, under_hook) for value in data]
    else:
        return {data} if under_hook and isinstance(data, str) else set()
    return set().union(*inner)
