"""Five-call episodes a second: the whole CLI, beside a container per episode and mini-swe-agent.

    pip install mini-swe-agent && python benchmarks/episodes.py

Our time runs from starting the command until it exits, with the samples gated and written. The
peers only start a container, run the five shell commands and remove it, eight at a time.
"""

import argparse
import json
import logging
import os
import socket
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import docker
from episodes_stub import shell_commands

from agentsynth.progress import SILENT
from agentsynth.sandbox.backends.images import image_for

HERE = Path(__file__).parent
PEERS_AT_ONCE = 8
LABEL = "agentsynth-benchmark-peer"


def peer_image():
    """Our shell image, with the starting files built in so that the peers need no setup call."""
    client = docker.from_env()
    base = image_for(client, HERE.parent / "sandboxes/shell", SILENT)
    files = "seq -f 'B%g 5' 100 199 > ledger.txt; echo 'One entry a line.' > README"
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "Dockerfile").write_text(f"FROM {base}\nWORKDIR /work\nRUN {files}\n")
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


def our_rate(scenario, count, *options):
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "agentsynth", "simulate", "--sandbox=docker"]
        command += [HERE / f"episodes_scenarios/{scenario}.yaml", f"--tasks={count}", *options]
        started = time.perf_counter()
        subprocess.run([*command, f"--out={folder}/run"], check=True, capture_output=True)
        seconds = time.perf_counter() - started
        report = json.loads(Path(folder, "run/report.json").read_text())
    assert report["episodes"]["passed"] == count and report["samples"]["cut"] == 6 * count
    return count / seconds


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
    with socket.create_server(("127.0.0.1", 0)) as listener:
        descriptor, port = listener.fileno(), listener.getsockname()[1]
        command = [sys.executable, HERE / "episodes_stub.py", str(descriptor)]
        stub = subprocess.Popen(command, pass_fds=[descriptor])
        agents = {"reference": [], "stub": ["--model=stub", f"--base-url=http://127.0.0.1:{port}"]}
        try:
            for scenario in ("functions", "shell"):
                our_rate(scenario, 1)  # builds the image, as the peers' was
                for agent, options in agents.items():
                    name = f"agentsynth, {scenario}, {agent}"
                    rates[name] = our_rate(scenario, arguments.episodes, *options)
        finally:
            stub.terminate()
    print("| System | Episodes/s | Times the faster peer |\n|---|---:|---:|")
    for name, rate in rates.items():
        print(f"| {name} | {rate:.1f} | {rate / best:.1f} |")


if __name__ == "__main__":
    main()
