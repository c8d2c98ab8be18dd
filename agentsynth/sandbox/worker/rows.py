"""Every kind of state is compared as tables of rows by key."""

from __future__ import annotations

from typing import Any

Changes = list[dict[str, Any]]
BY_POSITION = "row "  # starts the key of a row that has no key of its own


def differences(table: str, before: dict[str, Any], after: dict[str, Any]) -> Changes:
    return [
        {"table": table, "key": key, "before": before.get(key), "after": after.get(key)}
        for key in {**before, **after}
        if before.get(key) != after.get(key)
    ]
