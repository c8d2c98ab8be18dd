"""Mining a simulated run, whose tasks can be replayed, taken apart and played again."""

from contextlib import AsyncExitStack
from typing import NamedTuple

from agentsynth.agent import Policy
from agentsynth.agent.own import OwnAgent
from agentsynth.concurrency import for_each, run_blocking
from agentsynth.mine.conditions import Traits
from agentsynth.mine.diagnosis import Episode, diagnose
from agentsynth.mine.lab import Lab
from agentsynth.mine.leads import Lead, Parent, cause_of, group_of
from agentsynth.mine.neighbours import Neighbours
from agentsynth.mine.selection import rejections
from agentsynth.mine.symptoms import Symptom, symptom_of
from agentsynth.mine.workshop import Workshop
from agentsynth.models import Client, Endpoint
from agentsynth.records import Task, Trajectory
from agentsynth.store import Run

_AT_ONCE = 6


class _Played(NamedTuple):
    trajectory: str
    task: str
    idle_modes: tuple[str, ...]
    failed: bool


def mine_episodes(shop: Workshop, model: Endpoint | Policy | None, budget: int) -> list[Lead]:
    played = [
        _Played(each.id, each.task, each.idle_modes, each.outcome == "failed")
        for each in shop.selection.trajectories()
    ]
    rejected = rejections(shop.run)
    if not any(each.failed or each.trajectory in rejected for each in played):
        return []
    if model is None and shop.setup.agent is None:
        shop.not_run.append(
            "Nothing was played again, so no cause is confirmed and no reproducer shrunk"
            " (--model, --agent)."
        )
    return run_blocking(_mine(shop, played, rejected, model, budget))


def lead_of_episode(shop: Workshop, trajectory: Trajectory, symptom: Symptom) -> Lead:
    task = _task(shop.run, trajectory.task)
    scenario = next(each for each in shop.scenarios if each.name == task.scenario)
    parent = Parent.of(trajectory.id, scenario, Traits(task, scenario.templates[task.template]))
    group = group_of(symptom.title, [(trajectory.id, symptom)], cause_of(frozenset(), []))
    return Lead(group, [parent])


async def _mine(
    shop: Workshop,
    played: list[_Played],
    rejected: dict[str, Symptom],
    model: Endpoint | Policy | None,
    budget: int,
) -> list[Lead]:
    # Replaying a model's calls needs the isolation that making them did.
    trusted = not (model or shop.setup.agent) and shop.run.setting("model") == "reference"
    async with AsyncExitStack() as stack:
        neighbours = await stack.enter_async_context(shop.sandboxes(trusted=trusted))
        player: Policy | OwnAgent | None
        if isinstance(model, Endpoint):
            client = Client(_as_in_the_run(model, shop.run), shop.progress)
            player = shop.setup.policy(await stack.enter_async_context(client))
        else:
            player = shop.setup.policy(None) if shop.setup.agent else model
        lab = Lab(neighbours, player, budget, shop.progress) if player else None
        episodes = await _with_symptoms(shop, neighbours, played, rejected)
        leads = await diagnose(episodes, neighbours, lab, shop.seed, shop.progress)
        await shop.spawn(
            neighbours, [(lead, shop.variants_for(lead)) for lead in leads if not lead.by_chance]
        )
    if player and player.name != (author := shop.run.setting("model")):
        shop.notes.append(f"The run is by {author}, but the causes were tested on {player.name}.")
    if lab:
        shop.notes.append(f"Experiments took {lab.played:,} episodes; {lab.errored:,} errored.")
    if lab and lab.ran_out:
        shop.not_run.append(f"Some experiments did not fit in {budget:,} episodes (--episodes).")
    return leads


async def _with_symptoms(
    shop: Workshop, neighbours: Neighbours, played: list[_Played], rejected: dict[str, Symptom]
) -> list[Episode]:
    symptoms = dict(rejected)
    tasks = {name: _task(shop.run, name) for name in {each.task for each in played}}

    async def replay(each: _Played) -> None:
        trajectory, task = shop.run.trajectory(each.trajectory), tasks[each.task]
        assert trajectory is not None
        scenario = neighbours.scenarios[task.scenario]
        pool = neighbours.pools[scenario]
        symptoms[each.trajectory] = await symptom_of(scenario, task, trajectory, pool)
        shop.progress.advance()

    failures = [each for each in played if each.failed]
    shop.progress.start("Finding deciding turns", len(failures))
    await for_each(failures, replay, _AT_ONCE)
    if unplaced := sum(each.turn is None for each in symptoms.values()):
        shop.notes.append(f"For {unplaced:,} failures, replay found no deciding turn.")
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
