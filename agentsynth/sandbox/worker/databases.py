"""The `db` that tools receive, as SQLite or JSON, and the rows that changed in it."""

from __future__ import annotations

import copy
import json
import marshal
import sqlite3
from collections.abc import Iterable
from functools import partial
from typing import Any, Optional

from .guarded import guarded, respects_guards

Row = Optional[dict[str, Any]]
Changes = list[dict[str, Any]]
BY_POSITION = "row "  # starts the key of a row that has no key of its own
LARGE = 50_000  # bytes, once packed; a smaller JSON state is quick to compare whole
_ABSENT = object()


def differences(table: str, before: dict[str, Any], after: dict[str, Any]) -> Changes:
    return [
        {"table": table, "key": key, "before": before.get(key), "after": after.get(key)}
        for key in {**before, **after}
        if before.get(key) != after.get(key)
    ]


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


class SqliteState:
    """An in-memory database, which a fork inherits for free.

    Triggers note the keys that a call touches, so finding its changes does not depend on the
    database's size. Where triggers may have missed something, whole tables are compared.
    """

    def __init__(self) -> None:
        self.db = sqlite3.connect(":memory:", check_same_thread=False)
        self.db.row_factory = sqlite3.Row
        # Python runs signal handlers, and so timeouts, only while it has control.
        self.db.set_progress_handler(lambda: 0, 100_000)
        self.db.create_function("_touched", -1, self._note)
        self._touched: dict[str, dict[tuple[Any, ...], None]] = {}
        self._keys: dict[str, list[str]] = {}
        self._unwatched: set[str] = set()
        self._rows: dict[str, dict[str, Any]] = {}
        self._versions: list[int] = []
        self._writes = 0

    def watch(self) -> None:
        self.db.commit()
        self._compare_all()

    def finish(self, succeeded: bool) -> None:
        (self.db.commit if succeeded else self.db.rollback)()

    def changes(self) -> Changes:
        if self._schema_versions() != self._versions:
            return self._compare_all()
        if self.db.total_changes == self._writes:
            return []
        self._writes = self.db.total_changes
        touched, self._touched = self._touched, {}
        found = [change for table in touched for change in self._compare(table, touched[table])]
        for table in sorted({*touched, *self._unwatched}):
            # REPLACE removes conflicting rows without firing a trigger.
            count = self._query(f"SELECT count(*) FROM {_quoted(table)}")[0][0]
            if table in self._unwatched or count != len(self._rows[table]):
                found += self._compare_table(table)
        return found

    def _note(self, table: str, *key: Any) -> None:
        self._touched.setdefault(table, {})[key] = None

    def _query(self, sql: str, values: tuple[Any, ...] = ()) -> list[Any]:
        cursor = self.db.cursor()
        cursor.row_factory = sqlite3.Row
        return cursor.execute(sql, values).fetchall()

    def _schema_versions(self) -> list[int]:
        return [self._query(f"PRAGMA {name}.schema_version")[0][0] for name in ("main", "temp")]

    def _name(self, table: str, key: tuple[Any, ...]) -> str:
        return (BY_POSITION if self._keys[table] == ["rowid"] else "") + ",".join(map(str, key))

    def _read(self, table: str, where: str = "", key: tuple[Any, ...] = ()) -> dict[str, Any]:
        size = len(self._keys[table])
        sql = f"SELECT {', '.join(self._keys[table])}, * FROM {_quoted(table)} {where}"
        return {
            self._name(table, row[:size]): {
                name: value.hex() if isinstance(value, bytes) else value
                for name, value in zip(row.keys()[size:], row[size:])
            }
            for row in self._query(sql, key)
        }

    def _compare(self, table: str, keys: dict[tuple[Any, ...], None]) -> Changes:
        where = "WHERE " + " AND ".join(f"{column} IS ?" for column in self._keys[table])
        known, before, after = self._rows[table], {}, {}
        for key in keys:
            name = self._name(table, key)
            before[name] = known.pop(name, None)
            after.update(self._read(table, where, key))
        known.update(after)
        return differences(table, before, after)

    def _compare_table(self, table: str) -> Changes:
        before = self._rows.get(table, {})
        self._rows[table] = self._read(table) if table in self._keys else {}
        return differences(table, before, self._rows[table])

    def _compare_all(self) -> Changes:
        objects = self._query("SELECT * FROM sqlite_master WHERE name NOT LIKE 'sqlite_%'")
        schema = {row["name"]: {"type": row["type"]} for row in objects}
        virtual = tuple(row["name"] for row in objects if "VIRTUAL TABLE" in (row["sql"] or ""))
        shadows = tuple(f"{name}_" for name in virtual)
        self._keys, self._unwatched, self._touched = {}, set(virtual), {}
        for name in [row["name"] for row in objects if row["type"] in ("table", "view")]:
            columns = self._query(f"PRAGMA table_info({_quoted(name)})")
            schema[name]["columns"] = [column["name"] for column in columns]
            if schema[name]["type"] == "view" or (name.startswith(shadows) and name not in virtual):
                continue
            self._keys[name] = [_quoted(each["name"]) for each in columns if each["pk"]] or [
                "rowid"
            ]
            if name not in virtual:
                self._add_triggers(name)
        found = differences("<schema>", self._rows.pop("<schema>", {}), schema)
        for table in sorted({*self._rows, *self._keys}):
            found += self._compare_table(table)
        self._rows["<schema>"] = schema
        self._versions, self._writes = self._schema_versions(), self.db.total_changes
        return found

    def _add_triggers(self, table: str) -> None:
        literal = "'" + table.replace("'", "''") + "'"
        for event, sides in (("INSERT", "NEW"), ("UPDATE", "OLD NEW"), ("DELETE", "OLD")):
            keys = [", ".join(f"{side}.{c}" for c in self._keys[table]) for side in sides.split()]
            notes = "".join(f"SELECT _touched({literal}, {key});" for key in keys)
            trigger = _quoted(f"_watch_{event}_{table}")
            self.db.execute(f"DROP TRIGGER IF EXISTS temp.{trigger}")
            self.db.execute(
                f"CREATE TEMP TRIGGER {trigger} AFTER {event} ON main.{_quoted(table)}"
                f" BEGIN {notes} END"
            )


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
