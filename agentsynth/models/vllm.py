"""`vllm:` models: a server of our own, on loopback."""

import asyncio
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import aiohttp

from agentsynth.errors import BadInput, InfrastructureError
from agentsynth.models.endpoint import Endpoint
from agentsynth.progress import Progress

POLL = 0.5
_LINES_SHOWN = 20
# The first match counts. How a template writes calls is surer evidence than a name.
_PARSER_BY_TEMPLATE = {
    "<function=": "qwen3_xml",
    "<tool_call>[": "xlam",
    "<arg_key>": "glm45",
    "<tool_call>": "hermes",
    "[TOOL_CALLS]": "mistral",
    "<|header_start|>ipython": "llama4_pythonic",
    "<|start_header_id|>ipython": "llama3_json",
}
_PARSER_BY_NAME = {
    r"qwen3-coder|qwen3\.[5-9]": "qwen3_xml",
    r"qwen2\.5|qwen3|qwq|hermes|smollm3": "hermes",
    r"llama-3\.[123]": "llama3_json",
    r"llama-4": "llama4_pythonic",
    r"m[ia]\w*stral|mixtral|devstral": "mistral",
    r"gpt-oss": "openai",
}
_THINKS = re.compile(r"qwen3(?!.*(instruct|coder|base))", re.IGNORECASE)
_ESCAPES = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")


class VllmServer:
    def __init__(self, endpoint: Endpoint) -> None:
        self._model, self._is_ready = endpoint.model, False
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{port}/v1"
        command = [_program(), *serve_arguments(endpoint), "--host=127.0.0.1", f"--port={port}"]
        self._parses_calls = any(each.startswith("--tool-call-parser") for each in command)
        self._log = tempfile.TemporaryFile("a+b")  # noqa: SIM115
        inherited = {name: value for name, value in os.environ.items() if name != "VLLM_API_KEY"}
        self._process = subprocess.Popen(
            [
                sys.executable,
                "-I",
                Path(__file__).with_name("guard.py"),
                str(os.getpid()),
                *command,
            ],
            stdin=subprocess.DEVNULL,
            stdout=self._log,
            stderr=subprocess.STDOUT,
            env={"VLLM_NO_USAGE_STATS": "1", "VLLM_HOST_IP": "127.0.0.1"} | inherited,
            start_new_session=True,
        )

    async def ready(self, progress: Progress) -> None:
        if self._is_ready:
            return
        if not self._parses_calls:
            progress.note(
                f"No tool parser is known for {self._model}. If it is to call tools, give"
                ' "serve_args": ["--tool-call-parser", "NAME"] in its JSON form.'
            )
        progress.start(f"Starting {self._model}")
        async with aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=5)) as session:
            while self._process.poll() is None:
                with suppress(aiohttp.ClientError, TimeoutError):
                    async with session.get(f"{self.url}/../health") as response:
                        if response.status == 200:
                            self._is_ready = True
                            return
                progress.advance(0, "".join(self._last_lines()[-1:]).rpartition("] ")[2][:60])
                await asyncio.sleep(POLL)
        raise InfrastructureError(self.last_words())

    def last_words(self) -> str | None:
        heading = f"The server of {self._model} has stopped. Its log ends:"
        return None if self._process.poll() is None else "\n".join([heading, *self._last_lines()])

    def close(self) -> None:
        self._process.terminate()
        self._process.wait()
        self._log.close()

    def _last_lines(self) -> list[str]:
        """Without stack frames, under which the engine's own error would be buried."""
        size, most = os.fstat(self._log.fileno()).st_size, 65536
        tail = os.pread(self._log.fileno(), most, max(0, size - most)).decode("utf-8", "replace")
        lines = _ESCAPES.sub("", tail).splitlines()
        kept = [line for line in lines if line.strip() and not re.search(r"(^|[)\]] )  ", line)]
        return [line[:400] for line in kept[-_LINES_SHOWN:]]


def serve_arguments(endpoint: Endpoint) -> list[str]:
    arguments = ["serve", endpoint.source, "--served-model-name", endpoint.model]
    if endpoint.chat_template:
        arguments += ["--chat-template", endpoint.chat_template]
    if any(each.startswith("--tool-call-parser") for each in endpoint.serve_args):
        arguments += ["--enable-auto-tool-choice"]
    elif parser := _tool_parser(endpoint):
        arguments += ["--enable-auto-tool-choice", "--tool-call-parser", parser]
    if _THINKS.search(endpoint.source) and not Path(endpoint.source).is_dir():
        arguments += ["--reasoning-parser", "qwen3"]
    return arguments + endpoint.serve_args


def _tool_parser(endpoint: Endpoint) -> str | None:
    files = (
        Path(endpoint.source, name) for name in ("chat_template.jinja", "tokenizer_config.json")
    )
    own = (file.read_text("utf-8", "replace") for file in files if file.is_file())
    if template := endpoint.template_source() or next(own, None):
        return next((name for mark, name in _PARSER_BY_TEMPLATE.items() if mark in template), None)
    source = endpoint.source.lower()
    return next(
        (name for family, name in _PARSER_BY_NAME.items() if re.search(family, source)), None
    )


def _program() -> str:
    folders = [*os.get_exec_path(), str(Path(sys.executable).parent)]
    if program := shutil.which("vllm", path=os.pathsep.join(folders)):
        return program
    raise BadInput(
        "vllm: models need the `vllm` command on PATH: pip install vllm. Without a GPU, use hf:."
    )
