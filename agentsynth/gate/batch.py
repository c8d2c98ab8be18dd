"""The batch gate. Generated data fails for shared causes, which no filter mends one by one."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from agentsynth.records import Drop, Trajectory
from agentsynth.store import Run

SHARED = 0.8
EXAMINED = 200


@dataclass(frozen=True, slots=True)
class Inspection:
    by: str
    checked: int
    failed: int
    limit: float
    defects: Iterator[Drop]
    enough: int = 20  # checked samples for the rate to mean anything


def void_cause(run: Run, inspections: list[Inspection]) -> str | None:
    """Why the batch is void, if any inspection found too many defects."""
    for found in inspections:
        if found.checked >= found.enough and found.failed > found.limit * found.checked:
            defects = list(islice(found.defects, EXAMINED))
            reason, _ = Counter(drop.reason for drop in defects).most_common(1)[0]
            example = next(drop for drop in defects if drop.reason == reason)
            return (
                f"{found.failed:,} of {found.checked:,} samples failed {found.by}, over the limit"
                f" of {found.limit:.0%}. The commonest reason is {reason}{_origin(run, defects)},"
                f" as in {example.id}: {example.evidence}"
            )
    return None


def _origin(run: Run, defects: list[Drop]) -> str:
    trajectories = (run.trajectory(drop.id.rpartition(":")[0]) for drop in defects)
    traits = Counter(trait for t in trajectories if t for trait in _traits(t))
    shared = [trait for trait, count in traits.items() if count >= SHARED * len(defects)]
    return f" (mostly with {', '.join(shared)})" if shared else ""


def _traits(trajectory: Trajectory) -> Iterator[str]:
    traits = {
        "file": (trajectory.source or {}).get("file"),
        "scenario": trajectory.scenario,
        "template": trajectory.template,
        "model": trajectory.model,
    }
    yield from (f"{name} {value}" for name, value in traits.items() if value)
    yield from (f"failure mode {mode}" for mode in trajectory.modes)
