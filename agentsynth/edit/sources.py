"""Telling what the input is, and reading it through once before any model is loaded."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from pydantic_core import PydanticSerializationError

from agentsynth.edit.conversations import log_documents, run_documents
from agentsynth.edit.corpora import CorpusRow, record_documents, text_documents
from agentsynth.edit.documents import Document
from agentsynth.errors import BadInput
from agentsynth.export.sources import usable_gating
from agentsynth.formats.corpus import holds_conversations
from agentsynth.formats.rows import Unreadable, is_packed
from agentsynth.formats.tables import TABLES, TEXTS
from agentsynth.gate import GateSettings
from agentsynth.gate.output import encode
from agentsynth.store import Run, is_run

_LINE = re.compile(r":\d+")
_PART = re.compile(r"^:(\D.*)\[\d+\]$")  # of a document such as {"train": [...], "test": [...]}
_MESSAGES = "the user's and the assistant's messages"


@dataclass(slots=True)
class Source:
    documents: Callable[[], Iterator[Document]]
    prose: str  # what is read as prose
    is_text: bool = False
    by_line: bool = False  # each row is a line of the file, which can thus be copied
    rows: int = 0
    settings: GateSettings | None = None  # a run's own

    def gate_settings(self, given: GateSettings | None, against: list[Path]) -> GateSettings:
        settings = (given or self.settings or GateSettings()).model_copy(deep=True)
        inherited = self.settings.against if self.settings else []
        settings.against = list(dict.fromkeys([*settings.against, *inherited, *against]))
        if against:
            settings.skip = [stage for stage in settings.skip if stage != "decontaminate"]
        if self.prose != _MESSAGES:  # there is no reply to judge, and no context to fit
            settings.judge = None
            settings.rules.allow.append("too_long")
        return settings


@contextmanager
def open_source(data: Path, field: str | None) -> Iterator[Source]:
    if is_run(data):
        with Run.open(data) as run:
            gating = usable_gating(run)
            documents = partial(run_documents, run, gating)
            settings = GateSettings.model_validate(gating.settings)
            yield _surveyed(data, Source(documents, _MESSAGES, settings=settings))
    else:
        yield _surveyed(data, _file_source(data, field))


def _file_source(data: Path, field: str | None) -> Source:
    if not data.is_file():
        raise BadInput(f"{data} is neither a file nor a run. Name one file at a time.")
    if data.suffix.lower() in (*TEXTS, ".md"):
        return Source(partial(text_documents, data), "each line", is_text=True, by_line=True)
    by_line = data.suffix.lower() not in TABLES and not is_packed(data)
    if holds_conversations(data):
        if field:  # read as a corpus, tool results would pass for prose
            raise BadInput(f"{data} holds conversations, whose prose is known. Leave out --field.")
        return Source(partial(log_documents, data), _MESSAGES, by_line=by_line)
    return Source(partial(record_documents, data, field), "", by_line=by_line)


def _surveyed(data: Path, source: Source) -> Source:
    """A bad row at the end must not cost hours of scoring."""
    parts = set()
    for document in source.documents():
        parts.update(_PART.findall(document.place))
        if isinstance(document.value, Unreadable):
            raise BadInput(f"Cannot read {data}{document.place}: {document.value.why}.")
        if isinstance(document, CorpusRow):
            source.prose = f"the field {document.row.field}"
        source.by_line &= bool(_LINE.fullmatch(document.place))
        source.rows += 1
        if not source.by_line:
            _require_json(data, document)
    if len(parts) > 1:
        names = " and ".join(sorted(parts)[:3])
        raise BadInput(f"{data} holds {names}, which would become one. Save each as its own file.")
    if not source.rows:
        raise BadInput(f"{data} holds nothing to edit. Check the path.")
    return source


def _require_json(data: Path, document: Document) -> None:
    try:
        encode(document.value)
    except PydanticSerializationError as error:
        raise BadInput(
            f"{data}{document.place} holds a value that JSON cannot, such as an image. Remove it."
        ) from error
