"""Five-call episodes a second: the whole CLI, beside a container per episode and SWE-ReX.

    pip install mini-swe-agent swe-rex && python benchmarks/episodes.py

Our time runs from starting the command until it exits, with the samples gated and written. The
peers only get fresh files and run the five shell commands: in a new container, eight at a time,
or on servers that are already running.
"""

import argparse
import asyncio
import contextlib
import logging
import os
import secrets
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import docker
from episodes_stub import shell_commands
from timing import SCENARIOS, serving, simulation

from agentsynth.progress import SILENT
from agentsynth.sandbox.backends.images import image_for

HERE = Path(__file__).parent
PEERS_AT_ONCE = 8
LABEL = "agentsynth-benchmark-peer"
STARTING_FILES = "seq -f 'B%g 5' 100 199 > ledger.txt; echo 'One entry a line.' > README"


def peer_image():
    """Our shell image, with the starting files built in so that the peers need no setup call."""
    client = docker.from_env()
    base = image_for(client, HERE.parent / "sandboxes/shell", SILENT)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "Dockerfile").write_text(f"FROM {base}\nWORKDIR /work\nRUN {STARTING_FILES}\n")
        return client.images.build(path=folder, rm=True)[0].id


def sdk_episode(image, number):
    container = docker.from_env().containers.run(
        image, ["sleep", "600"], detach=True, network_mode="none", labels=[LABEL]
    )
    for command in shell_commands(f"A{number}", 7):
        result = container.exec_run(["bash", "-c", command])
    container.remove(force=True)
    assert result.output == f"A{number} 7\n".encode()


def mini_swe_agent_episode(image, number):
    from minisweagent.agents.default import DefaultAgent
    from minisweagent.environments.docker import DockerEnvironment
    from minisweagent.models.test_models import DeterministicModel, make_output

    # Its way to finish rides on the fifth call, so that it makes no sixth.
    *commands, last = shell_commands(f"A{number}", 7)
    commands.append(f"echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT; {last}")
    model = DeterministicModel(outputs=[make_output("", [{"command": c}], 0) for c in commands])
    flags = ["--rm", "--network=none", "--stop-timeout=0", f"--label={LABEL}"]
    box = DockerEnvironment(image=image, cwd="/work", run_args=flags, interpreter=["bash", "-c"])
    result = DefaultAgent(model, box, system_template="-", instance_template="{{task}}").run("-")
    box.cleanup()
    box.container_id = None
    assert result["submission"] == f"A{number} 7\n"


def peer_rate(episode, image, count):
    episode(image, 0)  # imports and first-use costs are not held against the peers
    started = time.perf_counter()
    with ThreadPoolExecutor(PEERS_AT_ONCE) as threads:
        list(threads.map(lambda number: episode(image, number), range(count)))
    while docker.from_env().api.containers(all=True, filters={"label": LABEL}):
        time.sleep(0.05)
    return count / (time.perf_counter() - started)


def swe_rex_rate(count):
    """Warm servers, as many as our workers. They get no container, which can only help them."""
    from swerex.runtime.abstract import Command
    from swerex.runtime.remote import RemoteRuntime

    async def play(runtime, folder, numbers):
        for number in numbers:
            reset = f"rm -rf ./*; {STARTING_FILES}"
            for script in (reset, *shell_commands(f"A{number}", 7)):
                result = await runtime.execute(Command(command=["bash", "-c", script], cwd=folder))
            assert result.stdout == f"A{number} 7\n"

    async def play_on_all(servers):
        for runtime, folder in servers:
            await runtime.wait_until_alive()
            await play(runtime, folder, [0])
        started, numbers = time.perf_counter(), iter(range(count))
        await asyncio.gather(*(play(*server, numbers) for server in servers))
        return count / (time.perf_counter() - started)

    token, servers = secrets.token_hex(), []
    start = (
        "import sys, uvicorn, swerex.server as s; s.AUTH_TOKEN = sys.argv[1];"
        "uvicorn.run(s.app, fd=int(sys.argv[2]), log_level='error')"
    )
    with contextlib.ExitStack() as stack:
        for _ in range(2 * os.cpu_count()):
            port = stack.enter_context(serving("-c", start, token))
            runtime = RemoteRuntime(host="http://127.0.0.1", port=port, auth_token=token)
            servers.append((runtime, stack.enter_context(tempfile.TemporaryDirectory())))
        return asyncio.run(play_on_all(servers))


def our_rate(scenario, count, *options):
    with tempfile.TemporaryDirectory() as folder:
        return count / simulation(SCENARIOS / f"{scenario}.yaml", count, folder, *options).seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--episodes", type=int, default=2000)
    parser.add_argument("--peer-episodes", type=int, default=120)
    arguments = parser.parse_args()
    os.environ |= {"MSWEA_SILENT_STARTUP": "1"}
    logging.disable(logging.INFO)  # mini-swe-agent logs each container

    image = peer_image()
    peers = {"Docker SDK": sdk_episode, "mini-swe-agent": mini_swe_agent_episode}
    rates = {name: peer_rate(each, image, arguments.peer_episodes) for name, each in peers.items()}
    best = max(rates.values())
    rates["SWE-ReX, servers reused"] = swe_rex_rate(4 * arguments.peer_episodes)
    with serving(HERE / "episodes_stub.py") as port:
        agents = {"reference": [], "stub": ["--model=stub", f"--base-url=http://127.0.0.1:{port}"]}
        for scenario in ("functions", "shell"):
            our_rate(scenario, 1)  # builds the image, as the peers' was
            for agent, options in agents.items():
                name = f"agentsynth, {scenario}, {agent}"
                rates[name] = our_rate(scenario, arguments.episodes, *options)
    print("| System | Episodes/s | Times a container for each |\n|---|---:|---:|")
    for name, rate in rates.items():
        print(f"| {name} | {rate:.1f} | {rate / best:.1f} |")


if __name__ == "__main__":
    main()
