"""The tools of an MCP server, which must be started in its sandbox to be asked for them."""

from pydantic import BaseModel, TypeAdapter, ValidationError

from agentsynth.concurrency import run_blocking
from agentsynth.errors import BadInput
from agentsynth.progress import Progress
from agentsynth.records import Json
from agentsynth.sandbox import (
    Blueprint,
    CodeBroken,
    EpisodeDied,
    choose_backend,
    pools_for,
)
from agentsynth.scenario.offers import Offer
from agentsynth.scenario.spec import Effect


class _Listed(BaseModel):
    name: str
    description: str | None = None
    inputSchema: Json
    annotations: Json | None = None

    def effect(self) -> Effect | None:
        hints = self.annotations or {}
        if hints.get("readOnlyHint"):
            return "read"
        if hints.get("idempotentHint"):
            return "idempotent"
        return "write" if "readOnlyHint" in hints else None


def server_tools(
    plan: Blueprint, server: int, sandbox: str | None, progress: Progress
) -> list[Offer]:
    backend = choose_backend(sandbox, trusted=True)
    backend.progress = progress  # for its builds; the run itself says which backend it is

    async def ask() -> object:
        async with (
            pools_for(backend, [plan]) as (pool,),
            pool.session("") as session,
        ):
            return await session.ask("list_tools", server=server)

    try:
        listing = TypeAdapter(list[_Listed]).validate_python(run_blocking(ask()))
    except (CodeBroken, EpisodeDied, ValidationError) as error:
        advice = "Is it installed in the sandbox's image, and does it speak MCP on stdio?"
        if backend.name != "docker":
            advice = f"The {backend.name} sandbox lacks the packages of a Dockerfile: use Docker."
        raise BadInput(f"{str(error)[:800].rstrip('.')}. {advice}") from None
    return [_offer(tool, server) for tool in listing]


def _offer(tool: _Listed, server: int) -> Offer:
    offer = Offer(tool.name, tool.effect(), how={"server": server, "name": tool.name})
    parameters = {"type": "object", "properties": {}, "required": []} | tool.inputSchema
    parameters.pop("$schema", None)
    description = tool.description or ""
    offer.schema = {"name": offer.name, "description": description, "parameters": parameters}
    return offer
