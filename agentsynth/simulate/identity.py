"""What must stay the same for a run to be resumed."""

from pathlib import Path
from typing import Any

from agentsynth.agent.setup import AGENT, SYSTEM
from agentsynth.errors import BadInput
from agentsynth.models import Endpoint
from agentsynth.models.endpoint import without_secrets
from agentsynth.records import Json, digest
from agentsynth.sandbox.backends.images import context_digest
from agentsynth.scenario import Scenario
from agentsynth.store import Run


def identity(scenarios: list[Scenario], seed: int, models: dict[str, Endpoint | None]) -> Json:
    """Keys are worded for messages. A server's address may change; what it samples may not."""
    return {
        "the seed": seed,
        "the set of scenarios": [scenario.name for scenario in scenarios],
        **{f"the {role}": each and each.sampling() for role, each in models.items()},
        **{
            f"{source} of {scenario.name}": fingerprint
            for scenario in scenarios
            for source, fingerprint in scenario.fingerprint.items()
        },
    }


def surroundings(runnable: list[Scenario]) -> Json:
    """More that must stay the same. It has no say in a folder's name, so old names still hold."""
    return {
        "the set of scenarios that can run here": [scenario.name for scenario in runnable],
        **{
            f"the sandbox folders of {scenario.name}": digest(
                [context_digest(folder) for folder in scenario.blueprint.build_folders]
            )
            for scenario in runnable
        },
    }


def default_folder(scenarios: Path, wanted: Json) -> Path:
    """The same command finds the same folder, and so resumes. A changed one starts afresh."""
    return Path("runs", f"{scenarios.resolve().stem}-{digest(wanted)[:6]}")


def claim(run: Run, wanted: Json) -> None:
    # Version 0.1.0 stored the keys in a model's `extra`.
    stored = {name: without_secrets(was) for name, was in (run.setting("identity") or {}).items()}
    if not stored and next(run.trajectories(), None):
        raise BadInput(f"{run.folder} holds imported logs. Choose another --out.")
    changed = [
        _difference(name, stored[name], value)
        for name, value in wanted.items()
        if stored.get(name, value) != value
    ]
    changed += [name for name in (AGENT, SYSTEM) if stored and (name in stored) != (name in wanted)]
    if changed:
        raise BadInput(
            f"{run.folder} cannot be resumed, as this has changed: {'; '.join(changed)}."
            " Choose another --out."
        )
    run.set_setting("identity", wanted)


def _difference(name: str, was: Any, now: Any) -> str:
    if isinstance(now, str):  # a digest
        return name
    if isinstance(was, dict) and isinstance(now, dict):  # a model
        fields = [key for key in was | now if was.get(key) != now.get(key)]
        told = (f"{key} was {was.get(key)}, is {now.get(key)}" for key in fields)
        return f"{name} ({'; '.join(told).removeprefix('model ')})"
    was, now = (each["model"] if isinstance(each, dict) else each for each in (was, now))
    return f"{name} (was {was}, is {now})"
