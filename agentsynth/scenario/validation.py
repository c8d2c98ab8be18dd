"""Turning pydantic's errors into problems that name a line and a fix."""

from collections.abc import Iterator
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from agentsynth.scenario import spec
from agentsynth.scenario.document import Document, Where, suggestion
from agentsynth.scenario.spec import ScenarioSpec

Model = TypeVar("Model", bound=BaseModel)

# The model that reads the value under each key, for suggesting a field's right spelling.
_UNDER: dict[str, type[BaseModel]] = {
    "sandbox": spec.SandboxSpec,
    "tools": spec.ToolSpec,
    "services": spec.ServiceSpec,
    "state": spec.StateSpec,
    "system": spec.SystemSpec,
    "limits": spec.Limits,
    "mix": spec.Mix,
    "cases": spec.Case,
    "rules": spec.RuleSpec,
    "slots": spec.SlotSpec,
    "tasks": spec.TaskSpec,
    "draw": spec.DrawSpec,
    "solution": spec.StepSpec,
    "expect": spec.ExpectSpec,
    "checks": spec.HookSpec,
    "setup": spec.HookSpec,
    "prepare": spec.HookSpec,
}
_ADVICE = {
    "missing": "is required. Add it.",
    "model_type": "should be a mapping of `key: value` lines.",
    "dict_type": "should be a mapping of `key: value` lines.",
    "list_type": "should be a list of `- item` lines.",
    "string_type": "should be text. Put it in quotes.",
    "string_pattern_mismatch": "should be a name made of ASCII letters, digits and _.",
    "too_short": "should not be empty.",
}


def validate(document: Document, model: type[Model], data: Any, at: Where = ()) -> Model | None:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        for where, message in problems(error, model):
            document.complain((*at, *where), message)
        return None


def validate_scenario(document: Document) -> tuple[ScenarioSpec | None, set[str]]:
    """The parts that are valid, so that they can be checked further, and the keys of the rest."""
    data = document.data
    if valid := validate(document, ScenarioSpec, data):
        return valid, set()
    if not isinstance(data, dict) or not isinstance(data.get("tasks"), dict):
        return None, set()
    tasks = {name: task for name, task in data["tasks"].items() if _holds({"tasks": {name: task}})}
    rest = {key: value for key, value in data.items() if key != "tasks" and _holds({key: value})}
    if "tools" not in rest or ("services" in data and "services" not in rest):
        return None, set()
    partial = ScenarioSpec.model_validate(rest | {"tasks": tasks or _SMALLEST["tasks"]})
    partial.tasks = partial.tasks if tasks else {}
    return partial, data.keys() - rest.keys() - ({"tasks"} if tasks == data["tasks"] else set())


_SMALLEST = {"tools": [], "tasks": {"task": {"say": "hello", "solution": []}}}


def _holds(part: dict[str, Any]) -> bool:
    try:
        ScenarioSpec.model_validate(_SMALLEST | part)
    except ValidationError:
        return False
    return True


def problems(error: ValidationError, model: type[BaseModel]) -> Iterator[tuple[Where, str]]:
    for detail in error.errors():
        if detail["loc"][-2:] == ("solution", "str"):  # the other side of its union says more
            continue
        if detail["loc"][-2:] == ("ready", "int"):
            continue
        where = tuple(part for part in detail["loc"] if "[" not in str(part))
        yield where, _message(detail, where, model)


def _message(detail: ErrorDetails, where: Where, model: type[BaseModel]) -> str:
    if detail["type"] == "extra_forbidden":
        owner = next((_UNDER[key] for key in where[-2::-1] if key in _UNDER), model)
        fields = [field.alias or name for name, field in owner.model_fields.items()]
        return f"is not a known field. {suggestion(where[-1], fields)}"
    if detail["type"] == "literal_error":
        known = detail["ctx"]["expected"].replace(" or ", ", ").replace("'", "").split(", ")
        return f"{detail['input']!r} is not allowed. {suggestion(detail['input'], known)}"
    message = detail["msg"].removeprefix("Value error, ").removeprefix("Input ")
    return _ADVICE.get(detail["type"], f"{message}.")
