"""Time from the end of one episode to the start of the next, over examples/postgres-api.

    python -m benchmarks.resets [--resets 50]

That covers wiping the sandbox, `reset`, and the `snapshot` that verifies it.
"""

import argparse
import asyncio
import statistics
import tempfile
import time
from pathlib import Path

from agentsynth.sandbox import choose_backend, pools_for
from agentsynth.scenario import Scenario, load_scenarios
from tests.backends.debian import copy_example


async def measure(scenario: Scenario, resets: int) -> dict[str, list[float]]:
    seconds: dict[str, list[float]] = {"reset": [], "write and snapshot": []}
    ended = None
    async with pools_for(choose_backend("docker", trusted=True), [scenario.blueprint]) as (pool,):
        for _ in range(resets + 1):
            async with pool.session("seed") as session:
                began = time.perf_counter()
                seconds["reset"] += [began - ended] if ended else []
                result = await session.call("reserve", {"item_id": "SKU-100", "quantity": 2})
                assert [change.key for change in result.changes] == ["SKU-100", "7001"]
                ended = time.perf_counter()
                seconds["write and snapshot"].append(ended - began)
        assert not pool.faulty_reset
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--resets", type=int, default=50)
    resets = parser.parse_args().resets
    with tempfile.TemporaryDirectory() as folder:
        (scenario,) = load_scenarios(copy_example("postgres-api", Path(folder)))
        for name, times in asyncio.run(measure(scenario, resets)).items():
            median, most = statistics.median(times) * 1000, max(times) * 1000
            print(f"{name}: median {median:.0f} ms, longest {most:.0f} ms, of {len(times)}")


if __name__ == "__main__":
    main()
