"""The `db` that tools receive, as JSON data, and the rows that changed in it."""

from __future__ import annotations

import copy
import json
import marshal
from collections.abc import Iterable
from functools import partial
from typing import Any, Optional

from .guarded import guarded, respects_guards
from .rows import BY_POSITION, Changes, differences

Row = Optional[dict[str, Any]]
LARGE = 50_000  # bytes, once packed; a smaller state is quick to compare whole
_ABSENT = object()


class JsonState:
    """A dict whose entries are tables: dicts or lists of rows, or single values.

    After each call it is compared with a copy. In a large state, the copy holds a row itself until
    the row's guard gives notice of a write, so comparing an untouched row is comparing a pointer.
    Rows are guarded only if `sources`, all the code that gets them, cannot get around the guards.
    """

    def __init__(self, data: dict[str, Any], sources: dict[str, str] | None = None) -> None:
        # A fork copies each page whose objects it looks at. Packed, they take half as many.
        packed = marshal.dumps(_sharing_values(data, {}))
        self.db: dict[str, Any] = marshal.loads(packed)
        self._as_they_were: dict[int, Any] = {}  # by id, rows first written since the last look
        self._guarded: list[Any] = []  # rows; holding them keeps their ids from being reused
        if len(packed) > LARGE and sources is not None and respects_guards(sources):
            for table in self.db.values():
                for key, row in _entries(table):
                    if isinstance(row, dict):
                        table[key] = guarded(row, partial(self._notice, len(self._guarded)))
                        self._guarded.append(table[key])
        self._untouched = set(map(id, self._guarded))

    def watch(self) -> None:
        self._as_they_were.clear()
        self._known = {name: self._copy(table, {}) for name, table in self.db.items()}

    def finish(self, succeeded: bool) -> None:
        """A dict has no transactions: what a failed call changed stays changed."""

    def changes(self) -> Changes:
        were, self._as_they_were = self._as_they_were, {}
        for known in self._known.values() if were else ():
            for key, row in _entries(known):
                if id(row) in were:
                    known[key] = were[id(row)]
        found = []
        for name in {**self._known, **self.db}:
            known, table = self._known.get(name), self.db.get(name)
            if known == table:
                continue
            if type(known) is dict and type(table) is dict:
                before, after = map(_as_rows, _catch_up(known, table))
            else:
                before, after = _as_rows(known), _as_rows(table)
                same = {id(row): before[k] for k, row in after.items() if before.get(k) == row}
                self._known[name] = self._copy(table, same)
            found += differences(str(name), before, after)
        return found

    def _notice(self, number: int) -> None:
        row = self._guarded[number]
        if id(row) in self._untouched:
            self._as_they_were[id(row)] = copy.deepcopy(row)
            self._untouched.remove(id(row))

    def _copy(self, table: Any, copies: dict[int, Any]) -> Any:
        """Row by row. `copies` are those that exist already, by the id of their row."""
        if type(table) not in (dict, list):
            return copy.deepcopy(table)
        known = table.copy()
        for key, row in _entries(table):
            if id(row) not in self._untouched:
                known[key] = copies.get(id(row)) or copy.deepcopy(row)
        return known


def _entries(table: Any) -> Iterable[tuple[Any, Any]]:
    return table.items() if type(table) is dict else enumerate(table if type(table) is list else ())


def _sharing_values(value: Any, first: dict[str, Any]) -> Any:
    """JSON data in which equal strings and numbers are one object."""
    if isinstance(value, dict):
        return {key: _sharing_values(inner, first) for key, inner in value.items()}
    if isinstance(value, list):
        return [_sharing_values(inner, first) for inner in value]
    return first.setdefault(repr(value), value)


def _catch_up(known: dict[Any, Any], table: dict[Any, Any]) -> tuple[Row, Row]:
    """Make `known` a copy of `table`. Returns the rows that differed, as they were and are."""
    pairs = ((key, row, table.get(key, _ABSENT)) for key, row in known.items())
    before = {key: row for key, row, now in pairs if now is not row and now != row}
    after = {key: table[key] for key in before if key in table}
    for key in before.keys() - after.keys():
        del known[key]
    if len(table) > len(known):
        after.update((key, row) for key, row in table.items() if key not in known)
    known.update((key, copy.deepcopy(row)) for key, row in after.items())
    return before, after


def _as_rows(table: Any) -> dict[str, Row]:
    if table is None:
        return {}
    if isinstance(table, list):
        ids = [json.dumps(row.get("id")).strip('"') for row in table if isinstance(row, dict)]
        identified = len(set(ids) - {"null"}) == len(table)
        positions = [f"{BY_POSITION}{index}" for index in range(len(table))]
        table = dict(zip(ids if identified else positions, table))
    elif not isinstance(table, dict):
        table = {"": table}
    return {
        str(key): row if isinstance(row, dict) else {"value": row} for key, row in table.items()
    }
