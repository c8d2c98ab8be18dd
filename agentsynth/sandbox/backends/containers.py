"""The settings of each kind of container: a worker, a service, and the keeper of services."""

import os

from docker.types import LogConfig

from agentsynth.records import Json
from agentsynth.sandbox.blueprint import PROCESSES, ROOT, Blueprint, Service
from agentsynth.sandbox.channel import BOOTSTRAP, WORKER_ENVIRONMENT
from agentsynth.sandbox.console import MARKER

RUNTIME_VARIABLE = "AGENTSYNTH_RUNTIME"
# For the supervisor, and for entrypoints that drop root. Tool code loses them with its user id.
_CAPABILITIES = ["SETUID", "SETGID", "KILL", "CHOWN", "DAC_OVERRIDE", "FOWNER"]
_SHARED_SCALE = 8  # a shared container's limits, in episodes at their own limit
_SERVICE_PROCESSES = 1024
_HARDENED = {
    "auto_remove": True,
    "cap_drop": ["ALL"],
    "security_opt": ["no-new-privileges"],
    "init": False,
    "log_config": LogConfig(type="none"),  # or the engine would write every call to disk
}
# The first process of the services' PID namespace: when its input closes, the kernel ends them.
_KEEPER = f"""
import signal, socket, sys
signal.signal(signal.SIGCHLD, signal.SIG_IGN)
for port in sys.stdin:
    with socket.socket() as probe:
        status = probe.connect_ex(("127.0.0.1", int(port)))
    for stream in sys.stdout, sys.stderr:
        print("{MARKER}", status, file=stream, flush=True)
"""


def for_worker(blueprint: Blueprint) -> Json:
    shared = blueprint.isolation == "process"
    scale = _SHARED_SCALE if shared else 1
    disk = blueprint.disk * scale
    tmpfs = f"rw,exec,nosuid,nodev,size={disk},nr_inodes={disk // 4096},mode="
    # Files in tmpfs count as memory. Room for them keeps a full disk from killing the container.
    memory = blueprint.memory * scale + 3 * disk + (128 << 20)
    host = {
        "runtime": os.environ.get(RUNTIME_VARIABLE) or None,
        "network_mode": "bridge" if blueprint.network else "none",
        "extra_hosts": {service.name: "127.0.0.1" for service in blueprint.services},
        "read_only": blueprint.isolation != "system",
        "cap_add": _CAPABILITIES,
        "pids_limit": PROCESSES * scale * scale,
        "nano_cpus": int((blueprint.cpus or 0) * 1e9) or None,
        "cpu_shares": 1024 * scale,
        "ipc_mode": "none" if shared else "private",
        "shm_size": blueprint.disk,
        "tmpfs": {ROOT: f"{tmpfs}711"} if shared else dict.fromkeys((ROOT, "/tmp"), f"{tmpfs}1777"),
    }
    return _python("-c", BOOTSTRAP) | {
        "user": "0:0",
        "hostname": "sandbox",
        "environment": WORKER_ENVIRONMENT,
        "host_config": _HARDENED | _limited_to(memory) | host,
    }


def for_keeper(sandbox: str) -> Json:
    host = {"network_mode": f"container:{sandbox}", "read_only": True}
    return _python("-ISc", _KEEPER) | {"user": "65534", "host_config": _HARDENED | host}


def for_service(service: Service, sandbox: str, keeper: str) -> Json:
    host = {
        "network_mode": f"container:{sandbox}",
        "pid_mode": f"container:{keeper}",
        "cap_add": [*_CAPABILITIES, "NET_BIND_SERVICE"],
        "pids_limit": _SERVICE_PROCESSES,
    }
    if service.stateless:
        host |= {"read_only": True, "tmpfs": dict.fromkeys(("/tmp", "/run"), "exec,mode=1777")}
    return {
        "command": list(service.command) or None,
        "environment": service.env,
        "detach": True,
        "host_config": _HARDENED | _limited_to(service.memory) | host,
    }


def _python(*arguments: str) -> Json:
    # With stdin open and no `detach`, the engine closes stdin when we go, the program exits,
    # and the container removes itself.
    entrypoint = ["python3", *arguments]
    return {"entrypoint": entrypoint, "command": [], "working_dir": "/", "stdin_open": True}


def _limited_to(memory: int) -> Json:
    return {"mem_limit": memory, "memswap_limit": memory}
