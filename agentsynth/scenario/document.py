"""A YAML file as data that remembers its line numbers, and the problems found in it."""

import difflib
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import yaml

from agentsynth.errors import BadInput

Where = tuple[str | int, ...]

MAX_BYTES = 8 << 20
MAX_VALUES = 500_000  # counted with aliases expanded
MAX_CHARACTERS = 4 * MAX_BYTES  # likewise
MAX_DEPTH = 50
# YAML 1.2's rules. PyYAML's own would read 10:30 as 630, 0042 as 34 and `no` as false.
_INTEGER = re.compile(r"-?(?:0|[1-9]\d{0,30})")
_DECIMAL = re.compile(r"-?(?:0|[1-9]\d*)\.\d+")
_CONSTANTS = {"true": True, "false": False, "null": None, "~": None, "": None}
_STRAY_CHARACTERS = {
    "\t": "Indent with spaces, not tabs.",
    "\u00a0": "Replace the non-breaking space on this line or the one before.",
    "```": "Remove the Markdown fence.",
}
_Parser = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def read_text(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise BadInput(f"{path} is not UTF-8. Save it as UTF-8.") from None


def suggestion(word: object, known: Iterable[str]) -> str:
    names = sorted(known)
    close = difflib.get_close_matches(str(word).lower(), names, 1)
    if close:
        return f"Did you mean `{close[0]}`?"
    return f"Choose from: {', '.join(names)}." if names else "None is defined."


class Document:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.problems: list[str] = []
        self._lines: dict[Where, int] = {(): 1}
        self._values = self._characters = 0
        if path.stat().st_size > MAX_BYTES:
            raise BadInput(f"{path} is over {MAX_BYTES >> 20} MB. Move its data to a fixture file.")
        text = read_text(path)
        try:
            self._refuse_excess(text)
            node = yaml.compose(text, _Parser)
        except yaml.YAMLError as error:
            raise BadInput(self._syntax_problem(error, text)) from None
        try:
            self.data: Any = self._build(node, ()) if node else None
        except RecursionError:  # `<<` goes no deeper, so a mapping may merge itself for ever
            raise self._overgrown() from None

    def place(self, where: Where) -> str:
        """ "file:line: field" for the nearest part of `where` that is in the file."""
        line = next(
            self._lines[where[:n]] for n in range(len(where), -1, -1) if where[:n] in self._lines
        )
        field = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in where)
        return f"{self.path}:{line}: {field.lstrip('.') or 'the file'}"

    def has(self, where: Where) -> bool:
        return where in self._lines

    def complain(self, where: Where, message: str) -> None:
        self.problems.append(f"{self.place(where)}: {message}")

    def _refuse_excess(self, text: str) -> None:
        """The composer recurses, in C, and holds every node, so both are measured before it."""
        depth = 0
        for count, event in enumerate(yaml.parse(text, _Parser)):
            if count > 3 * MAX_VALUES:  # a value has at most a key, a start and an end
                raise BadInput(f"{self.path} holds more than {MAX_VALUES} values. Split it.")
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if depth > MAX_DEPTH:
                raise BadInput(f"{self.path} nests more than {MAX_DEPTH} levels deep.")

    def _syntax_problem(self, error: yaml.YAMLError, text: str) -> str:
        mark = getattr(error, "problem_mark", None)
        number = mark.line + 1 if mark else 1
        fix = "Check the indentation, and quote text that holds `: `, ` #` or `{{`."
        nearby = "\n".join(text.split("\n")[max(number - 2, 0) : number])
        fix = next((advice for sign, advice in _STRAY_CHARACTERS.items() if sign in nearby), fix)
        problem = getattr(error, "problem", None) or str(error).splitlines()[0]
        return f"{self.path}:{number}: not valid YAML: {problem}. {fix}"

    def _build(self, node: yaml.Node, where: Where) -> Any:
        self._values += 1
        self._characters += len(node.value) + (len(str(where[-1])) if where else 0)
        if self._values > MAX_VALUES or self._characters > MAX_CHARACTERS or len(where) > MAX_DEPTH:
            raise self._overgrown()
        self._lines.setdefault(where, node.start_mark.line + 1)
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, where)
        if isinstance(node, yaml.SequenceNode):
            items = node.value
            if where[-1:] == ("solution",):  # an alias may stand for several steps
                nested = [each.value if each.id == "sequence" else [each] for each in items]
                items = [step for steps in nested for step in steps]
            return [self._build(item, (*where, index)) for index, item in enumerate(items)]
        text: str = node.value
        if getattr(node, "style", None):
            return text
        if _INTEGER.fullmatch(text):
            return int(text)
        return float(text) if _DECIMAL.fullmatch(text) else _CONSTANTS.get(text.lower(), text)

    def _overgrown(self) -> BadInput:
        return BadInput(
            f"{self.path} expands to more than {MAX_VALUES} values, {MAX_CHARACTERS >> 20} MB"
            f" or {MAX_DEPTH} levels. Check its aliases."
        )

    def _mapping(self, node: yaml.MappingNode, where: Where) -> Any:
        data: dict[str, Any] = {}
        inherited: dict[str, Any] = {}
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                self.complain(where, 'a value that starts with {{ needs quotes: "{{ ... }}".')
                return "unquoted"
            if key.value == "<<":
                bases = value.value if value.id == "sequence" else [value]
                for base in reversed(bases):
                    if isinstance(base, yaml.MappingNode):
                        inherited |= self._build(base, where)
                continue
            self._lines[*where, key.value] = key.start_mark.line + 1
            if key.value in data:
                self.complain((*where, key.value), "is given twice. Rename or remove one.")
            data[key.value] = self._build(value, (*where, key.value))
        return inherited | data
