"""Options that several commands share, and what their values stand for."""

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

import click

from agentsynth.errors import BadInput

if TYPE_CHECKING:
    from agentsynth.gate import GateSettings
    from agentsynth.models import Endpoint


def _count(value: str | int) -> int:
    """click.IntRange would print its range beside every such option."""
    with suppress(ValueError):
        if (count := int(value)) > 0:
            return count
    raise click.BadParameter(f"{value} is not a whole number above 0.")


PATH = click.Path(path_type=Path)
FILE = click.Path(path_type=Path, dir_okay=False)
EXISTING_FILE = click.Path(path_type=Path, dir_okay=False, exists=True)
COUNT = _count
MODELS = (
    "A model M is a name at --base-url, hf:ID or vllm:ID to run it on this machine, or JSON such as"
    """ '{"model": "m", "base_url": "...", "extra": {"top_p": 0.9}}'."""
)

against = click.option(
    "--against",
    metavar="EVAL",
    multiple=True,
    type=PATH,
    help="An evaluation set, scenario folder or baseline to keep out of the data. Repeatable.",
)
agent = click.option(
    "--agent", metavar="MODULE:FACTORY", help="Your own agent, built around the sandbox's tools."
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
base_url = click.option(
    "--base-url",
    metavar="URL",
    multiple=True,
    callback=lambda _context, _option, urls: ",".join(urls) or None,
    help="An OpenAI-compatible server, ending in /v1. Repeat it for replicas.",
)
concurrency = click.option(
    "--concurrency", metavar="N", type=COUNT, help="Episodes at once on a machine.  [default: 32]"
)
config = click.option("--config", type=EXISTING_FILE, help="The gate's settings, as YAML.")
ray = click.option("--ray", metavar="ADDRESS", help="Spread the work over this Ray cluster.")
sandbox = click.option(
    "--sandbox",
    type=click.Choice(["docker", "local"], case_sensitive=False),
    help="Where tools run.  [default: docker if an engine answers]",
)
seed = click.option(
    "--seed", metavar="N", default=0, help="The same seed gives the same random choices."
)
system = click.option(
    "--system", metavar="FILE", type=PATH, help="Use this in place of the scenarios' system text."
)
teacher = click.option(
    "--teacher", metavar="M", help="Writes the samples, also from where --model failed."
)


def given(choices: dict[str, Any]) -> dict[str, Any]:
    """Without those that were left out, so that the API's own defaults apply."""
    return {name: value for name, value in choices.items() if value is not None}


def as_against(paths: Iterable[Path | str]) -> list[str]:
    """For a suggested command, which must keep out what this one did."""
    return [word for path in paths for word in ("--against", str(path))]


def gate_settings(config: Path | None, against: Iterable[Path] = ()) -> "GateSettings":
    from agentsynth.gate import GateSettings

    settings = GateSettings.load(config) if config else GateSettings()
    settings.against.extend(against)
    return settings


def refuse_unused(base_url: str | None, *models: str | None) -> None:
    if base_url and not any(models):
        raise BadInput("--base-url needs --model, the name that the server knows its model by.")


def agent_model(
    flag: str, name: str | None, base_url: str | None, **fields: Any
) -> "Endpoint | None":
    """None stands for the reference agent."""
    return None if name == "reference" else endpoint(flag, name, base_url, **fields)


@overload
def endpoint(flag: str, name: str, base_url: str | None, **fields: Any) -> "Endpoint": ...
@overload
def endpoint(flag: str, name: None, base_url: str | None, **fields: Any) -> None: ...
def endpoint(flag: str, name: str | None, base_url: str | None, **fields: Any) -> "Endpoint | None":
    """The model named by `flag`: a name at `base_url`, hf:ID, vllm:ID or a JSON object."""
    if name is None:
        return None
    if name == "reference":
        raise BadInput(
            f"{flag} needs a language model, and the reference agent only plays the scenarios'"
            " solutions. Name a model at --base-url, or hf:ID."
        )

    from pydantic import ValidationError

    from agentsynth.models.endpoint import OWN_BACKENDS, Endpoint

    try:
        named = fields | (json.loads(name) if name.startswith("{") else {"model": name})
        if not str(named.get("model")).startswith(OWN_BACKENDS):
            named = {"base_url": base_url or os.environ.get("OPENAI_BASE_URL")} | named
            if not named["base_url"]:
                raise BadInput(
                    f"{flag} needs --base-url, such as http://localhost:8000/v1."
                    " To run the model on this machine, name it hf:ID or vllm:ID."
                )
        return Endpoint.model_validate(given(named))
    except ValidationError as error:
        first = error.errors()[0]
        message = first["msg"].removeprefix("Value error, ")
        raise BadInput(": ".join(map(str, [flag, *first["loc"][:1], f"{message}."]))) from None
    except ValueError as error:
        raise BadInput(f"{flag} is neither a name nor valid JSON: {error}.") from None
