"""Mining a simulated run, whose tasks can be replayed, taken apart and played again."""

from contextlib import AsyncExitStack
from typing import NamedTuple

from agentsynth.agent import Policy
from agentsynth.agent.own import OwnAgent
from agentsynth.concurrency import for_each, run_blocking
from agentsynth.mine.allocation import allocate
from agentsynth.mine.conditions import Traits
from agentsynth.mine.diagnosis import Episode, diagnose
from agentsynth.mine.lab import Lab
from agentsynth.mine.leads import Lead, Parent, cause_of, group_of
from agentsynth.mine.neighbours import Neighbours
from agentsynth.mine.selection import rejections
from agentsynth.mine.symptoms import REPLAYS_AT_ONCE, Symptom, symptom_of
from agentsynth.mine.workshop import Workshop
from agentsynth.models import Client, Endpoint
from agentsynth.records import Task, Trajectory
from agentsynth.store import Run


class _Played(NamedTuple):
    trajectory: str
    task: str
    idle_modes: tuple[str, ...]
    failed: bool


def mine_episodes(workshop: Workshop, model: Endpoint | Policy | None, budget: int) -> list[Lead]:
    played = [
        _Played(each.id, each.task, each.idle_modes, each.outcome == "failed")
        for each in workshop.selection.trajectories()
    ]
    rejected = rejections(workshop.run)
    if not any(each.failed or each.trajectory in rejected for each in played):
        return []
    if model is None and workshop.setup.agent is None:
        workshop.not_run.append(
            "Nothing was played again, so no cause is confirmed and no reproducer shrunk"
            " (--model, --agent)."
        )
    return run_blocking(_mine(workshop, played, rejected, model, budget))


def lead_of_episode(workshop: Workshop, trajectory: Trajectory, symptom: Symptom) -> Lead:
    task = _task(workshop.run, trajectory.task)
    scenario = next(each for each in workshop.scenarios if each.name == task.scenario)
    parent = Parent.of(trajectory.id, scenario, Traits(task, scenario.templates[task.template]))
    group = group_of(symptom.title, [(trajectory.id, symptom)], cause_of(frozenset(), []))
    return Lead(group, [parent])


async def _mine(
    workshop: Workshop,
    played: list[_Played],
    rejected: dict[str, Symptom],
    model: Endpoint | Policy | None,
    budget: int,
) -> list[Lead]:
    # Replaying a model's calls needs the isolation that making them did.
    trusted = not (model or workshop.setup.agent) and workshop.run.setting("model") == "reference"
    async with AsyncExitStack() as stack:
        neighbours = await stack.enter_async_context(workshop.sandboxes(trusted=trusted))
        player: Policy | OwnAgent | None
        if isinstance(model, Endpoint):
            client = Client(_as_in_the_run(model, workshop.run), workshop.progress)
            player = workshop.setup.policy(await stack.enter_async_context(client))
        else:
            player = workshop.setup.policy(None) if workshop.setup.agent else model
        lab = Lab(neighbours, player, budget, workshop.progress) if player else None
        episodes = await _with_symptoms(workshop, neighbours, played, rejected)
        if lab:
            lab.open()
        else:
            workshop.progress.start("Finding causes")
        leads = await diagnose(episodes, neighbours, lab, workshop.seed)
        await workshop.spawn(neighbours, allocate(leads, workshop.variants))
    if player and player.name != (author := workshop.run.setting("model")):
        workshop.notes.append(
            f"The run is by {author}, but the causes were tested on {player.name}."
        )
    if lab:
        workshop.notes.append(f"Experiments took {lab.played:,} episodes; {lab.errored:,} errored.")
    if lab and lab.ran_out:
        workshop.not_run.append(
            f"Some experiments did not fit in {budget:,} episodes (--episodes)."
        )
    return leads


async def _with_symptoms(
    workshop: Workshop, neighbours: Neighbours, played: list[_Played], rejected: dict[str, Symptom]
) -> list[Episode]:
    symptoms = dict(rejected)
    tasks = {name: _task(workshop.run, name) for name in {each.task for each in played}}

    async def replay(each: _Played) -> None:
        trajectory, task = workshop.run.trajectory(each.trajectory), tasks[each.task]
        assert trajectory is not None
        scenario = neighbours.scenarios[task.scenario]
        pool = neighbours.pools[scenario]
        symptoms[each.trajectory] = await symptom_of(scenario, task, trajectory, pool)
        workshop.progress.advance()

    failures = [each for each in played if each.failed]
    workshop.progress.start("Finding deciding turns", len(failures))
    await for_each(failures, replay, REPLAYS_AT_ONCE)
    if unplaced := sum(each.turn is None for each in symptoms.values()):
        workshop.notes.append(f"For {unplaced:,} failures, replay found no deciding turn.")
    return [
        Episode(name, neighbours.traits(tasks[task], idle_modes), symptoms.get(name))
        for name, task, idle_modes, _ in played
    ]


def _as_in_the_run(model: Endpoint, run: Run) -> Endpoint:
    """Failures seen at one temperature need not recur at another."""
    then = (run.setting("identity") or {}).get("the model") or {}
    if then.get("model") != model.model:
        return model
    unset = (then.keys() & Endpoint.model_fields.keys()) - model.model_fields_set
    unset -= {"extra"} if "[key]" in str(then.get("extra")) else set()  # a secret is not stored
    return model.model_copy(update={name: then[name] for name in unset})


def _task(run: Run, name: str) -> Task:
    task = run.task(name)
    assert task is not None
    return task
