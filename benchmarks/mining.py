"""Whether `mine` finds planted weaknesses, and how much harder its variants are than uniform draws.

    python benchmarks/mining.py
    python benchmarks/mining.py --scenarios benchmarks/mining_parcels --model NAME --base-url URL

The diagnosis that counts is the cause of an agent's largest group. It is right if it names the
planted conditions and no other; a threshold may be a fifth off. Variants of all groups count, even
those of background failures, but only fresh ones: no entity, and no first request once its slots
are masked, that a bad case of their group had, and another entry under `say` than their parent's.
"""

import argparse
import asyncio
import re
import tempfile
from contextlib import asynccontextmanager
from pathlib import Path
from random import Random

from mining_agents import WEAKNESSES, PlantedAgent

from agentsynth.agent import Cast, ModelPolicy, play
from agentsynth.concurrency import for_each
from agentsynth.mine import mine
from agentsynth.mine.conditions import Traits
from agentsynth.mine.failures import Failures
from agentsynth.models import Client, Endpoint
from agentsynth.sandbox import choose_backend, pools_for
from agentsynth.scenario import load_scenarios
from agentsynth.store import Run
from agentsynth.tasks import Drawing
from agentsynth.text.values import parts

SHOP = Path(__file__).parents[1] / "scenarios/shop.yaml"


@asynccontextmanager
async def sandbox(path, options):
    (scenario,) = load_scenarios(path)
    backend = choose_backend(options.sandbox, trusted=False)
    async with pools_for(backend, [scenario.blueprint]) as (pool,):
        yield scenario, pool


async def draw(path, count, options):
    async with sandbox(path, options) as (scenario, pool):
        tasks = Drawing({scenario: pool}, options.seed).tasks(count)
        return [Traits(task, scenario.templates[task.template]) async for task in tasks]


async def play_all(tasks, agent, options):
    played = {}
    async with sandbox(options.scenarios, options) as (scenario, pool):

        async def with_policy(policy):
            async def one(task):
                played[task.id] = await play(scenario, task, pool, Cast(policy))

            await for_each([each.task for each in tasks], one, 16)

        if isinstance(agent, Endpoint):
            async with Client(agent) as client:
                await with_policy(ModelPolicy(client))
        else:
            await with_policy(agent)
    return [played[each.task.id] for each in tasks]


def failures(trajectories):
    return Failures.of(
        [each.outcome == "failed" for each in trajectories if each.outcome != "errored"]
    )


def phrasing(task):
    text = task.requests[0].text
    for value in sorted(parts(task.requests[0].slots), key=len, reverse=True):
        text = text.replace(value, "0")
    return re.sub(r"[\d.]+", "0", text)


def is_fresh(variant, groups, uniform):
    lineage = variant.task.lineage
    if lineage["role"] != "variant":
        return False
    bad_cases = [uniform[member.trajectory] for member in groups[lineage["group"]].members]
    return variant.wording != uniform[lineage["parent"]].wording and all(
        variant.entities.isdisjoint(each.entities) and phrasing(variant.task) != phrasing(each.task)
        for each in bad_cases
    )


def measure(agent, uniform, options):
    """The mining, and the failures on uniform draws and on fresh variants."""
    played = asyncio.run(play_all(uniform, agent, options))
    with tempfile.TemporaryDirectory() as home:
        folder, out = Path(home, "run"), Path(home, "mined")
        with Run.open(folder, create=True) as run:
            run.set_setting("scenarios", str(options.scenarios))
            run.set_setting("model", played[0].model)
            for position, (traits, trajectory) in enumerate(zip(uniform, played, strict=True)):
                run.add_task(position, traits.task)
                run.add_trajectory(position, trajectory)
            run.commit()
        model = None if options.unconfirmed else agent
        mining = mine(folder, out=out, model=model, seed=options.seed, sandbox=options.sandbox)
        cases = len(load_scenarios(out)[0].spec.cases) if mining.out else 0
        mined = asyncio.run(draw(out, cases, options)) if cases else []
    groups, by_id = {g.id: g for g in mining.groups}, {each.task.id: each for each in uniform}
    fresh = [each for each in mined if is_fresh(each, groups, by_id)]
    fresh = Random(options.seed).sample(fresh, min(len(fresh), options.most_variants))
    return mining, failures(played), failures(asyncio.run(play_all(fresh, agent, options)))


def is_right(found, planted):
    if found.keys() != planted.keys() or "slot" not in planted:
        return found == planted
    (*ours, value), (*theirs, limit) = found["slot"][0].split(), planted["slot"][0].split()
    close = ours == theirs and abs(float(value) - float(limit)) <= float(limit) / 5
    return close and found | {"slot": found["slot"][1:]} == planted | {"slot": []}


def ratio(uniform, fresh):
    times = f"{fresh.rate / uniform.rate:.1f}x" if uniform.failed else "no ratio"
    return f"uniform {uniform} failed, fresh variants {fresh}: {times}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scenarios", type=Path, default=SHOP, help="one scenario, with --model")
    parser.add_argument("--tasks", type=int, default=400, help="uniform draws")
    parser.add_argument("--most-variants", type=int, default=1000, help="to play")
    parser.add_argument("--unconfirmed", action="store_true", help="mine without experiments")
    parser.add_argument("--agents", type=int, nargs="*", help="numbers, from 0; by default all")
    parser.add_argument("--model", help="a real model, in place of the test agents")
    parser.add_argument("--base-url")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--sandbox", default="local")
    options = parser.parse_args()
    uniform = asyncio.run(draw(options.scenarios, options.tasks, options))
    if options.model:
        model = Endpoint(
            model=options.model, base_url=options.base_url, temperature=0.6, max_tokens=160
        )
        mining, *tallies = measure(model, uniform, options)
        for group in mining.groups:
            print(f"{len(group.members):3} {group.title}: {group.cause}")
        print(ratio(*tallies))
        return
    right, numbers = 0, options.agents or range(len(WEAKNESSES))
    for number in numbers:
        weakness = WEAKNESSES[number]
        mining, *tallies = measure(PlantedAgent(weakness, options.seed), uniform, options)
        found = mining.groups[0].cause
        right += (hit := is_right(found.conditions, weakness.cause))
        others = [str(group.cause) for group in mining.groups[1:] if group.cause.conditions]
        met = sum(weakness.triggered(each.task) for each in uniform)
        print(f"{number:2} {'right' if hit else 'WRONG'} {weakness.cause} ({met} tasks): {found}")
        notes = " ".join(each for each in mining.notes if not each.startswith("Training cases"))
        print(f"   {ratio(*tallies)}. {notes} Other causes: {others}", flush=True)
    print(f"{right} of {len(numbers)} diagnosed rightly")


if __name__ == "__main__":
    main()
