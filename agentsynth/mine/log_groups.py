"""Grouping the bad cases of imported logs, and mapping them onto tasks that can run."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from agentsynth.gate.effects import effects, named_like_a_read
from agentsynth.mine.conditions import Condition, overlap
from agentsynth.mine.detectors import Sign, signs
from agentsynth.mine.leads import Lead, Parent, cause_of, group_of
from agentsynth.mine.neighbours import cells_meeting
from agentsynth.mine.symptoms import Symptom
from agentsynth.records import Trajectory
from agentsynth.scenario import Scenario
from agentsynth.tasks import Cell
from agentsynth.text.slots import language_of

UNEXPLAINED = Sign("Fails in a way that no rule detects", None, "its reward says that it failed")
_ALIKE = 0.6  # of a wording's words, that a request without any call must hold to match it


@dataclass(frozen=True)
class BadLog:
    """What is kept of a bad case, since a log may be far larger than memory."""

    trajectory: str
    signs: list[Sign]
    request: str
    tools: tuple[str, ...]  # that it called, writes last

    @classmethod
    def of(cls, trajectory: Trajectory, rejection: Symptom | None) -> "BadLog":
        found = signs(trajectory) + ([Sign(**vars(rejection))] if rejection else [])
        if trajectory.outcome == "failed" and not found:
            found = [UNEXPLAINED]
        request = next((turn.content for turn in trajectory.turns if turn.role == "user"), "")
        called = [effect.call.name for effect in effects(trajectory)]
        tools = sorted(called, key=lambda tool: not named_like_a_read(tool))
        return cls(trajectory.id, found, request[:2000], tuple(tools))


def group_logs(bad_logs: list[BadLog], scenarios: list[Scenario]) -> list[Lead]:
    """A conversation is in a group for each sign that it shows: no replay can say which decided."""
    alike: dict[tuple[str, str], list[tuple[BadLog, Sign]]] = defaultdict(list)
    for log in bad_logs:
        for sign in log.signs:
            alike[sign.title, sign.mode].append((log, sign))
    return [_lead(*key, members, scenarios) for key, members in alike.items()]


def _lead(
    title: str, mode: str, members: list[tuple[BadLog, Sign]], scenarios: list[Scenario]
) -> Lead:
    conditions = frozenset([Condition("mode", mode)] if mode else [])
    tools = Counter(sign.tool for _, sign in members if sign.tool)
    listed = ", ".join(f"{tool} ({count})" for tool, count in tools.most_common(5))
    evidence = [f"Tools: {listed}."] if tools else []
    cells = cells_meeting(scenarios, conditions)
    places = list({(cell.template, cell.language): cell for cell in cells}.values())
    parents = [
        Parent(log.trajectory, cell)
        for log, sign in members
        if (cell := _nearest(log, sign, places))
    ]
    if 0 < len(parents) < len(members):
        evidence.append(f"Tasks cover {len(parents)} of its {len(members)} conversations.")
    named = ((log.trajectory, sign) for log, sign in members)
    group = group_of(title, named, cause_of(conditions, evidence))
    if scenarios and not parents:
        lacking = sorted({tool for log, sign in members if (tool := _subject(log, sign))})
        calls = f"calls {' or '.join(lacking[:5])}" if lacking else "is worded like its requests"
        group.uncovered = f"No task{f' with the mode {mode}' * bool(mode)} {calls}."
    return Lead(group, parents, conditions)


def _subject(log: BadLog, sign: Sign) -> str:
    """The tool at fault, or else the one that the conversation was about."""
    return sign.tool or "".join(log.tools[-1:])


def _nearest(log: BadLog, sign: Sign, cells: list[Cell]) -> Cell | None:
    """Of the tasks that call the same tool, the one most alike in language, tools and words."""

    def worded_alike(cell: Cell) -> float:
        return max(overlap(each, log.request)[0] for each in cell.template.spec.say[cell.language])

    def likeness(cell: Cell) -> tuple[bool, float]:
        ours, theirs = set(log.tools), cell.template.outline.calls
        shared = len(ours & theirs) / max(len(ours | theirs), 1)
        return cell.language == language_of(log.request), shared + worded_alike(cell)

    tool = _subject(log, sign)
    fitting = [
        cell
        for cell in cells
        if (tool in cell.template.outline.calls if tool else worded_alike(cell) >= _ALIKE)
    ]
    return max(fitting, key=likeness, default=None)
