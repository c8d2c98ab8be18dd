"""Changes to a sandbox's state."""

from typing import Any

from agentsynth.records.base import Record

FILES = "<files>"
GIT = "<git>"


class Change(Record):
    """One row that differs. Files and git refs are rows of the tables FILES and GIT."""

    table: str
    key: str
    before: dict[str, Any] | None = None  # None: the row was added
    after: dict[str, Any] | None = None  # None: the row was removed
