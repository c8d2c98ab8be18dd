"""The operations of an OpenAPI 3 document, as tools."""

import re
from collections.abc import Iterator
from functools import reduce
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from pydantic_core import from_json

from agentsynth.errors import BadInput
from agentsynth.records import Json
from agentsynth.sandbox.worker.web import FORM
from agentsynth.scenario.document import MAX_BYTES, MAX_DEPTH, Document, read_text
from agentsynth.scenario.offers import Offer
from agentsynth.scenario.signatures import Unsupported, tool_schema
from agentsynth.scenario.spec import Effect, ToolSpec

MAX_SCHEMA_VALUES = 20_000  # in one operation, with its references expanded
_EFFECTS: dict[str, Effect] = {
    "get": "read",
    "head": "read",
    "put": "idempotent",
    "delete": "idempotent",
    "post": "write",
    "patch": "write",
}
_HEADERS_OF_HTTP = ("accept", "content-type", "authorization")  # OpenAPI ignores such parameters
_DATA = ("default", "enum", "const")
_NOT_FOR_MODELS = ("example", "examples", "xml", "externalDocs", "discriminator", "nullable")


def is_openapi(data: Any) -> bool:
    return isinstance(data, dict) and ("openapi" in data or "swagger" in data)


def operations(path: Path, source: ToolSpec) -> Iterator[Offer]:
    root = _read(path)
    if not isinstance(root, dict) or not str(root.get("openapi")).startswith("3"):
        raise BadInput(f"{path} is not OpenAPI 3. A Swagger 2 document must be converted first.")
    try:
        for route, entry in root["paths"].items():
            item = _References(root).follow(entry) if route.startswith("/") else {}
            for method in (key for key in item if key in _EFFECTS):
                yield _offer(root, route, item, method, source)
    except (Unsupported, AttributeError, KeyError, TypeError) as error:
        raise BadInput(f"{path}: its `paths` cannot be read ({error}).") from None


def _read(path: Path) -> Any:
    if not path.is_file():
        raise BadInput(f"there is no file {path}. Save the document beside the scenario.")
    if path.suffix.lower() == ".json" and path.stat().st_size <= MAX_BYTES:
        try:
            return from_json(read_text(path), allow_inf_nan=False)
        except ValueError as error:
            raise BadInput(f"{path} is not valid JSON: {error}.") from None
    document = Document(path)
    if document.problems:
        raise BadInput(document.problems[0])
    return document.data


def _offer(root: Json, route: str, item: Json, method: str, source: ToolSpec) -> Offer:
    operation = item[method]
    name = operation.get("operationId") or "_".join([method, *re.findall(r"\w+", route)])
    offer = Offer(str(name), _EFFECTS[method])
    arguments = _Arguments(_References(root), source)
    try:
        arguments.add_parameters([*item.get("parameters", ()), *operation.get("parameters", ())])
        if "requestBody" in operation:
            arguments.add_body(operation["requestBody"])
        in_path = {place["name"] for place in arguments.places.values() if place["in"] == "path"}
        if lacking := set(re.findall(r"\{(.*?)\}", route)) - in_path:
            raise Unsupported(f"its path parameter `{min(lacking)}` is not declared")
    except Unsupported as error:
        offer.problem = str(error)
    except (AttributeError, KeyError, TypeError) as error:
        offer.problem = f"it does not follow OpenAPI ({type(error).__name__}: {error})"
    texts = (str(operation.get(key) or "").strip() for key in ("summary", "description"))
    description = "\n".join(filter(None, dict.fromkeys(texts)))
    offer.schema = tool_schema(offer.name, description, arguments.schemas, arguments.required)
    offer.how = {
        "url": source.url,
        "headers": source.headers,
        "method": method.upper(),
        "path": route,
        "places": arguments.places,
        "media_type": arguments.media_type,
        "needs_body": arguments.needs_body,
    }
    return offer


