"""Filling in the page's template."""

import json
from collections.abc import Iterator
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from agentsynth.errors import BadInput
from agentsynth.files import write_whole
from agentsynth.gate.leaks import redact
from agentsynth.report import Report
from agentsynth.review.dossier import Dossier
from agentsynth.review.figures import funnel, read_figures, weakest_first
from agentsynth.review.page import plots
from agentsynth.store import Run
from agentsynth.store.gatings import Gating, latest_gating
from agentsynth.store.groups import latest_groups
from agentsynth.store.ledger import Ledger
from agentsynth.text.printable import printable
from agentsynth.verify.state import describe

_EXAMPLES_OF_EACH = 4
_LONGEST = 1500
_LONGEST_SECRET = 10_000


def write_page(run: Run, report: Report, path: Path) -> None:
    if path.suffix.lower() not in (".html", ".htm") or path.is_dir():
        raise BadInput(f"--html needs a file name that ends in .html, not {path}.")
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
        "clip": _clip,
        "describe": describe,
        "as_json": lambda value: json.dumps(value, ensure_ascii=False),
    }
    gating, figures = latest_gating(run), read_figures(run)
    page = environment.get_template("page.html").render(
        name=run.folder.resolve().name,
        report=report,
        funnel=list(funnel(gating)) if gating else None,
        modes=weakest_first(figures.modes),
        crossed=dict(figures.crossed),
        groups=latest_groups(run),
        difficulty=plots.difficulty(run),
        diversity=plots.diversity(run, report.episodes.total),
        examples=list(_examples(run, gating)),
        ledger=Ledger(run.folder),
    )
    write_whole(path, page)


def _examples(run: Run, gating: Gating | None) -> Iterator[Dossier]:
    """One for each of the commonest kinds: failures by their check, the others by their modes."""
    for outcome, kind in (("failed", "cause"), ("passed", "modes"), ("unverified", "modes")):
        names = run.db.execute(
            "SELECT min(id) FROM trajectories WHERE NOT superseded AND outcome = ?"
            f" GROUP BY {kind} ORDER BY count(*) DESC, 1 LIMIT ?",
            (outcome, _EXAMPLES_OF_EACH),
        ).fetchall()
        for trajectory in filter(None, (run.trajectory(name) for (name,) in names)):
            yield Dossier(run, trajectory, gating)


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
