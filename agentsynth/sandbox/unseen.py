"""Writes that leave no trace in the state, such as to a server's memory or to an outbox."""

from agentsynth.records import Change, Json
from agentsynth.sandbox.worker.rows import BY_POSITION

CALLS = "<calls>"


class UnseenWrites:
    """Takes each such call for a new row, or no grading could tell it from a read."""

    def __init__(self, tools: dict[str, Json]) -> None:
        self._tools = tools
        self._rows: list[Json] = []
        self._seen_to_write: set[str] = set()

    def after(self, name: str, arguments: Json, changes: tuple[Change, ...]) -> tuple[Change, ...]:
        """The changes of a call that succeeded."""
        tool = self._tools[name]
        if tool.get("effect", "read") == "read" or tool["visible"]:
            return changes
        if changes or name in self._seen_to_write:
            self._seen_to_write.add(name)
            return changes
        given = {key: value for key, value in arguments.items() if value is not None}
        row = {"tool": name, "arguments": tool["defaults"] | given}
        if tool["effect"] == "idempotent" and row in self._rows[-1:]:
            return ()
        self._rows.append(row)
        # New rows match in any order, but "draft, then final" is not "final, then draft".
        row = row | {"call_order": len(self._rows)}
        return (Change(table=CALLS, key=f"{BY_POSITION}{len(self._rows)}", after=row),)
