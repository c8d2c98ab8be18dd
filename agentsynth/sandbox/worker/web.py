"""Calling an operation of an OpenAPI document."""

from __future__ import annotations

import json
from typing import Any
from urllib.parse import quote, urlencode, urlsplit

from . import frames
from .mcp import ServerDied

FORM = "application/x-www-form-urlencoded"


def call(
    operation: dict[str, Any], arguments: dict[str, Any], seconds: float, keep: int
) -> tuple[str, bool]:
    """The response as a model reads it, and whether it is an error."""
    import http.client  # slow to import, so the World does that once, where it is needed

    base = urlsplit(operation["url"])
    connection = http.client.HTTPConnection(base.netloc, timeout=seconds)
    try:
        path, body, headers = _request(operation, arguments)
        connection.request(operation["method"], base.path.rstrip("/") + path, body, headers)
        response = connection.getresponse()
        text = response.read(keep).decode("utf-8", "replace").strip()
    except ValueError as error:  # the arguments cannot be sent
        return f"Error: {error}", True
    except (OSError, http.client.HTTPException) as error:
        raise ServerDied(f"{operation['url']} did not answer: {error}") from None
    finally:
        connection.close()
    status = f"{response.status} {http.client.responses.get(response.status, '')}".strip()
    if 300 <= response.status < 400:
        text = f"Location: {response.getheader('Location')}"
    if response.status >= 300 and response.status != http.client.SEE_OTHER:
        return f"Error: {status}. {text}".strip(), True
    return text or status, False


def _request(
    operation: dict[str, Any], arguments: dict[str, Any]
) -> tuple[str, bytes | None, dict[str, str]]:
    path, headers = quote(operation["path"], safe="/{}:@!$&'()*+,;=%"), dict(operation["headers"])
    query: list[tuple[str, str]] = []
    body: Any = {} if operation["needs_body"] else None
    for argument, value in arguments.items():
        place = operation["places"][argument]
        name = place["name"]
        if place["in"] == "body":
            body = value
        elif place["in"] == "field":
            body = {**(body or {}), name: value}
        elif value is None:
            continue
        elif place["in"] == "query":
            query += _pairs(name, value, place)
        elif place["in"] == "header":
            headers[name] = _text(value)
        elif _text(value) in ("", ".", ".."):  # it would name another operation's path
            raise ValueError(f"{argument} cannot be {_text(value)!r}")
        else:
            path = path.replace(f"{{{quote(name)}}}", quote(_text(value), safe=","))
    path += f"?{urlencode(query)}" if query else ""
    if body is None:
        return path, None, headers
    headers["Content-Type"] = operation["media_type"]
    if operation["media_type"] == FORM:
        fields = [pair for name, value in body.items() for pair in _pairs(name, value, {})]
        return path, urlencode(fields).encode(), headers
    return path, frames.encode(body), headers


def _pairs(name: str, value: Any, place: dict[str, Any]) -> list[tuple[str, str]]:
    style = place.get("style", "form")
    explode = place.get("explode", style == "form")
    if isinstance(value, dict) and style == "deepObject":
        return [(f"{name}[{key}]", _text(each)) for key, each in value.items()]
    if isinstance(value, dict) and explode:
        return [(key, _text(each)) for key, each in value.items()]
    if isinstance(value, list) and explode:
        return [(name, _text(each)) for each in value]
    return [(name, _text(value, {"spaceDelimited": " ", "pipeDelimited": "|"}.get(style, ",")))]


def _text(value: Any, separator: str = ",") -> str:
    if isinstance(value, dict):
        value = [part for pair in value.items() for part in pair]
    if isinstance(value, list):
        return separator.join(map(_text, value))
    return value if isinstance(value, str) else json.dumps(value)
