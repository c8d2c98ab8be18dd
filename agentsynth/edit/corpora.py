"""Plain corpora as documents."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from agentsynth.edit.documents import Change, Document, Unedited, applied, marked
from agentsynth.edit.output import lines
from agentsynth.errors import BadInput
from agentsynth.formats.corpus import Row, read_corpus
from agentsynth.formats.log import is_held_out, stated_facts


class Text(Document):
    @classmethod
    def of(cls, place: str, text: str) -> "Text":
        document = cls(place, text)
        document.add(text, ())
        return document

    def edited(self, changes: list[Change]) -> str:
        return applied(changes).get((), self.text)


@dataclass(kw_only=True)
class CorpusRow(Document):
    row: Row

    def edited(self, changes: list[Change]) -> Any:
        value = self.row.replaced(applied(changes))
        return marked(value, changes) if isinstance(value, dict) else value


def text_documents(file: Path) -> Iterator[Document]:
    """One for each line that is not blank."""
    fence = ""
    for number, (_, line, _) in enumerate(lines(file), 1):
        if "\0" in line or line != line.encode(errors="replace").decode():
            raise BadInput(f"{file}:{number} is not UTF-8 text. Save the file as UTF-8.")
        place, opening = f":{number}", line.lstrip()[:3]
        if fence or (opening in ("```", "~~~") and line.count(opening) == 1):
            fence = "" if opening == fence else fence or opening
            yield Document(place, line, skipped=Unedited("code", "it is in a fenced block"))
        elif opening:
            yield Text.of(place, line)


def record_documents(file: Path, field: str | None) -> Iterator[Document]:
    for row in read_corpus(file, field):
        document = CorpusRow(row.position.place, row.value, row=row)
        if isinstance(row.value, dict) and is_held_out(stated_facts(row.value)):
            document.skipped = Unedited("held_out", "it is kept for evaluation")
        elif not row.texts:
            document.skipped = Unedited("no_text", f"it has nothing under {row.field}")
        else:
            for address, text in row.texts.items():
                document.add("\n\n" if document.text else "")
                document.add(text, address)
        yield document
