"""A model names values as {loan} or {get_loan.title}. Its text never becomes template code.

Each name is looked up among values that were drawn or returned, and replaced by an expression
that is written here. All other braces are escaped.
"""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from agentsynth.text.values import parts

PLACEHOLDER = re.compile(r"\{([A-Za-z][\w.]*)\}", re.ASCII)
NAME = re.compile(r"[A-Za-z]\w*", re.ASCII)
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_DEEPEST = 2
_LONGEST_TOLD = 80  # characters; an agent cannot be required to repeat more word for word


@dataclass(frozen=True)
class Value:
    value: Any
    expression: str  # for arguments and conditions
    spoken: str  # for speech

    @property
    def is_number(self) -> bool:
        return type(self.value) in (int, float)

    @property
    def can_be_told(self) -> bool:
        said = list(parts(self.value))
        short = all(0 < len(part) <= _LONGEST_TOLD for part in said)
        return bool(said) and short and not isinstance(self.value, bool)


Values = dict[str, Value]


def slot_value(name: str, value: Any) -> Value:
    return Value(value, name, name)


def result_values(name: str, result: Any, money: Collection[str]) -> Values:
    """The fields of a call's result. Those of a list of records are lists, and it has a count."""
    values = {}
    for path, expression, value in _fields(name, name, result, 0):
        style = "date" if isinstance(value, str) and _DATE.fullmatch(value) else "say"
        style = "money" if field_of(path) in money and type(value) in (int, float) else style
        # `none` cannot be rendered, so a draw in which the value is empty gives no case.
        values[path] = Value(value, expression, f"{expression} | {style} or none")
    return values


def _fields(path: str, expression: str, value: Any, depth: int) -> Iterator[tuple[str, str, Any]]:
    if isinstance(value, dict):
        for key in filter(NAME.fullmatch, value) if depth < _DEEPEST else ():
            yield from _fields(f"{path}.{key}", f"{expression}['{key}']", value[key], depth + 1)
    elif isinstance(value, list) and value and all(isinstance(row, dict) for row in value):
        for key in filter(NAME.fullmatch, value[0]):
            column = [row.get(key) for row in value]
            if all(type(each) in (str, int, float) for each in column):
                yield f"{path}.{key}", f"{expression} | map(attribute='{key}') | list", column
        yield f"{path}.count", f"{expression} | length", len(value)
    elif value is not None:
        yield path, expression, value


def field_of(name: str) -> str:
    return name.rpartition(".")[2]


def listed(names: Collection[str]) -> str:
    return ", ".join(f"{{{name}}}" for name in names) or "none"


def texts_in(data: Any) -> list[str]:
    if isinstance(data, dict | list):
        inner = data.values() if isinstance(data, dict) else data
        return [text for each in inner for text in texts_in(each)]
    return [data] if isinstance(data, str) else []


def mentioned(data: Any) -> list[str]:
    """The names in a text or in arguments, in order."""
    return list(dict.fromkeys(n for text in texts_in(data) for n in PLACEHOLDER.findall(text)))


def own_words(text: str) -> str:
    return PLACEHOLDER.sub("_", text)


def filled(data: Any, values: Values) -> Any:
    """Arguments with their values in. One that is a placeholder alone keeps its type."""
    if isinstance(data, dict):
        return {key: filled(inner, values) for key, inner in data.items()}
    if isinstance(data, list):
        return [filled(inner, values) for inner in data]
    if not isinstance(data, str):
        return data
    if whole := PLACEHOLDER.fullmatch(data):
        return values[whole[1]].value
    return PLACEHOLDER.sub(lambda found: str(values[found[1]].value), data)


def as_template(data: Any, expressions: Mapping[str, str]) -> Any:
    if isinstance(data, dict):
        return {key: as_template(inner, expressions) for key, inner in data.items()}
    if isinstance(data, list):
        return [as_template(inner, expressions) for inner in data]
    if not isinstance(data, str):
        return data
    pieces = PLACEHOLDER.split(data)
    pieces[::2] = map(literal, pieces[::2])
    pieces[1::2] = (f"{{{{ {expressions[name]} }}}}" for name in pieces[1::2])
    return "".join(pieces)


def literal(text: str) -> str:
    """A template that renders as this text. All of Jinja's syntax opens with a brace."""
    return text.replace("{", "{{ '{' }}")
