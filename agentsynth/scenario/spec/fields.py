"""Kinds of value that several parts of the format use, and their short forms."""

from collections.abc import Callable
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

Name = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,64}$")]
Variable = Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_]*$")]


def listed(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


def short_for(key: str) -> Callable[[Any], Any]:
    return lambda value: {key: value} if isinstance(value, str) else value


Names = Annotated[list[str], BeforeValidator(listed, str | list[str])]


class Part(BaseModel):
    model_config = ConfigDict(extra="forbid")
