"""What differs between a baseline and the run that is compared with it."""

from collections.abc import Iterator

from agentsynth.agent.setup import AGENT
from agentsynth.records import digest
from agentsynth.regress.baseline import Baseline
from agentsynth.regress.suite import Suite, pinnable_modes
from agentsynth.regress.wording import counted_list
from agentsynth.scenario import Scenario
from agentsynth.simulate.player import Roles

_THE_MODEL = ("model", "weights")


def source_digests(scenarios: list[Scenario], roles: Roles) -> dict[str, str]:
    """Digests only, since a request's extra fields may not be fit to commit."""
    model, agent = roles.student, roles.setup.identity().get(AGENT)
    sampling = model and {k: v for k, v in model.sampling().items() if k not in _THE_MODEL}
    own = {"the agent's code": agent} if agent else {}
    return {"the sampling settings": digest(sampling), **own} | {
        f"{source} of {scenario.name}": fingerprint
        for scenario in scenarios
        for source, fingerprint in scenario.fingerprint.items()
    }


def changes(suite: Suite, before: Baseline, after: Baseline) -> Iterator[str]:
    changed = [name for name, now in after.sources.items() if before.sources.get(name, now) != now]
    if before.model and before.model != after.model:
        changed.insert(0, f"the model (was {before.model})")
    if changed:
        yield f"Changed since the baseline: {', '.join(changed)}."
    if suite.changed:
        yield f"Not compared, having changed: {counted_list(suite.changed)}"
    if suite.lost:
        yield f"Left out of the suite: {counted_list(suite.lost)}"
    tested = {name for entry in suite.entries.values() for name in (entry.scenario, *entry.modes)}
    drawn = [scenario for scenario in suite.pools if not scenario.spec.cases]
    offered = {name for scenario in drawn for name in (scenario.name, *pinnable_modes(scenario))}
    if untested := sorted(offered - tested):
        yield f"The suite has no task of {', '.join(untested)}. --update --per-mode N draws more."
