"""Checking a call's arguments against its tool's JSON Schema."""

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match
from referencing import Registry

from agentsynth.records import Call, Json

_PLAIN_TYPES = {"string": (str,), "integer": (int,), "number": (int, float), "boolean": (bool,)}
_ANNOTATIONS = {"type", "description", "default", "title"}


class ToolSchemas:
    def __init__(self, tools: list[Json]) -> None:
        self._parameters: dict[str, Json] = {
            tool["function"]["name"]: tool["function"].get("parameters") or {} for tool in tools
        }

    def problem(self, call: Call) -> str | None:
        """What is wrong with the call, in words that a model can act on."""
        if call.name not in self._parameters:
            return f"there is no tool {call.name!r}; the tools are {', '.join(self._parameters)}"
        if call.malformed:
            return "the arguments are not a valid JSON object"
        schema = self._parameters[call.name]
        if _plainly_valid(call.arguments, schema):
            return None
        # An empty registry keeps a `$ref` from being fetched over the network.
        validator = Draft202012Validator(schema, registry=Registry())
        error = best_match(validator.iter_errors(call.arguments))
        if error is None:
            return None
        where = ".".join(map(str, error.absolute_path))
        return f"{where}: {error.message}"[:300] if where else error.message[:300]


def _plainly_valid(arguments: Json, schema: Json) -> bool:
    """Most calls pass a few scalars; seeing that is far cheaper than running a validator."""
    if schema.keys() - _ANNOTATIONS - {"properties", "required", "additionalProperties"}:
        return False
    properties = schema.get("properties", {})
    for name, value in arguments.items():
        wanted = properties.get(name)
        if not isinstance(wanted, dict) or wanted.keys() - _ANNOTATIONS:
            return False
        if type(value) not in _PLAIN_TYPES.get(str(wanted.get("type")), ()):
            return False
    return all(name in arguments for name in schema.get("required", ()))
