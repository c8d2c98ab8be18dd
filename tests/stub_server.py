"""An OpenAI-compatible server whose answers a test scripts, faults included."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from agentsynth.models import Endpoint


def say(text, finish="stop", **fields):
    message = {"role": "assistant", "content": text, **fields}
    usage = {"prompt_tokens": 10, "completion_tokens": 5}
    return 200, {"choices": [{"message": message, "finish_reason": finish}], "usage": usage}


def calls(*pairs, text=None, **fields):
    """Arguments given as text are sent as they are."""
    functions = [
        {"name": name, "arguments": each if isinstance(each, str) else json.dumps(each)}
        for name, each in pairs
    ]
    tool_calls = [{"id": "same", "type": "function", "function": each} for each in functions]
    return say(text, "tool_calls", tool_calls=tool_calls, **fields)


def call(name, **arguments):
    return calls((name, arguments))


def in_turn(*answers):
    """The nth assistant turn of every conversation gets the nth answer; the last one repeats."""

    def answer(body):
        taken = sum(message["role"] == "assistant" for message in body["messages"])
        return answers[min(taken, len(answers) - 1)]

    return answer


class StubServer(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.answer = in_turn(say("Done."))
        self.requests, self.headers = [], []
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def endpoint(self, **fields):
        return Endpoint(**{"model": "stub", "base_url": self.url, "retries": 0, **fields})

    def handle_error(self, request, client_address):
        """Clients that a test kills leave broken pipes."""


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(body)
        self.server.headers.append(self.headers)
        status, answer, *headers = self.server.answer(body)
        payload = (answer if isinstance(answer, str) else json.dumps(answer)).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(payload), **dict(*headers)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(payload)

    def log_message(self, *_):
        pass
