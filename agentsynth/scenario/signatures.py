"""Tool schemas from typed Python functions. Their source is parsed, and never run on the host."""

import ast
import re
from typing import Any

from agentsynth.records import Json

Function = ast.FunctionDef | ast.AsyncFunctionDef

_TYPES = {"str": "string", "int": "integer", "float": "number", "bool": "boolean", "None": "null"}
_SEQUENCES = ("list", "List", "Sequence", "Iterable")
_MAPPINGS = ("dict", "Dict", "Mapping")
_SECTION = re.compile(
    r"^(?:(?:Args|Arguments|Parameters|Returns|Raises):\s*$|:param )", re.MULTILINE
)
_ARGUMENT = re.compile(r"^(?::param |( +))(\w+)(?: \(.*?\))?: (.+(?:\n\1 +\S.*)*)", re.MULTILINE)


class Unsupported(Exception):
    """An annotation that has no JSON Schema."""


def function_schema(function: Function, module: ast.Module) -> Json:
    arguments = function.args
    if arguments.vararg or arguments.kwarg or arguments.posonlyargs:
        raise Unsupported("a tool takes named parameters only, and no *args or **kwargs")
    docstring = ast.get_docstring(function) or ""
    notes = {name: " ".join(text.split()) for _, name, text in _ARGUMENT.findall(docstring)}
    padding = [None] * (len(arguments.args) - len(arguments.defaults))
    defaults = [*padding, *arguments.defaults, *arguments.kw_defaults]
    parameters = list(zip(arguments.args + arguments.kwonlyargs, defaults, strict=True))
    properties, required = {}, []
    for parameter, default in parameters[takes_db(function) :]:
        if parameter.annotation is None:
            raise Unsupported(f"`{parameter.arg}` needs a type, such as `{parameter.arg}: str`")
        schema = properties[parameter.arg] = _schema(parameter.annotation, module)
        if parameter.arg in notes:
            schema["description"] = notes[parameter.arg]
        if default is None:
            required.append(parameter.arg)
        elif isinstance(default, ast.Constant) and default.value is not None:
            schema["default"] = default.value
    description = " ".join(_SECTION.split(docstring)[0].split())
    return tool_schema(function.name, description, properties, required)


def tool_schema(name: str, description: str, properties: Json, required: list[str]) -> Json:
    return {"name": name, "description": description, "parameters": _object(properties, required)}


def takes_db(function: Function) -> bool:
    return bool(function.args.args) and function.args.args[0].arg == "db"


def _object(properties: Json, required: list[str]) -> Json:
    shape = {"properties": properties, "required": required, "additionalProperties": False}
    return {"type": "object", **shape}


def _name(node: ast.expr) -> str:
    return ast.unparse(node).rpartition(".")[2]


def _schema(node: ast.expr, module: ast.Module, inside: tuple[str, ...] = ()) -> Json:
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return _schema(ast.parse(node.value, mode="eval").body, module, inside)
    if isinstance(node, ast.BinOp):
        return _union([_schema(side, module, inside) for side in (node.left, node.right)])
    if isinstance(node, ast.Subscript):
        items = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
        return _generic(_name(node.value), items, module, inside)
    name = _name(node)
    if name in _TYPES:
        return {"type": _TYPES[name]}
    if name in (*_SEQUENCES, *_MAPPINGS):
        return {"type": "array" if name in _SEQUENCES else "object"}
    if name == "Any":
        return {}
    for statement in module.body if name not in inside else ():
        match statement:
            case ast.ClassDef() if statement.name == name and _is_typed_dict(statement):
                return _typed_dict(statement, module, (*inside, name))
            case ast.Assign([ast.Name(alias)], value) if alias == name:
                return _schema(value, module, (*inside, name))
    raise _unsupported(name)


def _generic(name: str, items: list[ast.expr], module: ast.Module, inside: tuple[str, ...]) -> Json:
    if name == "Literal" and all(isinstance(item, ast.Constant) for item in items):
        values: list[Any] = [ast.literal_eval(item) for item in items]
        kinds = [{"type": _TYPES.get(type(value).__name__, "null")} for value in values]
        return _union(kinds) | {"enum": values}
    if name in ("Annotated", "Required", "NotRequired"):
        notes = [str(item.value) for item in items[1:] if isinstance(item, ast.Constant)]
        return _schema(items[0], module, inside) | ({"description": notes[0]} if notes else {})
    schemas = [_schema(item, module, inside) for item in items]
    if name in ("Optional", "Union"):
        return _union(schemas + [{"type": "null"}] * (name == "Optional"))
    if name in _SEQUENCES:
        return {"type": "array", "items": schemas[0]}
    if name in _MAPPINGS:
        return {"type": "object", "additionalProperties": schemas[-1] or True}
    raise _unsupported(name)


def _union(schemas: list[Json]) -> Json:
    distinct = [each for index, each in enumerate(schemas) if each not in schemas[:index]]
    if len(distinct) == 1:
        return distinct[0]
    if all(each.keys() == {"type"} and isinstance(each["type"], str) for each in distinct):
        return {"type": [each["type"] for each in distinct]}
    return {"anyOf": distinct}


def _is_typed_dict(definition: ast.ClassDef) -> bool:
    return [_name(base) for base in definition.bases] == ["TypedDict"]


def _typed_dict(definition: ast.ClassDef, module: ast.Module, inside: tuple[str, ...]) -> Json:
    fields = {
        _name(line.target): line.annotation
        for line in definition.body
        if isinstance(line, ast.AnnAssign)
    }
    total = "total=False" not in map(ast.unparse, definition.keywords)
    marks = {
        name: ast.unparse(kind).partition("[")[0].rpartition(".")[2]
        for name, kind in fields.items()
    }
    required = [n for n, m in marks.items() if m == "Required" or (total and m != "NotRequired")]
    return _object({name: _schema(kind, module, inside) for name, kind in fields.items()}, required)


def _unsupported(name: str) -> Unsupported:
    return Unsupported(
        f"the type `{name}` cannot arrive as JSON. Use str, int, float, bool, list, dict, Literal,"
        " a union or a TypedDict of this file"
    )
