"""Gathering what a run's page shows."""

from collections.abc import Iterator
from pathlib import Path

from agentsynth.report import Report
from agentsynth.report.figures import funnel, read_figures, weakest_first
from agentsynth.review.dossier import Dossier
from agentsynth.review.page import plots
from agentsynth.review.page.rendering import render
from agentsynth.store import Run
from agentsynth.store.gatings import Gating, latest_gating
from agentsynth.store.groups import latest_groups
from agentsynth.store.ledger import Ledger

_EXAMPLES_OF_EACH = 4


def write_page(run: Run, report: Report, path: Path) -> None:
    gating, figures = latest_gating(run), read_figures(run)
    render(
        "page.html",
        path,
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