class _Arguments:
    """An operation's parameters and the fields of its body, as one flat list."""

    def __init__(self, references: "_References", source: ToolSpec) -> None:
        self._references = references
        self._fixed_headers = {*_HEADERS_OF_HTTP, *map(str.lower, source.headers)}
        self.schemas: Json = {}
        self.places: dict[str, Json] = {}  # where each goes in the request
        self.required: list[str] = []
        self.media_type, self.needs_body = "", False

    def add_parameters(self, listed: list[Json]) -> None:
        parameters = map(self._references.follow, listed)
        # An operation's own parameter replaces its path's.
        for (name, where), each in {(p["name"], p["in"]): p for p in parameters}.items():
            if where == "header" and name.lower() in self._fixed_headers:
                continue
            if where == "cookie" or "schema" not in each:
                if each.get("required") and where not in self._fixed_headers:  # as a Cookie header
                    raise Unsupported(f"its parameter `{name}` is a cookie, or has no `schema`")
                continue
            schema = self._references.expand(each["schema"])
            schema |= {key: each[key] for key in ("description",) if key in each}
            place = {k: v for k, v in each.items() if k in ("name", "in", "style", "explode")}
            argument = f"{where}_{name}" if name in self.schemas else name
            self._add(argument, schema, place, where == "path" or each.get("required", False))

    def add_body(self, given: Json) -> None:
        body = self._references.follow(given)
        usable = [kind for kind in body["content"] if re.search(r"[/+]json\b", kind)]
        usable += [FORM] * (FORM in body["content"])
        if not usable:
            raise Unsupported(f"its body is {', '.join(body['content'])}, not JSON or a form")
        self.media_type, self.needs_body = usable[0], body.get("required", False)
        schema = self._references.expand((body["content"][usable[0]] or {}).get("schema", {}))
        fields = schema.get("properties", {})
        is_open = schema.get("additionalProperties") or {"oneOf", "anyOf", "allOf"} & schema.keys()
        if not fields or is_open or fields.keys() & self.schemas.keys():
            self._add("body", schema, {"name": "body", "in": "body"}, self.needs_body)
            return
        for name, field in fields.items():
            self._add(
                name, field, {"name": name, "in": "field"}, name in schema.get("required", ())
            )

    def _add(self, argument: str, schema: Json, place: Json, required: bool) -> None:
        self.schemas[argument], self.places[argument] = schema, place
        self.required += [argument] * bool(required)


class _References:
    """Expands `$ref`s, which chat templates cannot follow, into plain JSON Schema."""

    def __init__(self, root: Json) -> None:
        self._root, self._values = root, 0

    def follow(self, node: Json) -> Json:
        for _ in range(MAX_DEPTH):
            if "$ref" not in node:
                return node
            node = self._target(node["$ref"]) | {k: v for k, v in node.items() if k != "$ref"}
        raise Unsupported("its references go in a circle")

    def expand(self, node: Any, inside: tuple[str | None, ...] = ()) -> Any:
        self._values += 1
        if self._values > MAX_SCHEMA_VALUES or len(inside) > MAX_DEPTH:
            raise Unsupported(
                f"it expands to over {MAX_SCHEMA_VALUES} values or {MAX_DEPTH} levels"
            )
        if isinstance(node, list):
            return [self.expand(each, (*inside, None)) for each in node]
        if not isinstance(node, dict):
            return node
        if (reference := node.get("$ref")) and reference in inside:
            return {"type": "object"}  # a tree: the service checks its deeper levels
        node, inside = self.follow(node), (*inside, reference)
        schema = {
            key: value if key in _DATA else self.expand(value, inside)
            for key, value in node.items()
            if key not in (*_NOT_FOR_MODELS, "properties") and not key.startswith("x-")
        }
        if "properties" in node:
            schema["properties"] = {
                k: self.expand(v, inside) for k, v in node["properties"].items()
            }
        return _modernised(_for_requests(_merged(schema)), node.get("nullable", False))

    def _target(self, reference: str) -> Json:
        if not reference.startswith("#/"):
            raise Unsupported(f"it refers to {reference}. Bundle the document into one file")
        node: Any = self._root
        try:
            for part in reference.split("/")[1:]:
                name = unquote(part).replace("~1", "/").replace("~0", "~")
                node = node[int(name) if isinstance(node, list) else name]
            return dict(node)
        except (LookupError, TypeError, ValueError):
            raise Unsupported(f"it refers to {reference}, which does not exist") from None


def _merged(schema: Json) -> Json:
    """`allOf` is how documents extend a record. Parts that constrain one field twice stay apart."""
    parts = [*schema.get("allOf", ()), {k: v for k, v in schema.items() if k != "allOf"}]
    fields = [name for part in parts for name in part.get("properties", ())]
    if len(parts) == 1 or len(fields) > len(set(fields)):
        return schema
    merged: Json = reduce(dict.__or__, parts)
    if fields:
        merged["properties"] = reduce(dict.__or__, (part.get("properties", {}) for part in parts))
        merged["required"] = list({n: n for part in parts for n in part.get("required", ())})
    return merged


def _for_requests(schema: Json) -> Json:
    for name, field in list(schema.get("properties", {}).items()):
        if isinstance(field, dict) and field.get("readOnly"):
            del schema["properties"][name]
            schema["required"] = [each for each in schema.get("required", ()) if each != name]
    return schema


def _modernised(schema: Json, nullable: bool) -> Json:
    """From OpenAPI 3.0's dialect."""
    if nullable and isinstance(schema.get("type"), str):
        schema["type"] = [schema["type"], "null"]
    for bound in ("minimum", "maximum"):
        exclusive = f"exclusive{bound.title()}"
        if isinstance(schema.get(exclusive), bool) and schema.pop(exclusive) and bound in schema:
            schema[exclusive] = schema.pop(bound)
    return schema
