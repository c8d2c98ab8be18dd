"""Trying out what a run depends on."""

from dataclasses import dataclass

from agentsynth.concurrency import run_blocking
from agentsynth.errors import AgentsynthError
from agentsynth.models import Client, ContextOverflow, Endpoint, UnparseableOutput
from agentsynth.progress import SILENT, Progress
from agentsynth.sandbox import Backend, Blueprint, EpisodeDied, pools_for
from agentsynth.sandbox.backends import DockerBackend, LocalBackend
from agentsynth.scenario.signatures import tool_schema
from agentsynth.scenario.starter import starter_folder
from agentsynth.text.markup import call_written_as_text

_PARSER_ADVICE = "For vLLM, pass --enable-auto-tool-choice and the model's --tool-call-parser."


@dataclass(frozen=True)
class Finding:
    part: str
    works: bool
    detail: str


def examine_sandboxes(progress: Progress = SILENT) -> list[Finding]:
    progress.start("Trying sandboxes")
    return [run_blocking(_try_sandbox(kind(progress))) for kind in (DockerBackend, LocalBackend)]


def examine_model(endpoint: Endpoint, progress: Progress = SILENT) -> Finding:
    return run_blocking(_try_model(endpoint, progress))


async def _try_sandbox(backend: Backend) -> Finding:
    part = f"{backend.name} sandbox"
    if problem := backend.problem():
        return Finding(part, False, problem)
    tools = {"versions": {"command": "python3 --version && git --version", "defaults": {}}}
    blueprint = Blueprint("doctor", "container", starter_folder("sandboxes") / "shell", tools=tools)
    try:
        async with pools_for(backend, [blueprint]) as (pool,), pool.session("") as session:
            result = await session.call("versions", {})
    except (AgentsynthError, EpisodeDied) as error:
        return Finding(part, False, str(error))
    return Finding(part, not result.error, ", ".join(result.text.splitlines()))


async def _try_model(endpoint: Endpoint, progress: Progress) -> Finding:
    part = f"model {endpoint.model}"
    tool = tool_schema(
        "get_weather", "The weather in a city.", {"city": {"type": "string"}}, ["city"]
    )
    request = [{"role": "user", "content": "Use the tool to get the weather in Oslo."}]
    try:
        async with Client(endpoint, progress) as client:
            turn = (await client.chat(request, [{"type": "function", "function": tool}])).turn
    except (AgentsynthError, ContextOverflow, UnparseableOutput) as error:
        return Finding(part, False, str(error))
    if turn.calls:
        return Finding(part, True, f"called {turn.calls[0].name} with {turn.calls[0].arguments}")
    problem = "wrote its call as text" if call_written_as_text(turn.content) else "made no call"
    advice = _PARSER_ADVICE if endpoint.backend == "server" else "Was it trained to call tools?"
    return Finding(part, False, f"{problem}: {turn.content[:200]!r}. {advice}")
