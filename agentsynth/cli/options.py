"""Options that several commands share."""

import json
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from agentsynth.models import Endpoint

PATH = click.Path(path_type=Path)
COUNT = click.IntRange(min=1)

sandbox = click.option(
    "--sandbox",
    type=click.Choice(["docker", "local"], case_sensitive=False),
    help="Where tools run.  [default: Docker if an engine answers]",
)
seed = click.option("--seed", default=0, help="The same seed draws the same tasks.")


def endpoint(flag: str, name: str | None, base_url: str | None, **fields: Any) -> "Endpoint | None":
    """The model named by `flag`: a name on the server at `base_url`, or a JSON object."""
    if name in (None, "reference"):
        return None

    from pydantic import ValidationError

    from agentsynth.errors import BadInput
    from agentsynth.models import Endpoint

    given = {"base_url": base_url or os.environ.get("OPENAI_BASE_URL"), **fields}
    try:
        given |= json.loads(name) if name.startswith("{") else {"model": name}
        if given["base_url"] is None:
            raise BadInput(f"{flag} needs --base-url, such as http://localhost:8000/v1.")
        return Endpoint(**{key: value for key, value in given.items() if value is not None})
    except ValidationError as error:
        first = error.errors()[0]
        message = first["msg"].removeprefix("Value error, ")
        raise BadInput(f"{flag}: {first['loc'][0]}: {message}.") from None
    except ValueError as error:
        raise BadInput(f"{flag} is neither a name nor valid JSON: {error}.") from None
