"""Comparing what an episode changed with what the solution changes."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from typing import Any

from agentsynth.records import FILES, GIT, Change, Json
from agentsynth.sandbox.worker.files import matches
from agentsynth.sandbox.worker.rows import BY_POSITION

Place = tuple[str, str]  # table and key
Row = Json | None
_LONGEST_VALUE = 120


def net_changes(changes: Iterable[Change]) -> list[Change]:
    """What a series of changes adds up to."""
    net: dict[Place, Change] = {}
    for change in changes:
        earlier = net.get(place := (change.table, change.key))
        net[place] = earlier.model_copy(update={"after": change.after}) if earlier else change
    return [change for change in net.values() if change.before != change.after]


def describe(change: Change) -> str:
    if change.before is None or change.after is None:
        verb = "removed" if change.after is None else "added"
        return f"{_name(change.table, change.key)}: {verb} {_brief(change.after or change.before)}"
    fields = _differing(change.before, change.after)
    parts = [f"{name} {before} -> {after}" for name, before, after in fields]
    return f"{_name(change.table, change.key)}: {', '.join(parts)}"


class Comparison:
    """Ignores bookkeeping: `ignore` holds table.column patterns and file patterns."""

    def __init__(self, ignore: Iterable[str]) -> None:
        self._ignore = tuple(ignore)

    def differences(self, expected: Iterable[Change], actual: Iterable[Change]) -> list[str]:
        """One line for each way in which the end states differ."""
        (wanted, wanted_new), (got, got_new) = self._end_state(expected), self._end_state(actual)
        lines = []
        for place in wanted | got:
            start = (wanted.get(place) or got[place])[0]
            should, does = (side[place][1] if place in side else start for side in (wanted, got))
            if should is None and does is not None:
                lines.append(f"{_name(*place)}: should not exist")
            elif does is None and should is not None:
                lines.append(f"{_name(*place)}: is missing")
            elif should is not None and does is not None:
                lines += [
                    f"{_name(*place)}: {name} is {value}, expected {right}"
                    for name, right, value in _differing(should, does)
                ]
        lines += [f"{table}: lacks the new row {row}" for table, row in wanted_new - got_new]
        return lines + [f"{table}: has the extra row {row}" for table, row in got_new - wanted_new]

    def writes(self, changes: Iterable[Change]) -> Counter[tuple[str, str]]:
        """The fields that one call wrote, as (what, field), so that undone writes can be counted.

        Scratch files, staging and second attempts are ordinary in a shell. There only existing
        files count, each with the weight 0, which stands for "any number of times".
        """
        written: Counter[tuple[str, str]] = Counter()
        for change in changes:
            before, after = self._row(change, change.before), self._row(change, change.after)
            if before == after or change.table == GIT:
                continue
            if change.table == FILES:
                written[change.key, "content"] = 0
            elif before is None or after is None:
                written[change.table, "a new row" if before is None else f"row {change.key}"] += 1
            else:
                name = _name(change.table, change.key)
                written.update((name, field) for field, _, _ in _differing(before, after))
        return written

    def _end_state(
        self, changes: Iterable[Change]
    ) -> tuple[dict[Place, tuple[Row, Row]], Counter[tuple[str, str]]]:
        """Rows by key, and apart from them the new rows whose keys were generated."""
        keyed: dict[Place, tuple[Row, Row]] = {}
        generated: Counter[tuple[str, str]] = Counter()
        for change in net_changes(changes):
            before, after = self._row(change, change.before), self._row(change, change.after)
            if before is None and after is not None and self._key_is_generated(change):
                generated[change.table, json.dumps(after, sort_keys=True, ensure_ascii=False)] += 1
            elif before != after:
                keyed[change.table, change.key] = before, after
        return keyed, generated

    def _key_is_generated(self, change: Change) -> bool:
        columns = [name for name, value in (change.after or {}).items() if str(value) == change.key]
        if change.table in (FILES, GIT):
            return False
        return change.key.startswith(BY_POSITION) or any(
            self._ignores(change.table, name) for name in columns or ["id"]
        )

    def _ignores(self, table: str, column: str) -> bool:
        return any(fnmatchcase(f"{table.strip('<>')}.{column}", each) for each in self._ignore)

    def _row(self, change: Change, row: Row) -> Row:
        path = change.key.removeprefix("index/") if change.table == GIT else change.key
        is_file = change.table == FILES or path != change.key
        if row is None or (is_file and any(matches(path, pattern) for pattern in self._ignore)):
            return None
        if change.table == FILES and "content" in row:  # `echo` and `printf` differ in this alone
            row = row | {"content": row["content"].removesuffix("\n")}
        cleaned: Json = self._clean(change.table, row)
        return cleaned

    def _clean(self, table: str, value: Any) -> Any:
        if isinstance(value, dict):
            kept = (name for name in value if not self._ignores(table, name))
            return {name: self._clean(table, value[name]) for name in kept}
        if isinstance(value, list):
            return [self._clean(table, inner) for inner in value]
        if isinstance(value, float):  # sums in another order differ in their last bits
            value = float(f"{value:.12g}")
            return int(value) if value.is_integer() else value
        return value


def _name(table: str, key: str) -> str:
    return key if table == FILES else f"{table.strip('<>')} {key}".strip()


def _differing(one: Json, other: Json) -> Iterator[tuple[str, str, str]]:
    for name in one | other:
        left, right = one.get(name), other.get(name)
        if left != right:
            if isinstance(left, str) and isinstance(right, str):
                left, right = _from_first_difference(left, right)
            yield name, _brief(left), _brief(right)


def _from_first_difference(one: str, other: str) -> tuple[str, str]:
    same = next((n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), None)
    same = min(len(one), len(other)) if same is None else same
    start = max(one.rfind("\n", 0, same) + 1, same - _LONGEST_VALUE // 2)
    return ("…" + one[start:], "…" + other[start:]) if start > 0 else (one, other)


def _brief(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}…"
