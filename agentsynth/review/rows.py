"""A trajectory as one line of the list."""

from rich.text import Text

from agentsynth.review.listing import Row
from agentsynth.review.style import MUTED, OUTCOME_COLOURS, VERDICT_SIGNS, VIOLET, YELLOW, fit, line
from agentsynth.store.ledger import Marks

_WIDE = 120


def draw_header(width: int, simulated: bool) -> Text:
    columns = _columns(width, simulated)
    return _join({name: line((name, f"bold {MUTED}")) for name in columns}, columns)


def draw_row(row: Row, marks: Marks, width: int, simulated: bool) -> Text:
    tags = dict.fromkeys(f"#{each.text} " for each in marks.decisions if each.kind == "tag")
    kept = sum(not marks.rejects(turn) for turn in row.kept)
    cells = {
        "": _sign(marks),
        "id": line((row.id, MUTED)),
        "outcome": line((row.outcome, OUTCOME_COLOURS[row.outcome])),
        "task": line(row.task),
        "modes": line((" ".join(row.modes), VIOLET)),
        "kept": line()
        if row.cut is None
        else line((f"{kept}/{row.cut}", MUTED if kept == row.cut else YELLOW)),
        "check": line((row.cause, OUTCOME_COLOURS[row.outcome])),
        "request": line(("".join(tags), YELLOW), row.request),
    }
    return _join(cells, _columns(width, simulated))


def _sign(marks: Marks) -> Text:
    """A verdict in brackets is on some turns only."""
    verdicts = marks.verdicts()
    if not verdicts:
        return line((" •" if marks.decisions else "", YELLOW))
    kind = "reject" if "reject" in verdicts else "accept"
    sign, colour = VERDICT_SIGNS[kind]
    overall = marks.verdict()
    return line((f" {sign}" if overall and overall.kind == kind else f"({sign})", colour))


def _columns(width: int, simulated: bool) -> dict[str, int]:
    """Imported logs have no tasks or modes. The request takes what is left."""
    if not simulated:
        columns = {"": 3, "id": 16, "outcome": 10, "kept": 5}
    elif width < _WIDE:
        columns = {"": 3, "outcome": 7, "task": width // 4, "modes": width // 5, "kept": 5}
    else:
        columns = {"": 3, "outcome": 7, "task": 24, "modes": 22, "kept": 5, "check": 14}
    return columns | {"request": width - sum(columns.values()) - len(columns)}


def _join(cells: dict[str, Text], columns: dict[str, int]) -> Text:
    return Text(" ").join(fit(cells[name], width) for name, width in columns.items())
