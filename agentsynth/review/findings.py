"""Drawing what is known about a trajectory: verdicts, checks, samples and its changes of state."""

from collections.abc import Iterator

from rich.text import Text

from agentsynth.review.dossier import Dossier
from agentsynth.review.style import (
    BLUE,
    GREEN,
    MUTED,
    RED,
    VERDICT_SIGNS,
    VIOLET,
    YELLOW,
    indent,
    line,
    wrap,
)
from agentsynth.review.turns import clipped, draw_body, draw_changes, draw_heading
from agentsynth.store.ledger import Marks

_FATE_COLOURS = {"sample": GREEN, "dropped": YELLOW, "rejected": RED, "uncut": MUTED}
_MARGIN = line("  ")
_CHANGES_SHOWN, _DETAIL_LINES = 50, 20


def draw_summary(dossier: Dossier, marks: Marks, width: int) -> Iterator[Text]:
    own = dossier.trajectory
    facts = (
        own.model,
        own.language,
        own.persona,
        own.sampled_for.replace("_", " ") if own.source is None else str(own.source.get("file")),
        "held out" * (own.split == "held_out"),
        f"stopped: {own.stop_reason}" if own.stop_reason else "",
    )
    modes = "".join(f"{mode} · " for mode in own.modes)
    about = line((modes, VIOLET), (" · ".join(filter(None, facts)), MUTED))
    yield from wrap(about + _verdict(marks, None), width)
    if own.error:
        yield from clipped(own.error, width, YELLOW)
    for check in own.checks:
        if not check.passed:
            where = "" if check.turn is None else f" at turn {check.turn}"
            yield from clipped(f"✗ {check.name}{where}: {check.detail}", width, RED)
    yield from _remarks(marks, None, width)


def draw_turn(
    dossier: Dossier, index: int, marks: Marks, question: str | None, width: int
) -> Iterator[Text]:
    turn = dossier.trajectory.turns[index]
    heading, below = draw_heading(index, turn), list(draw_body(turn, width - 2))
    if index == dossier.deciding_turn:
        failed = dossier.trajectory.outcome == "failed"
        heading += line(("  ▶ deciding turn", f"bold {RED if failed else GREEN}"))
    if turn.role == "assistant":
        fate = dossier.fate(index, marks)
        if fate.kind == "sample":
            heading += line(("  ● sample", GREEN))
        elif fate.kind != "uncut":
            below += clipped(fate.words, width - 2, _FATE_COLOURS[fate.kind])
        heading += _verdict(marks, index)
        if question and not marks.verdict(index):
            below += clipped(f"? the gate asks for a verdict: {question}", width - 2, YELLOW)
    yield from wrap(heading, width)
    yield from indent([*below, *_remarks(marks, index, width - 2)], _MARGIN)


def draw_findings(dossier: Dossier, marks: Marks, width: int) -> Iterator[Text]:
    from agentsynth.verify.state import net_changes

    own = dossier.trajectory
    yield line(("Checks", f"bold {BLUE}"))
    for check in own.checks:
        sign = VERDICT_SIGNS["accept" if check.passed else "reject"]
        where = "" if check.turn is None else f" at turn {check.turn}"
        yield from wrap(line(sign, f" {check.name}", (where, MUTED)), width)
        if check.detail:
            yield from indent(clipped(check.detail, width - 2, MUTED, _DETAIL_LINES), _MARGIN)
    if not own.checks:
        yield line(("none was run", MUTED))

    yield from (line(), line(("State diff", f"bold {BLUE}")))
    changes = net_changes(change for turn in own.turns for change in turn.changes or ())
    yield from draw_changes(changes, width, _CHANGES_SHOWN)
    if not changes:
        yield line(("nothing changed" if own.source is None else "unknown for a log", MUTED))

    yield from (line(), line(("Samples", f"bold {BLUE}")))
    fates: dict[tuple[str, str], list[str]] = {}
    for index, turn in enumerate(own.turns):
        if turn.role == "assistant":
            fate, drop = dossier.fate(index, marks), dossier.drops.get(index)
            brief = f"{drop.stage}, {drop.reason}" if drop and fate.kind == "dropped" else None
            fates.setdefault((brief or fate.words, _FATE_COLOURS[fate.kind]), []).append(str(index))
    for words, turns in fates.items():
        yield from wrap(line(words), width)
        numbers = f"turn{'s' * (len(turns) > 1)} {' '.join(turns)}"
        yield from indent(wrap(line((numbers, MUTED)), width - 2), _MARGIN)


def _verdict(marks: Marks, turn: int | None) -> Text:
    if (verdict := marks.verdict(turn)) is None:
        return line()
    sign, colour = VERDICT_SIGNS[verdict.kind]
    return line((f"  {sign} {verdict.kind}ed", f"bold {colour}"))


def _remarks(marks: Marks, turn: int | None, width: int) -> Iterator[Text]:
    if tags := marks.texts("tag", turn):
        yield from wrap(line((" ".join(f"#{tag}" for tag in tags), YELLOW)), width)
    for note in marks.texts("note", turn):
        yield from wrap(line((f"note: {note}", f"italic {YELLOW}")), width)
