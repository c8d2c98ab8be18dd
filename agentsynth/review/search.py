"""The filter language, such as `outcome:failed mode:ellipsis,negation -is:reviewed refund`."""

import json
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from agentsynth.errors import BadInput
from agentsynth.report import PLAIN
from agentsynth.review.desk import Desk
from agentsynth.store.groups import latest_groups
from agentsynth.store.ledger import Marks
from agentsynth.store.vocabulary import may_hold

_TERM = re.compile(r'(?P<negated>-?)(?:(?P<key>[a-z]+):)?(?:"(?P<quoted>[^"]*)"?|(?P<bare>\S+))')
_COLUMNS = {
    "outcome": "outcome",
    "scenario": "scenario",
    "language": "language",
    "check": "cause",
    "for": "sampled_for",
}
# With more drops than this, filling a screen row by row is faster than listing them all first.
_COMMON = 20_000
KEYS = (*_COLUMNS, "task", "mode", "stage", "reason", "group", "tag", "is")
OUTCOMES = ("passed", "failed", "errored", "unverified")
STATES = ("unreviewed", "accepted", "rejected", "noted", "queued", "disputed", "kept")


@dataclass(slots=True)
class Filter:
    """SQL conditions on a row of `trajectories`, with the values that they name."""

    indexed: list[str] = field(default_factory=list)
    textual: list[str] = field(default_factory=list)  # these have to read the conversation
    values: dict[str, object] = field(default_factory=dict)

    def bind(self, value: object) -> str:
        name = f"value{len(self.values)}"
        self.values[name] = value
        return f":{name}"


def term(key: str, value: str) -> str:
    return f'{key}:"{value}"' if re.search(r"[\s,]|^$", value) else f"{key}:{value}"


class Search:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._gating = desk.gating.id if desk.gating else 0
        self._reasons = desk.gating.reasons if desk.gating else {}
        self._filter = Filter()

    def compile(self, query: str) -> Filter:
        """Terms must all hold, commas offer alternatives, and a minus negates."""
        self._filter = found = Filter()
        for match in _TERM.finditer(query):
            key, text = match["key"], match["bare"] or match["quoted"]
            sign = "NOT " if match["negated"] else ""
            if key is None:
                found.textual.append(f"{sign}({self._holds(text)})")
                if not sign:
                    found.indexed.append(may_hold(self._desk.run.db, _encoded(text)))
            else:
                values = text.split(",") if match["bare"] else [text]
                either = " OR ".join(self._condition(key, value) for value in values)
                found.indexed.append(f"{sign}({either})")
        return found

    def _condition(self, key: str, value: str) -> str:
        bind = self._filter.bind
        if key == "outcome":
            _require(value, OUTCOMES, "outcome:")
        match key:
            case "mode" if value == PLAIN:
                return "modes = '[]' AND idle_modes = '[]'"
            case "mode":
                return f"instr(modes, {bind(json.dumps(value))})"
            case "task":
                return f"{bind(value)} IN (template, scenario || '/' || template, task)"
            case "stage":
                return self._dropped(lambda stage, _: stage == value)
            case "reason":
                return self._dropped(lambda stage, reason: value in (reason, f"{stage}/{reason}"))
            case "group":
                groups = (group for group in latest_groups(self._desk.run) if group.id == value)
                return self._among(each.trajectory for group in groups for each in group.members)
            case "tag":
                return self._decided("tag", value)
            case "is":
                return self._state(value)
        _require(key, KEYS, "A filter", ' To search for text with a colon, put it in "quotes".')
        return f"{_COLUMNS[key]} = {bind(value)}"

    def _state(self, state: str) -> str:
        _require(state, STATES, "is:")
        match state:
            case "unreviewed":
                return f"NOT {self._marked(lambda marks: bool(marks.verdicts()))}"
            case "accepted":
                return self._marked(lambda marks: marks.verdicts() == {"accept"})
            case "rejected":
                return self._marked(lambda marks: "reject" in marks.verdicts())
            case "noted":
                return self._decided("note")
            case "queued":
                return self._among(self._desk.questions)
            case "disputed":
                return self._dropped(lambda stage, why: stage == "judge" and why != "low_score")
        return (
            f"EXISTS (SELECT 1 FROM gated WHERE gating = {self._gating} AND trajectory = id"
            f" AND samples > (SELECT count(*) FROM drops WHERE gating = {self._gating}"
            " AND trajectory = id))"
        )

    def _dropped(self, wanted: Callable[[str, str], bool]) -> str:
        bind = self._filter.bind
        rare: list[str] = []
        common: list[str] = []
        for stage, reasons in self._reasons.items():
            for reason, count in reasons.items():
                if wanted(stage, reason):
                    (common if count > _COMMON else rare).append(
                        f"SELECT trajectory FROM drops WHERE gating = {self._gating}"
                        f" AND stage = {bind(stage)} AND reason = {bind(reason)}"
                    )
        # With a plain FALSE, SQLite would refuse to use the index that the list names.
        listed = f"id IN ({' UNION ALL '.join(rare) or 'SELECT 0'})"
        return " OR ".join([listed, *(f"EXISTS ({each} AND trajectory = id)" for each in common)])

    def _decided(self, kind: str, text: str | None = None) -> str:
        return self._marked(
            lambda marks: any(d.kind == kind and text in (None, d.text) for d in marks.decisions)
        )

    def _marked(self, wanted: Callable[[Marks], bool]) -> str:
        marked = self._desk.ledger.by_trajectory
        return self._among(name for name, marks in marked.items() if wanted(marks))

    def _among(self, names: Iterable[str]) -> str:
        return f"id IN (SELECT value FROM json_each({self._filter.bind(json.dumps([*names]))}))"

    def _holds(self, text: str) -> str:
        """The raw JSON is searched first, as that is fast; its keys must not count as a match."""
        raw, plain = (self._filter.bind(_like(each)) for each in (_encoded(text), text))
        return (
            f"data LIKE {raw} ESCAPE '!'"
            f" AND EXISTS (SELECT 1 FROM json_tree(data) WHERE atom LIKE {plain} ESCAPE '!')"
        )


def _encoded(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)[1:-1]


def _like(text: str) -> str:
    return "%" + re.sub("[!%_]", r"!\g<0>", text) + "%"


def _require(value: str, known: tuple[str, ...], what: str, advice: str = "") -> None:
    if value not in known:
        raise BadInput(f"{what} can be {', '.join(known)}; not {value}.{advice}")
