"""How near `simulate` comes to the request rate that a slow server allows.

    python benchmarks/request_rate.py

This process is the server, and takes 1 s over each answer, so C episodes at once can make C
requests a second. The steady state is the middle 60% of the requests.
"""

import argparse
import asyncio
import json
import os
import socket
import sys
import tempfile
import time
from bisect import bisect
from pathlib import Path

from aiohttp import web
from episodes_stub import complete

SCENARIO = Path(__file__).parent / "episodes_scenarios/functions.yaml"


def cpu_seconds(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


async def measure(latency, concurrency, tasks, sandbox, out):
    arrivals = []

    async def slowly(request):
        arrivals.append((time.monotonic(), cpu_seconds(command.pid)))
        await asyncio.sleep(latency)
        return await complete(request)

    app = web.Application()
    app.router.add_post("/v1/chat/completions", slowly)
    runner = web.AppRunner(app)
    await runner.setup()
    listener = socket.create_server(("127.0.0.1", 0))
    await web.SockSite(runner, listener, backlog=1024).start()
    command = await asyncio.create_subprocess_exec(
        *(sys.executable, "-m", "agentsynth", "simulate", SCENARIO, "--model=stub"),
        f"--base-url=http://127.0.0.1:{listener.getsockname()[1]}/v1",
        *(f"--tasks={tasks}", "--rollouts=1", f"--concurrency={concurrency}"),
        *(f"--sandbox={sandbox}", f"--out={out}"),
        stdout=asyncio.subprocess.DEVNULL,
    )
    await command.wait()
    await runner.cleanup()
    episodes = json.loads((out / "report.json").read_text())["episodes"]
    assert episodes["passed"] == tasks, episodes
    return arrivals


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--concurrency", type=int, default=256)
    parser.add_argument("--waves", type=int, default=8, help="tasks per concurrent episode")
    parser.add_argument("--latency", type=float, default=1, help="seconds for an answer")
    parser.add_argument("--sandbox", default="docker")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        tasks, out = given.concurrency * given.waves, Path(folder, "run")
        arrivals = asyncio.run(measure(given.latency, given.concurrency, tasks, given.sandbox, out))
    steady = arrivals[len(arrivals) // 5 : -len(arrivals) // 5]
    seconds, cpu = (last - first for first, last in zip(steady[0], steady[-1], strict=True))
    rate, ideal = (len(steady) - 1) / seconds, given.concurrency / given.latency
    print(f"{rate:.1f} requests/s over {seconds:.0f} s: {rate / ideal:.1%} of the ideal {ideal:g}")
    times = [arrival for arrival, _ in arrivals]
    peak = max(bisect(times, each + given.latency) - n for n, each in enumerate(times))
    print(f"at most {peak} requests in flight")
    print(f"{1000 * cpu / len(steady):.2f} ms of the command's own CPU time per request")


if __name__ == "__main__":
    main()
