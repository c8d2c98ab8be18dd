"""Each row's draws, saved as they are made, so that an interrupted edit scores no row twice."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import TypeAdapter

from agentsynth.edit.documents import Change, Document
from agentsynth.edit.resampling import Sampling, Tokens, resample
from agentsynth.models import Endpoint
from agentsynth.models.scoring import Scorer
from agentsynth.progress import Progress
from agentsynth.records import digest
from agentsynth.store import Run, is_run
from agentsynth.store.model_calls import ModelCalls

# Each change as (its passage's number, start, end, new text), and the row's counts.
_ENTRY = TypeAdapter(tuple[list[tuple[int, int, int, str]], Tokens])


@contextmanager
def workspace(out: Path, model: Endpoint | Scorer, progress: Progress) -> Iterator[Run]:
    """A run beside `out` for the models' answers. It is removed once the edit has finished."""
    out.parent.mkdir(parents=True, exist_ok=True)
    if not isinstance(model, Endpoint):  # with no name, it could not be known again
        with (
            TemporaryDirectory(prefix=".edit-", dir=out.parent) as scratch,
            Run.open(Path(scratch), create=True) as run,
        ):
            yield run
        return
    folder = out.with_name(f".{out.name}.edit")
    if is_run(folder):
        progress.note("Resuming. Rows that were scored with these settings are not scored again.")
    with Run.open(folder, create=True) as run:
        try:
            yield run
        except BaseException:
            progress.note(f"What was scored is kept in {folder}. Run the same command to resume.")
            raise
    shutil.rmtree(folder)


class Journal:
    def __init__(self, run: Run, model: Endpoint | Scorer, sampling: Sampling) -> None:
        self._saved = ModelCalls(run)
        self._sampling = sampling
        name = model.sampling() if isinstance(model, Endpoint) else None
        self._settings = digest([version("agentsynth"), name, repr(sampling)])

    def draws(
        self, documents: list[Document], scorer: Scorer
    ) -> Iterator[tuple[list[Change], Tokens]]:
        """The changes and the counts of each document in turn."""
        sampling, keys = self._sampling, list(map(self._key, documents))
        entries = list(map(self._saved.get, keys))
        texts = (each.text for each, entry in zip(documents, entries, strict=True) if not entry)
        scores = scorer.score(texts, sampling.top_k, sampling.p)
        for document, key, entry in zip(documents, keys, entries, strict=True):
            passages = document.passages
            if entry:
                places, tokens = _ENTRY.validate_json(entry)
                changes = [Change(passages[at], start, end, new) for at, start, end, new in places]
            else:
                changes, tokens = resample(document, next(scores), sampling)
                places = [(passages.index(c.passage), c.start, c.end, c.new) for c in changes]
                self._saved.save({key: _ENTRY.dump_json((places, tokens))})
            yield changes, tokens

    def _key(self, document: Document) -> str:
        spans = [(passage.start, len(passage.text)) for passage in document.passages]
        return digest([self._settings, document.text, spans])
