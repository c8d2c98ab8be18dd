"""What a service's `snapshot` command prints, as rows that can be compared."""

from collections import Counter
from typing import Any

from pydantic_core import from_json

from agentsynth.records import Change, Json, digest
from agentsynth.sandbox.channel import CodeBroken
from agentsynth.sandbox.worker.rows import BY_POSITION, differences

Tables = dict[str, dict[str, Json]]  # rows by key, by table


def read_tables(output: bytes) -> Tables:
    try:
        data = from_json(output, allow_inf_nan=False)
    except ValueError as error:
        data = error
    if not isinstance(data, dict):
        start = output[:200].decode("utf-8", "replace")
        raise CodeBroken(f'it should print a JSON object like {{"orders": [...]}}, not {start!r}')
    return {name: dict(sorted(_keyed(table).items())) for name, table in data.items()}


def changes_between(before: Tables, after: Tables) -> list[Change]:
    return [
        Change(**change)
        for name in sorted(before | after)
        if before.get(name) != after.get(name)
        for change in differences(name, before.get(name, {}), after.get(name, {}))
    ]


def _keyed(table: Any) -> dict[str, Json]:
    if isinstance(table, dict):
        return {key: _row(value) for key, value in table.items()}
    if not isinstance(table, list):
        return {} if table is None else {"": _row(table)}  # SQL aggregates no rows to null
    rows = list(map(_row, table))
    by_id = {str(row["id"]): row for row in rows if row.get("id") is not None}
    if len(by_id) == len(rows):
        return by_id
    # A database returns rows in any order, so one without an id is known by its content.
    seen: Counter[str] = Counter()
    keyed = {}
    for row in rows:
        seen[name := digest(row)] += 1
        keyed[f"{BY_POSITION}{name}/{seen[name]}"] = row
    return keyed


def _row(value: Any) -> Json:
    return value if isinstance(value, dict) else {"value": value}
