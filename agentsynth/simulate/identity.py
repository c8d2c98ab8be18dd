"""What must stay the same for a run to be resumed."""

from pathlib import Path

from agentsynth.errors import BadInput
from agentsynth.models import Endpoint
from agentsynth.records import Json, digest
from agentsynth.scenario import Scenario
from agentsynth.store import Run


def identity(scenarios: list[Scenario], seed: int, models: dict[str, Endpoint | None]) -> Json:
    """Keys are worded for messages. A server's address may change; what it samples may not."""
    sampling = {"model", "temperature", "max_tokens", "extra"}
    return {
        "the seed": seed,
        "the set of scenarios": [scenario.name for scenario in scenarios],
        **{
            f"the {role}": each and each.model_dump(include=sampling)
            for role, each in models.items()
        },
        **{
            f"{source} of {scenario.name}": fingerprint
            for scenario in scenarios
            for source, fingerprint in scenario.fingerprint.items()
        },
    }


def default_folder(scenarios: Path, wanted: Json) -> Path:
    """The same command finds the same folder, and so resumes. A changed one starts afresh."""
    return Path("runs", f"{scenarios.resolve().stem}-{digest(wanted)[:6]}")


def claim(run: Run, wanted: Json) -> None:
    stored = run.setting("identity")
    if stored is None and next(run.trajectories(), None):
        raise BadInput(f"{run.folder} holds imported logs. Choose another --out.")
    changed = [
        name if isinstance(value, str) else f"{name} (was {stored[name]}, is {value})"
        for name, value in wanted.items()
        if stored and stored.get(name, value) != value
    ]
    if changed:
        raise BadInput(
            f"{run.folder} cannot be resumed, as this has changed: {'; '.join(changed)}."
            " Choose another --out."
        )
    run.set_setting("identity", wanted)
