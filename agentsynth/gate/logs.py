"""Gating other tools' logs, or an existing run again."""

import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

from agentsynth.cluster import connected
from agentsynth.errors import BadInput
from agentsynth.files import StrPath
from agentsynth.formats import import_logs
from agentsynth.formats.folders import log_files
from agentsynth.gate.pipeline import Gate
from agentsynth.gate.plugins import Plugin
from agentsynth.gate.review import collect_reviews
from agentsynth.gate.settings import GateSettings
from agentsynth.progress import SILENT, Progress
from agentsynth.report import Report, write_report
from agentsynth.store import Run, is_run
from agentsynth.store.gatings import latest_gating
from agentsynth.store.rejections import settle_lost_rejections
from agentsynth.store.reviews import copy_decisions
from agentsynth.store.run import DATABASE


def gate_logs(
    inputs: Sequence[StrPath],
    settings: GateSettings | None = None,
    *,
    out: StrPath | None = None,
    tools: StrPath | None = None,
    system: StrPath | None = None,
    anonymize: bool = False,
    forget_lost_rejections: bool = False,
    plugins: Sequence[Plugin] = (),
    ray: str | None = None,
    progress: Progress = SILENT,
    on_report: Callable[[Report], object] = lambda _: None,
) -> Path:
    """Import the logs among `inputs` into a run, gate it, and return its folder.

    A run among the inputs is gated again in place, or as a copy if `out` names a new folder.
    `on_report` is handed what goes into report.json.
    """
    runs = [path for path in map(Path, inputs) if is_run(path)]
    logs = [path for path in map(Path, inputs) if path not in runs]
    tools, system = (Path(file) if file else None for file in (tools, system))
    if len(runs) > 1 or not inputs:
        raise BadInput("Name logs, or one run: runs cannot be gated together.")
    if not logs and (tools or system or anonymize):
        raise BadInput("--tools, --system and --anonymize apply to logs. Name the logs themselves.")
    for path in logs:
        log_files(path)  # a wrong path should not leave an empty run behind
    out = Path(out or (runs[0] if runs else f"runs/{logs[0].resolve().name.partition('.')[0]}"))
    source = runs[0] if runs else out
    gate = Gate(with_last_against(settings or GateSettings(), source, progress), plugins)
    with connected(ray) as cluster:
        if source.resolve() != out.resolve():
            _copy(source, out)
        with Run.open(out, create=True) as run:
            if logs:
                collect_reviews(run)  # while they name the records as those were
                import_logs(
                    run, logs, tools=tools, system=system, anonymize=anonymize, progress=progress
                )
            if forget_lost_rejections:
                progress.note(f"Lost rejections forgotten: {settle_lost_rejections(run):,}.")
            gate.run(run, progress, cluster)
            on_report(write_report(run))
    return out


def with_last_against(settings: GateSettings, folder: Path, progress: Progress) -> GateSettings:
    """Forgetting --against the second time must not let an evaluation set back in."""
    if settings.against or "against" in settings.model_fields_set:
        return settings
    if not is_run(folder):
        return settings
    with Run.open(folder) as run:
        last = latest_gating(run)
    against = last.settings["against"] if last else []
    if against and "decontaminate" not in settings.skip:
        progress.note(f"Decontaminating against {', '.join(against)}, as last time.")
    return settings.model_copy(update={"against": [Path(path) for path in against]})


def _copy(source: Path, out: Path) -> None:
    if out.exists() and (out.is_file() or any(out.iterdir())):
        raise BadInput(f"{out} exists. Gate it by its own name, or choose a new --out for a copy.")
    out.mkdir(parents=True, exist_ok=True)
    with Run.open(source, write=True) as run, closing(sqlite3.connect(out / DATABASE)) as copy:
        collect_reviews(run)
        run.db.backup(copy)
        copy_decisions(run, out)
