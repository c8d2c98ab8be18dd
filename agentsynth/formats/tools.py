"""Tool lists, in the spellings that logs use, as OpenAI-style schemas."""

from typing import Any

from agentsynth.formats.log import BadRecord, decoded
from agentsynth.records import Json


def read_tools(value: Any) -> list[Json]:
    tools = decoded(value) or []
    if isinstance(tools, dict):
        tools = tools.get("tools", [tools])
    if not isinstance(tools, list):
        raise BadRecord("bad_tools", f"the tools are not a JSON list: {value!r:.80}")
    return [_schema(decoded(tool)) for tool in tools if not _run_by_provider(tool)]


def _run_by_provider(tool: Any) -> bool:
    """Web search and its like have a type of their own and no schema for a model to read."""
    return (
        isinstance(tool, dict)
        and tool.get("type") not in (None, "function", "custom")
        and not tool.keys() & {"function", "parameters", "input_schema"}
    )


def _schema(tool: Any) -> Json:
    function = tool.get("function") or tool if isinstance(tool, dict) else None
    name = function.get("name") if isinstance(function, dict) else None
    if not function or not name or not isinstance(name, str):
        raise BadRecord("bad_tools", f"a tool has no name: {tool!r:.120}")
    schema = {key: function[key] for key in ("name", "description") if function.get(key)}
    for key in ("parameters", "input_schema", "inputSchema"):
        if function.get(key) is not None:
            schema["parameters"] = decoded(function[key])
    if not isinstance(schema.get("parameters", {}), dict):
        raise BadRecord("bad_tools", f"the parameters of {function['name']} are not an object")
    if function.get("strict"):
        schema["strict"] = True
    return {"type": "function", "function": schema}
