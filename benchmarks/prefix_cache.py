"""The share of prompt tokens that vLLM's prefix cache serves during `simulate`.

    python benchmarks/prefix_cache.py SCENARIO MODEL http://localhost:8000

The server should be fresh and otherwise idle. The ideal computes each distinct block of the
run's prompts once, and every prompt's last, partial block.
"""

import argparse
import json
import re
import tempfile
from pathlib import Path
from urllib.request import Request, urlopen

from agentsynth.gate import GateSettings
from agentsynth.models import Endpoint
from agentsynth.models.wire import wire_message
from agentsynth.simulate import simulate
from agentsynth.store import Run


def metrics(server):
    with urlopen(f"{server}/metrics") as response:
        text = response.read().decode()
    counts = [
        sum(map(float, re.findall(rf"^vllm:prefix_cache_{name}_total\S* (\S+)$", text, re.M)))
        for name in ("hits", "queries")
    ]
    return *counts, int(re.search(r'[{,]block_size="(\d+)"', text)[1])


def prompts(server, folder):
    with Run.open(folder) as run:
        for trajectory in run.trajectories():
            for number, turn in enumerate(trajectory.turns):
                if turn.role == "assistant":
                    messages = [wire_message(each, False) for each in trajectory.messages(number)]
                    body = json.dumps({"messages": messages, "tools": trajectory.tools}).encode()
                    headers = {"Content-Type": "application/json"}
                    with urlopen(Request(f"{server}/tokenize", body, headers)) as response:
                        yield json.load(response)["tokens"]


def ideal(all_tokens, block):
    blocks = [hash(tuple(x[:end])) for x in all_tokens for end in range(block, len(x), block)]
    return block * (len(blocks) - len(set(blocks))) / sum(map(len, all_tokens))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    for name in ("scenario", "model", "server"):
        parser.add_argument(name)
    for name, default in {"tasks": 8, "rollouts": 4, "max-tokens": 32}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    given = parser.parse_args()
    model = Endpoint(model=given.model, base_url=given.server, max_tokens=given.max_tokens)
    sizes = {"tasks": given.tasks, "rollouts": given.rollouts, "fixed": True}
    old_hits, old_queries, block = metrics(given.server)
    with tempfile.TemporaryDirectory() as folder:
        out, gate = Path(folder, "run"), GateSettings(skip=["semantic"])
        report = simulate(given.scenario, model=model, gate=gate, out=out, **sizes)
        hits, queries, _ = metrics(given.server)
        sent = list(prompts(given.server, out))
    assert not report.episodes.errored, report.errors
    hits, queries = hits - old_hits, queries - old_queries
    print(f"{report.episodes.total} episodes, {len(sent)} requests, {queries:,.0f} prompt tokens")
    print(f"hit rate {hits / queries:.1%}; ideal with blocks of {block}: {ideal(sent, block):.1%}")


if __name__ == "__main__":
    main()
