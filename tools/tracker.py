"""An issue tracker's HTTP API, served on loopback inside the sandbox, and a client for it."""

import base64
import json
import re
import threading
from http import HTTPStatus
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler
from socketserver import TCPServer
from typing import Any
from urllib.parse import parse_qsl, quote, urlsplit

Json = dict[str, Any]

PAGE_SIZE = 10
# Listings are limited by count, and time passes only in `wait`, so every replay is the same.
LISTINGS_PER_WINDOW, WINDOW_SECONDS = 2, 10
_LISTED = ("number", "title", "state", "label", "assignee", "votes")


class _Refused(Exception):
    """Its arguments are the status and the message."""


class _Server(TCPServer):
    def __init__(self, db: Json) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.db = db
        self.listings = 0
        self.window_left: float = WINDOW_SECONDS

    def answer(self, method: str, path: str, query: Json, body: Json) -> tuple[int, Any]:
        number = re.search(r"\d+", path)
        match method, re.sub(r"\d+", "N", path):
            case "GET", "/users":
                return 200, self.db["users"]
            case "GET", "/issues":
                return 200, self._list(query)
            case "POST", "/issues":
                return 201, self._create(body)
            case "GET", "/issues/N" if number:
                return 200, self._issue(number[0])
            case "PATCH", "/issues/N" if number:
                return 200, self._update(self._issue(number[0]), body)
            case "POST", "/issues/N/comments" if number:
                self._require(body, "body")
                comment = {"author": "assistant", "body": body["body"].strip()}
                self._issue(number[0])["comments"].append(comment)
                return 201, comment
        raise _Refused(404, f"there is no {method} {path}")

    def _issue(self, number: str) -> Json:
        if number not in self.db["issues"]:
            raise _Refused(404, f"there is no issue {number}")
        issue: Json = self.db["issues"][number]
        return issue

    def _list(self, query: Json) -> Json:
        if self.listings >= LISTINGS_PER_WINDOW:
            raise _Refused(429, "rate limit exceeded")
        self.listings += 1
        try:
            after = int(base64.urlsafe_b64decode(query.pop("cursor", "")).split(b":")[-1] or 0)
        except ValueError:
            raise _Refused(400, "the cursor is not valid") from None
        for name, value in query.items():
            self._validate(name, value, ("project", "state"))
        found = [
            {name: issue[name] for name in _LISTED}
            for issue in self.db["issues"].values()
            if issue["number"] > after and query.items() <= issue.items()
        ]
        page, cursor = found[:PAGE_SIZE], None
        if len(found) > PAGE_SIZE:
            cursor = base64.urlsafe_b64encode(f"next:{page[-1]['number']}".encode()).decode()
        return {"issues": page, "next_cursor": cursor}

    def _create(self, body: Json) -> Json:
        self._require(body, "project", "title")
        number = max(map(int, self.db["issues"])) + 1
        issue = {"number": number, "project": body["project"], "title": body["title"].strip()}
        issue |= {"state": "open", "label": None, "assignee": None, "votes": 0}
        issue |= {"estimate_hours": None, "comments": []}
        self.db["issues"][str(number)] = issue
        return issue

    def _update(self, issue: Json, body: Json) -> Json:
        for name, value in body.items():
            self._validate(name, value, ("state", "assignee", "estimate_hours"))
        issue.update(body)
        return {name: issue[name] for name in ("number", "title", *body)}

    def _require(self, body: Json, *names: str) -> None:
        for name in (*names, *body):
            self._validate(name, body.get(name), names)

    def _validate(self, name: str, value: Any, allowed: tuple[str, ...]) -> None:
        if name not in allowed:
            raise _Refused(422, f"{name} is not one of: {', '.join(allowed)}")
        choices = {
            "project": self.db["projects"],
            "state": ["open", "closed"],
            "assignee": [user["login"] for user in self.db["users"]],
        }
        if name in choices and value not in choices[name]:
            raise _Refused(422, f"{name} must be one of: {', '.join(choices[name])}")
        if name == "estimate_hours":
            if type(value) not in (int, float) or value <= 0:
                raise _Refused(422, f"{name} must be a positive number")
        elif not (isinstance(value, str) and value.strip()):
            raise _Refused(422, f"{name} must be a text that is not empty")


class _Handler(BaseHTTPRequestHandler):
    server: _Server

    def _serve(self) -> None:
        url = urlsplit(self.path)
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"] or 0)) or "{}")
        try:
            query = dict(parse_qsl(url.query))
            status, value = self.server.answer(self.command, url.path.rstrip("/"), query, body)
        except _Refused as refusal:
            status, value = refusal.args[0], {"message": refusal.args[1]}
        self.send_response_only(status)
        if status == HTTPStatus.TOO_MANY_REQUESTS:
            self.send_header("Retry-After", f"{self.server.window_left:g}")
        self.end_headers()
        self.wfile.write(json.dumps(value).encode())

    do_GET = do_POST = do_PATCH = _serve


_started: list[_Server] = []


def _server(db: Json) -> _Server:
    """Started on first use: a thread begun during setup would not survive the episode's fork."""
    if not _started:
        _started.append(_Server(db))
        threading.Thread(target=_started[0].serve_forever, daemon=True).start()
    return _started[0]


def _request(db: Json, method: str, path: str, body: Json | None = None) -> Any:
    connection = HTTPConnection(*_server(db).socket.getsockname())
    try:
        payload = None if body is None else json.dumps(body)
        connection.request(method, quote(path, safe="/?&=%"), payload)
        response = connection.getresponse()
        value = json.load(response)
    finally:
        connection.close()
    if response.status >= HTTPStatus.BAD_REQUEST:
        pause = response.getheader("Retry-After")
        header = f" (Retry-After: {pause})" if pause else ""
        raise RuntimeError(f"HTTP {response.status} {response.reason}{header}: {value['message']}")
    return value


def http_get(db: dict[str, Any], path: str) -> Any:
    """Send a GET request to the tracker's API.

    Args:
        path: With its query string, such as /issues?state=open.
    """
    return _request(db, "GET", path)


def http_post(db: dict[str, Any], path: str, body: dict[str, Any]) -> Any:
    """Send a POST request with a JSON body to the tracker's API."""
    return _request(db, "POST", path, body)


def http_patch(db: dict[str, Any], path: str, body: dict[str, Any]) -> Any:
    """Send a PATCH request with a JSON body to the tracker's API."""
    return _request(db, "PATCH", path, body)


def wait(db: dict[str, Any], seconds: float) -> str:
    """Let some time pass."""
    if seconds <= 0:
        raise ValueError("seconds must be above 0")
    server = _server(db)
    server.window_left -= seconds
    if server.window_left <= 0:
        server.listings, server.window_left = 0, WINDOW_SECONDS
    return f"Waited {seconds:g} s."
