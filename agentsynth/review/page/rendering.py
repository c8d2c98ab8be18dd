"""Filling in a template, with every text escaped and without secrets."""

import json
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from agentsynth.errors import BadInput
from agentsynth.files import write_whole
from agentsynth.gate.leaks import redact
from agentsynth.text.printable import printable
from agentsynth.verify.state import describe

_LONGEST = 1500
_LONGEST_SECRET = 10_000


def require_html_name(path: Path) -> None:
    if path.suffix.lower() not in (".html", ".htm") or path.is_dir():
        raise BadInput(f"--html needs a file name that ends in .html, not {path}.")


def render(template: str, path: Path, **values: object) -> None:
    require_html_name(path)
    environment = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_shareable,
    )
    environment.filters |= {
        "count": "{:,.0f}".format,
        "percent": "{:.0%}".format,
        "share": "{:.1%}".format,
        "clip": _clip,
        "describe": describe,
        "as_json": lambda value: json.dumps(value, ensure_ascii=False),
    }
    write_whole(path, environment.get_template(template).render(**values))


def _shareable(value: object) -> object:
    """The page is passed around, so it must not carry the secrets that the gate found."""
    is_text = isinstance(value, str) and not isinstance(value, Markup)
    return printable(redact(str(value))) if is_text else value


def _clip(text: str) -> str:
    """Secrets go first: one that was cut in half would no longer be recognised."""
    shown = redact(text[: _LONGEST + _LONGEST_SECRET]).strip()
    if len(shown) <= _LONGEST and len(text) <= _LONGEST + _LONGEST_SECRET:
        return shown
    return f"{shown[:_LONGEST]}… ({len(text):,} characters in all)"
