"""The loopback server through which a user's agent reaches --model.

Only the wire shows what a model really saw, whichever framework wrote the request.
"""

import json
import secrets
import threading
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from agentsynth.agent.own.desk import Desk, ModelRequest
from agentsynth.records import Json

_desks: dict[str, Desk] = {}  # by an episode's key
_NO_EPISODE = json.dumps(
    {"error": {"message": "No episode has this api_key. Make the client inside the factory."}}
)


@contextmanager
def relayed(desk: Desk, model: str) -> Iterator[Json]:
    """The keywords with which an OpenAI client reaches this episode."""
    key = secrets.token_urlsafe()
    _desks[key] = desk
    try:
        yield {"model": model, "base_url": _url(), "api_key": key}
    finally:
        del _desks[key]


@cache
def _url() -> str:
    """One for the process: LangChain keeps a connection pool for every URL that it has seen."""
    server = _Server(("127.0.0.1", 0), _Handler)
    threading.Thread(target=server.serve_forever, name="agentsynth-relay", daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}/v1"


class _Server(ThreadingHTTPServer):
    request_queue_size = 1024


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        status, answer = 401, _NO_EPISODE
        if desk := _desks.get(self.headers.get("Authorization", "").removeprefix("Bearer ")):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            with suppress(CancelledError):
                status, answer = desk.leave(ModelRequest(self.path, body)).result()
        kind = "text/event-stream" if answer.startswith("data:") else "application/json"
        with suppress(ConnectionError):  # the episode ended while its agent was waiting
            self.send_response(status)
            self.send_header("Content-Type", kind)
            self.send_header("Content-Length", str(len(payload := answer.encode())))
            self.end_headers()
            self.wfile.write(payload)

    def log_message(self, *_: object, **__: object) -> None:
        pass
