"""From a file or a run to its edited copy."""

from collections import Counter
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from agentsynth.edit.documents import Change, Document, Unedited
from agentsynth.edit.journal import Journal, workspace
from agentsynth.edit.output import Copy, Log, Rows, log_path, staged
from agentsynth.edit.regating import objections
from agentsynth.edit.resampling import Sampling, Tokens
from agentsynth.edit.sources import Source, open_source
from agentsynth.errors import BadInput
from agentsynth.files import StrPath
from agentsynth.gate import Gate, GateSettings, Stage
from agentsynth.models import Endpoint
from agentsynth.models.scoring import Scorer, open_scorer
from agentsynth.progress import SILENT, Progress
from agentsynth.store import is_run

_ROWS_AT_ONCE = 1024


@dataclass(slots=True)
class Summary:
    """Every row of the input is in the output, edited or not."""

    out: Path
    log: Path
    prose: str  # what was read as prose
    rows: int = 0
    edited: int = 0  # rows
    tokens: Tokens = field(default_factory=Tokens)
    unedited: Counter[str] = field(default_factory=Counter)  # rows passed over or undone, by reason
    examples: dict[str, str] = field(default_factory=dict)  # the first evidence of each reason
    stages: list[str] = field(default_factory=list)  # of the gate, that edited rows went through


def edit(
    data: StrPath,
    *,
    model: Endpoint | Scorer,
    out: StrPath,
    sampling: Sampling | None = None,
    field: str | None = None,
    against: Iterable[Path] = (),
    gate: GateSettings | None = None,
    progress: Progress = SILENT,
) -> Summary:
    """Write a copy of a corpus, of logs or of a run's kept conversations, with tokens resampled.

    `gate` defaults to a run's own settings; `against` adds evaluation sets to it.
    If `model` is an `Endpoint`, the same call resumes an edit that was interrupted.
    """
    data, out = Path(data), Path(out)
    with ExitStack() as stack:
        progress.start("Reading")
        source = stack.enter_context(open_source(data, field))
        _check_out(data, out, source)
        the_gate = Gate(source.gate_settings(gate, list(against)))
        scorer = (
            model
            if isinstance(model, Scorer)
            else stack.enter_context(open_scorer(model, progress))
        )
        scratch = stack.enter_context(workspace(out, model, progress))
        stages = the_gate.checks(scratch, progress)
        journal = Journal(scratch, model, sampling or Sampling())

        file, log = stack.enter_context(staged(out, scratch.folder))
        rows = Copy(file, data, is_json=not source.is_text) if source.by_line else Rows(file)
        summary = Summary(out, log_path(out), source.prose, stages=[each.name for each in stages])
        editor = _Editor(scorer, journal, stages, rows, Log(log, data.name), summary)
        progress.start("Editing", source.rows)
        documents = source.documents()
        while batch := list(islice(documents, _ROWS_AT_ONCE)):
            editor.edit(batch, progress)
        rows.finish()
    return summary


@dataclass(slots=True)
class _Editor:
    scorer: Scorer
    journal: Journal
    stages: list[Stage]
    rows: Rows
    log: Log
    summary: Summary

    def edit(self, batch: list[Document], progress: Progress) -> None:
        edits = []
        readable = [document for document in batch if document.passages]
        draws = self.journal.draws(readable, self.scorer)
        progress.advance(len(batch) - len(readable))
        for document, (changes, tokens) in zip(readable, draws, strict=True):
            self.summary.tokens.add(tokens)
            if changes:
                edits.append((document, changes))
            progress.advance()
        refused = dict(objections(self.stages, edits))
        changes_at = {document.place: changes for document, changes in edits}
        for document in batch:
            why = document.skipped or refused.get(document.place)
            self._write(document, changes_at.get(document.place, []), why)

    def _write(self, document: Document, changes: list[Change], why: Unedited | None) -> None:
        summary, place = self.summary, document.place
        summary.rows += 1
        if changes and not why:
            try:
                self.rows.replace(place, document.edited(changes))
            except Unedited as error:
                why = error
            else:
                summary.edited += 1
                summary.tokens.changed += len(changes)
                for change in changes:
                    self.log.add(place, "changed", change.quoted())
                return
        self.rows.keep(document.value)
        if why:
            summary.tokens.undone += len(changes)
            summary.unedited[why.reason] += 1
            summary.examples.setdefault(why.reason, self.log.add(place, why.reason, str(why)))


def _check_out(data: Path, out: Path, source: Source) -> None:
    for path in (out, log_path(out)):
        if path.is_dir():
            raise BadInput(f"{path} is a folder. Name a file for --out.")
        if path.exists() and path.samefile(data):
            raise BadInput(f"That would overwrite {data}. Name another --out.")
    if is_run(out.resolve().parent):
        raise BadInput(f"{out} is inside a run, whose files are its own. Name another --out.")
    if source.is_text == (out.suffix.lower() == ".jsonl"):
        kind = data.suffix or "text" if source.is_text else ".jsonl"
        raise BadInput(f"The edited copy of {data} is a {kind} file. Name --out accordingly.")
