"""Finding the trajectories that match a filter, and the line that stands for each."""

import json
from collections.abc import Iterator
from dataclasses import dataclass

from agentsynth.review.search import Filter
from agentsynth.store import Run

_RUN_ORDER = "position, rollout, id"
ORDERS = {
    "run order": _RUN_ORDER,
    "last first": "position DESC, rollout DESC, id DESC",
    "outcome": f"outcome, {_RUN_ORDER}",
    "task": f"scenario, template, {_RUN_ORDER}",
    "mode": f"modes, {_RUN_ORDER}",
    "most tokens": f"prompt_tokens + completion_tokens DESC, {_RUN_ORDER}",
}
FIRST = 200  # more rows than a screen holds
_SEARCHED_AT_ONCE = 500


@dataclass(frozen=True, slots=True)
class Row:
    id: str
    outcome: str
    task: str
    modes: tuple[str, ...]
    language: str
    cause: str
    request: str
    cut: int | None  # None: the gate did not see it
    kept: list[int]  # the turns that the gate kept


def find(run: Run, wanted: Filter, order: str) -> Iterator[list[int]]:
    """Row ids in instalments, so that the first can be shown while the rest are looked for."""
    select = (
        "SELECT rowid FROM trajectories INDEXED BY trajectories_listed"
        f" WHERE {' AND '.join(['NOT superseded', *wanted.indexed])} ORDER BY {ORDERS[order]}"
    )
    first = _row_ids(run, f"{select} LIMIT {FIRST}", wanted)
    yield from _holding_text(run, first, wanted)
    if len(first) == FIRST:
        shown = set(first)  # the run may have grown between the two queries
        rest = [each for each in _row_ids(run, select, wanted) if each not in shown]
        yield from _holding_text(run, rest, wanted)


def _holding_text(run: Run, rows: list[int], wanted: Filter) -> Iterator[list[int]]:
    if not wanted.textual:
        yield rows
        return
    for start in range(0, len(rows), _SEARCHED_AT_ONCE):
        select = (
            f"SELECT t.rowid FROM json_each('{rows[start : start + _SEARCHED_AT_ONCE]}')"
            " CROSS JOIN trajectories AS t ON t.rowid = value"
            f" WHERE {' AND '.join(wanted.textual)}"
        )
        yield _row_ids(run, select, wanted)


def _row_ids(run: Run, select: str, wanted: Filter) -> list[int]:
    """As one value: fetching row by row would fight the screen's thread for the interpreter."""
    gather = f"SELECT json_group_array(rowid) FROM ({select})"
    rows: list[int] = json.loads(run.db.execute(gather, wanted.values).fetchone()[0])
    return rows


def read_row(run: Run, row_id: int, gating: int | None) -> Row | None:
    """None if an import has replaced it."""
    found = run.db.execute(
        "SELECT t.id, outcome, scenario, template, modes, language, cause,"
        " (SELECT substr(json_extract(value, '$.content'), 1, 200) FROM json_each(data, '$.turns')"
        "  WHERE json_extract(value, '$.role') = 'user'),"
        " (SELECT samples FROM gated WHERE gating = ?2 AND trajectory = t.id),"
        " (SELECT json_group_array(key) FROM json_each(data, '$.turns')"
        "  WHERE json_extract(value, '$.role') = 'assistant'"
        "  AND key NOT IN (SELECT turn FROM drops WHERE gating = ?2 AND trajectory = t.id))"
        " FROM trajectories AS t WHERE rowid = ?1",
        (row_id, gating),
    ).fetchone()
    if found is None:
        return None
    name, outcome, scenario, template, modes, language, cause, request, cut, kept = found
    task = f"{scenario}/{template}" if scenario else ""
    active = tuple(json.loads(modes))
    return Row(name, outcome, task, active, language, cause, request or "", cut, json.loads(kept))


def same_task(run: Run, task: str, outcome: str) -> list[str]:
    rows = run.db.execute(
        "SELECT id FROM trajectories WHERE NOT superseded AND task = ? AND outcome = ?"
        f" ORDER BY {_RUN_ORDER}",
        (task, outcome),
    )
    return [name for (name,) in rows]
