"""How often `mine`, with no model to confirm them, names a cause that is none.

    python benchmarks/mining_chance.py [SCENARIO ...]

No agent plays. Each seed takes some of a scenario's tasks and fails them by dice, in one of three
ways each. A mining is wrong if any of its groups names a condition that the dice did not look at
for that way of failing.
"""

import argparse
import asyncio
from pathlib import Path
from random import Random

from mining import SHOP, draw

from agentsynth.mine.conditions import in_order
from agentsynth.mine.diagnosis import Episode, diagnose
from agentsynth.mine.neighbours import Neighbours
from agentsynth.mine.symptoms import Symptom
from agentsynth.scenario import load_scenarios

SYMPTOMS = "abc"
SIZES = (60, 120, 240, 400)
# The kind of condition that raises the rate of failure, and how many of that kind do.
WORLDS = {
    "at random": ("mode", 0),
    "by one mode": ("mode", 1),
    "by four modes": ("mode", 4),
    "by two tasks": ("task", 2),
}


def causes(tasks, symptom_of, neighbours):
    """Each condition that is named, with the symptom that it is named for."""
    episodes = [Episode(each.task.id, each, symptom_of(each)) for each in tasks]
    leads = asyncio.run(diagnose(episodes, neighbours, None, 0))
    return {(each, lead.group.title) for lead in leads for each in lead.conditions}


def trial(pool, kind, count, rng, neighbours):
    """The conditions that were named wrongly, and how many of the real ones were named."""
    tasks = rng.sample(pool, rng.choice(SIZES))
    offered = in_order({c for each in tasks for c in each.coordinates if c.kind == kind})
    real = {(c, rng.choice(SYMPTOMS)): rng.uniform(0.3, 0.95) for c in rng.sample(offered, count)}
    background, comes_first = rng.choice((0.03, 0.1, 0.3)), rng.random() < 0.5

    def symptom_of(traits):
        ways = [way for (c, way), rate in real.items() if traits.has(c) and rng.random() < rate]
        if rng.random() < background:
            ways.insert(0 if comes_first else len(ways), rng.choices(SYMPTOMS, (4, 2, 1))[0])
        return Symptom(ways[0], None, "") if ways else None

    def meant(condition, way):
        """A tool is another name for tasks that make up most of those which call it."""
        if (kind, condition.kind) != ("task", "tool"):
            return {(condition, way)} & real.keys()
        calling = [each for each in tasks if each.has(condition)]
        found = [(c, way) for each in calling for c in each.coordinates if (c, way) in real]
        return set(found) if 2 * len(found) > len(calling) else set()

    named = {each: meant(*each) for each in causes(tasks, symptom_of, neighbours)}
    return [c for (c, _), right in named.items() if not right], len(set().union(*named.values()))


def report(pool, neighbours, seeds):
    for world, (kind, count) in WORLDS.items():
        trials = [trial(pool, kind, count, Random(f"{world}/{s}"), neighbours) for s in seeds]
        wrong = [each for each, _ in trials if each]
        kinds = sorted({c.kind for each in wrong for c in each})
        found = f"; {sum(n for _, n in trials)} of {count * len(seeds)} real ones named" * bool(
            count
        )
        print(f"{world}: {len(wrong)} of {len(seeds)} wrong {kinds}{found}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenarios", type=Path, nargs="*", default=[SHOP])
    parser.add_argument("--seeds", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--sandbox", default="local")
    options = parser.parse_args()
    for path in options.scenarios:
        print(path)
        pool = asyncio.run(draw(path, 2 * max(SIZES), options))
        neighbours = Neighbours(dict.fromkeys(load_scenarios(path)))
        report(pool, neighbours, [f"{options.seed}/{n}" for n in range(options.seeds)])


if __name__ == "__main__":
    main()
