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
agent = click.option(
    "--agent", metavar="MODULE:FACTORY", help="Your own agent, built around the sandbox's tools."
)
system = click.option(
    "--system", metavar="FILE", type=PATH, help="Replaces the scenarios' system text."
)
base_url = click.option(
    "--base-url",
    metavar="URL",
    multiple=True,
    callback=lambda _context, _option, urls: ",".join(urls) or None,
    help="An OpenAI-compatible server, ending in /v1. Repeat it for replicas.",
)


def endpoint(flag: str, name: str | None, base_url: str | None, **fields: Any) -> "Endpoint | None":
    """The model named by `flag`: a name at `base_url`, hf:ID, vllm:ID or a JSON object."""
    if name in (None, "reference"):
        return None

    from pydantic import ValidationError

    from agentsynth.errors import BadInput
    from agentsynth.models.endpoint import OWN_BACKENDS, Endpoint

    try:
        given = fields | (json.loads(name) if name.startswith("{") else {"model": name})
        if not str(given.get("model")).startswith(OWN_BACKENDS):
            given = {"base_url": base_url or os.environ.get("OPENAI_BASE_URL")} | given
            if not given["base_url"]:
                raise BadInput(
                    f"{flag} needs --base-url, such as http://localhost:8000/v1."
                    " To run the model on this machine, name it hf:ID or vllm:ID."
                )
        return Endpoint.model_validate({k: v for k, v in given.items() if v is not None})
    except ValidationError as error:
        first = error.errors()[0]
        message = first["msg"].removeprefix("Value error, ")
        raise BadInput(": ".join(map(str, [flag, *first["loc"][:1], f"{message}."]))) from None
    except ValueError as error:
        raise BadInput(f"{flag} is neither a name nor valid JSON: {error}.") from None
