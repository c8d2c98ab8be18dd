"""Reading scenario files, and reporting everything that is wrong with them at once."""

from collections.abc import Iterable
from dataclasses import replace
from difflib import get_close_matches
from itertools import count
from pathlib import Path

from agentsynth.errors import BadInput
from agentsynth.files import StrPath
from agentsynth.progress import SILENT, Progress
from agentsynth.records import Json, digest
from agentsynth.sandbox import Blueprint
from agentsynth.sandbox.backends.images import context_digest
from agentsynth.scenario.document import Document, Where, suggestion
from agentsynth.scenario.mcp import server_tools
from agentsynth.scenario.mode_entries import read_modes
from agentsynth.scenario.model import Scenario
from agentsynth.scenario.offers import taken
from agentsynth.scenario.openapi import is_openapi, operations
from agentsynth.scenario.services import check_url, refuse_shared_writes
from agentsynth.scenario.spec import ScenarioSpec
from agentsynth.scenario.surroundings import blueprint, system_text
from agentsynth.scenario.task_entries import TaskEntry, obligations
from agentsynth.scenario.toolkit import Toolkit
from agentsynth.scenario.validation import validate_scenario

_HOW_TO_START = "`agentsynth init` writes scenarios to start from."


def load_scenarios(
    path: StrPath, *, sandbox: str | None = None, progress: Progress = SILENT
) -> list[Scenario]:
    """The scenario in a file, or all those under a folder.

    An MCP server is started once, in the backend that `sandbox` names, to list its tools.
    """
    scenarios: dict[str, Scenario] = {}
    problems: list[str] = []
    fixtures: list[Path] = []
    for file in _yaml_files(Path(path)):
        if any(file.resolve().is_relative_to(folder) for folder in fixtures):
            continue
        try:
            document = Document(file)
            if is_openapi(document.data) and file != Path(path):
                continue
            scenario = read_scenario(document, sandbox, progress)
        except BadInput as error:
            problems.append(str(error))
            continue
        if scenario:
            fixtures += [(file.parent / name).resolve() for name in scenario.spec.state.fixture]
            fixtures += _builds(scenario.spec, scenario.blueprint)
            if other := scenarios.get(scenario.name):
                advice = "Rename one, or if one is a mined copy, name only the other."
                document.complain(("name",), f"{other.path} has that name too. {advice}")
            scenarios[scenario.name] = scenario
            if not document.problems:
                _check_cases(scenario, document)
        problems += document.problems
    if problems := list(dict.fromkeys(problems)):
        number = f"{len(problems)} problem{'s' * (len(problems) > 1)}"
        raise BadInput("\n".join([f"{number} in the scenarios:", *problems]))
    if not scenarios:
        raise BadInput(f"{path} holds no scenario. {_HOW_TO_START}")
    return sorted(scenarios.values(), key=lambda scenario: scenario.name)


def _yaml_files(path: Path) -> list[Path]:
    """Shallowest first, so that a scenario is read before the YAML files among its fixtures."""
    if path.is_file() and path.suffix != ".py":
        return [path]
    files = [
        file
        for file in path.rglob("*.[yY]*[lL]")
        if file.suffix.lower() in (".yaml", ".yml")
        and not any(part.startswith(".") for part in file.relative_to(path).parts)
    ]
    if not files:
        problem = "holds no .yaml file" if path.is_dir() else "does not exist"
        problem = "is Python, and a scenario is YAML" if path.is_file() else problem
        beside = {each.stem: each for each in path.parent.glob("*.y*ml")}
        close = get_close_matches(path.stem, beside, n=1)
        advice = f"Did you mean {beside[close[0]]}?" if close else _HOW_TO_START
        raise BadInput(f"{path} {problem}. {advice}")
    return sorted(files, key=lambda file: (len(file.parts), file))


def read_scenario(
    document: Document, sandbox: str | None = None, progress: Progress = SILENT
) -> Scenario | None:
    """Its problems are left in the document."""
    spec, invalid = validate_scenario(document)
    if spec is None:
        return None
    name = spec.name or document.path.stem
    toolkit = Toolkit(document, spec)
    toolkit.complete &= "python" not in invalid
    plan = blueprint(name, document, spec, toolkit)
    offered = _add_offers(document, spec, toolkit, plan, sandbox, progress)
    shared = list(obligations(spec.rules, toolkit, document, ()))
    # Without the shared slots, every use of one would be reported as well.
    entries = () if "slots" in invalid else spec.tasks
    templates = [TaskEntry(task, spec, toolkit, document).template(shared) for task in entries]
    system = system_text(document, spec)
    images = [context_digest(folder) for folder in _builds(spec, plan) if not document.problems]
    # Only where used, so that other scenarios keep the identity that stored runs know them by.
    backend = {"the offered tools": offered, "the images' files": images}
    return Scenario(
        name,
        document.path,
        spec,
        replace(plan, tools=toolkit.tools),
        system,
        toolkit.schemas,
        {template.name: template for template in templates},
        read_modes(document, spec, toolkit, templates),
        fingerprint={
            "the scenario file": digest(document.data),
            "the system text": digest(system),
            "the Python files": digest(toolkit.sources),
            "the fixtures": digest([plan.sql, plan.json, plan.files]),
        }
        | {source: digest(content) for source, content in backend.items() if content},
    )


def _builds(spec: ScenarioSpec, plan: Blueprint) -> list[Path]:
    images = [plan.image] * bool(spec.sandbox.build) + [each.image for each in plan.services]
    return [image for image in images if isinstance(image, Path)]


def _add_offers(
    document: Document,
    spec: ScenarioSpec,
    toolkit: Toolkit,
    plan: Blueprint,
    sandbox: str | None,
    progress: Progress,
) -> list[Json]:
    """Add the tools of MCP servers and OpenAPI documents, and return what defines them."""
    added, servers = [], count()
    for index, source in enumerate(spec.tools):
        at: Where = ("tools", index) if document.has(("tools", index)) else ("tools",)
        problems = len(document.problems)
        try:
            if source.openapi:
                check_url(document, spec, source.url, (*at, "url"))
                offers = list(operations(document.path.parent / source.openapi, source))
            elif source.mcp and not problems:
                offers = server_tools(plan, next(servers), sandbox, progress)
            else:
                toolkit.complete &= not source.mcp
                continue
            for offer in taken(offers, source, document, at):
                toolkit.add_offer(offer, at)
                added.append(offer.schema | offer.how)
                if offer.how["effect"] != "read":
                    refuse_shared_writes(document, spec, offer.how, at)
        except BadInput as error:
            document.complain(at, str(error))
        toolkit.complete &= len(document.problems) == problems
    return added


def _check_cases(scenario: Scenario, document: Document) -> None:
    for index, case in enumerate(scenario.spec.cases):
        template = scenario.templates.get(case.task)
        known: dict[str, tuple[Iterable[str], Iterable[str]]] = {
            "task": ([case.task], scenario.templates)
        }
        if template:
            known["language"] = [case.language], template.spec.say
            known["modes"] = case.modes, scenario.modes_for(template)
        for field, (names, choices) in known.items():
            for name in set(names) - set(choices):
                fix = suggestion(name, choices)
                document.complain(("cases", index, field), f"`{name}` is not on offer. {fix}")
