"""The `db` that tools receive, as SQLite, and the rows that changed in it."""

from __future__ import annotations

import sqlite3
from typing import Any

from .rows import BY_POSITION, Changes, differences


def quoted(name: str) -> str:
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
            count = self._query(f"SELECT count(*) FROM {quoted(table)}")[0][0]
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
        sql = f"SELECT {', '.join(self._keys[table])}, * FROM {quoted(table)} {where}"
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
            columns = self._query(f"PRAGMA table_info({quoted(name)})")
            schema[name]["columns"] = [column["name"] for column in columns]
            if schema[name]["type"] == "view" or (name.startswith(shadows) and name not in virtual):
                continue
            primary = [quoted(each["name"]) for each in columns if each["pk"]]
            self._keys[name] = primary or ["rowid"]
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
            trigger = quoted(f"_watch_{event}_{table}")
            self.db.execute(f"DROP TRIGGER IF EXISTS temp.{trigger}")
            self.db.execute(
                f"CREATE TEMP TRIGGER {trigger} AFTER {event} ON main.{quoted(table)}"
                f" BEGIN {notes} END"
            )
