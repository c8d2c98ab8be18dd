"""Scenarios whose programs a backend lacks: refusing them, or leaving them out."""

from agentsynth.errors import InfrastructureError
from agentsynth.progress import Progress
from agentsynth.sandbox import Backend
from agentsynth.scenario import Scenario


def require_programs(scenarios: list[Scenario], backend: Backend) -> None:
    for scenario in scenarios:
        if lacking := _missing(scenario, backend):
            raise InfrastructureError(
                f"{scenario.name} needs {', '.join(lacking)}. Install that, or use Docker."
            )


def runnable(scenarios: list[Scenario], backend: Backend, progress: Progress) -> list[Scenario]:
    found = []
    for scenario in scenarios:
        if lacking := _missing(scenario, backend):
            progress.note(f"Left out {scenario.name}: install {', '.join(lacking)}, or use Docker.")
        else:
            found.append(scenario)
    if not found:
        raise InfrastructureError("No scenario can run on this machine.")
    return found


def _missing(scenario: Scenario, backend: Backend) -> list[str]:
    backend.sharing(scenario.blueprint)  # refuses what the backend cannot give
    return backend.lacks(scenario.spec.sandbox.programs)
