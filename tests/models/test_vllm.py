"""Starting and stopping a server, with a stand-in for the `vllm` command."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from agentsynth.cli import options
from agentsynth.errors import BadInput, InfrastructureError
from agentsynth.models import Client, Endpoint, ModelDown, keep_loaded
from agentsynth.models.vllm import serve_arguments
from tests.models import tiny

pytestmark = pytest.mark.anyio
HELLO = [{"role": "user", "content": "hello"}]
STAND_IN = """
import json, os, subprocess, sys
from http.server import BaseHTTPRequestHandler, HTTPServer

if sys.argv[2] == "huge":
    sys.exit("(Engine) ValueError: out of memory\\n" + "(Server)   File x, in y\\n" * 50 + "Bye")
engine = subprocess.Popen(["sh", "-c", "trap '' TERM; exec sleep 120"])

class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.send_response(200)
        self.end_headers()
        message = {"content": json.dumps([os.getpid(), engine.pid])}
        self.wfile.write(json.dumps({"choices": [{"message": message}]}).encode())
    do_POST = do_GET

host, port = (each.partition("=")[2] for each in sys.argv[-2:])
assert host == "127.0.0.1"
HTTPServer((host, int(port)), Handler).serve_forever()
"""
USER = """
import asyncio
from agentsynth.models import Client, Endpoint

async def main():
    async with Client(Endpoint(model="vllm:m")) as client:
        print((await client.chat([])).turn.content, flush=True)
        await asyncio.sleep(120)

asyncio.run(main())
"""


@pytest.fixture(autouse=True)
def stand_in(tmp_path, monkeypatch):
    (tmp_path / "vllm").write_text(f"#!{sys.executable}{STAND_IN}")
    (tmp_path / "vllm").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setattr("agentsynth.models.vllm.POLL", 0.02)


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().split()[2] != "Z"
    except OSError:
        return False


def all_end(pids):
    deadline = time.monotonic() + 60
    while any(map(is_alive, pids)) and time.monotonic() < deadline:
        time.sleep(0.02)
    return not any(map(is_alive, pids))


async def processes(endpoint):
    async with Client(endpoint) as client:
        return json.loads((await client.chat(HELLO)).turn.content)


async def test_roles_share_one_server_which_stops_after_the_last():
    with keep_loaded(Endpoint(model="vllm:m")):
        pids = await processes(Endpoint(model="vllm:m"))
        assert await processes(Endpoint(model="vllm:m", temperature=0)) == pids
        assert all(map(is_alive, pids))
    assert all_end(pids)


def test_the_server_stops_when_we_are_killed():
    with subprocess.Popen([sys.executable, "-c", USER], stdout=subprocess.PIPE) as user:
        pids = json.loads(user.stdout.readline())
        user.kill()
    assert all_end(pids)


async def test_a_server_that_dies_later_shows_its_log():
    async with Client(Endpoint(model="vllm:m")) as client:
        pids = json.loads((await client.chat(HELLO)).turn.content)
        os.kill(pids[0], signal.SIGKILL)
        assert all_end(pids)
        client._vllm._process.wait()
        with pytest.raises(ModelDown, match=r"(?s)has stopped.*POST /v1/chat"):
            await client.chat(HELLO)


async def test_a_failed_start_shows_the_cause(monkeypatch):
    with pytest.raises(InfrastructureError, match=r"ends:\n.*out of memory\nBye$"):
        await processes(Endpoint(model="vllm:huge"))
    monkeypatch.setattr("shutil.which", lambda *_, **__: None)
    with pytest.raises(BadInput, match="pip install vllm"):
        await processes(Endpoint(model="vllm:m"))


@pytest.mark.parametrize(
    ("name", "fields", "parser"),
    [
        ("Qwen/Qwen2.5-7B-Instruct", {}, "hermes"),
        ("Qwen/Qwen3-8B", {}, "hermes --reasoning-parser qwen3"),
        ("Qwen/Qwen3-Coder-30B-A3B-Instruct", {}, "qwen3_xml"),
        ("meta-llama/Llama-3.1-8B-Instruct", {}, "llama3_json"),
        ("meta-llama/Llama-3.1-8B", {"chat_template": str(tiny.TEMPLATE)}, "hermes"),
        ("Qwen/Qwen2.5-7B-Instruct", {"serve_args": ["--tool-call-parser", "xlam"]}, "xlam"),
        ("unknown", {}, ""),
    ],
)
def test_tool_parsers(name, fields, parser):
    line = " ".join(serve_arguments(Endpoint(model=f"vllm:{name}", **fields)))
    assert line.partition("--enable-auto-tool-choice --tool-call-parser ")[2] == parser


def test_only_json_sends_a_prefixed_name_to_a_server():
    assert options.endpoint("--model", "vllm:m", "http://h/v1").backend == "vllm"
    hosted = '{"model": "hf:m", "base_url": "http://h/v1"}'
    assert options.endpoint("--model", hosted, None).backend == "server"
    with pytest.raises(BadInput, match="--model: give a base_url"):
        options.endpoint("--model", "hf:", None)
