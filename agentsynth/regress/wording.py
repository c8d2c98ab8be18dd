"""A comparison in words, as the terminal, JUnit XML, Markdown and pytest all show it."""

import json
from collections.abc import Iterator

from agentsynth.records import Trajectory
from agentsynth.regress.comparison import Comparison, Group, Played
from agentsynth.regress.significance import DROP, POWER, recommended_episodes

COLUMNS = ("Mode", "Tasks", "Before", "Now", "Worse", "Better", "p", "Power", "Verdict")
_NAMED_TASKS = 5
_LONGEST_TURN = 1500


def headline(comparison: Comparison) -> str:
    if comparison.errored:
        result = "No verdict: too many episodes errored"
    elif comparison.failed:
        result = "Baseline updated, but under the floor" if comparison.updated else "Failed"
        result += f": {', '.join(group.name for group in comparison.failed)}"
    elif comparison.updated:
        result = "Baseline updated"
    else:
        result = "No regression found"
    size = f"{len(comparison.tasks)} tasks, {comparison.groups[0].episodes} episodes"
    return f"{result} (agent: {comparison.model}, {size})"


def row(comparison: Comparison, group: Group) -> list[str]:
    rates = ("-" if rate is None else f"{rate:.0%}" for rate in (group.rate_before, group.rate))
    return [
        group.name,
        str(len(group.tasks)),
        *rates,
        str(len(group.worse)),
        str(len(group.better)),
        "-" if group.p_value is None else f"{group.p_value:.2g}",
        f"{int(group.power * 100)}%",
        comparison.verdict(group),
    ]


def remarks(comparison: Comparison) -> Iterator[str]:
    yield from comparison.notes
    everything = comparison.groups[0]
    if small := [group for group in comparison.groups if group.power < POWER]:
        yield (
            f"The suite is too small to tell a {DROP * 100:.0f}-point drop {POWER:.0%} of the time"
            f" in {len(small)} of its {len(comparison.groups)} rows."
            f" {recommended_episodes(len(comparison.groups))} episodes each are enough at any pass"
            " rate: use --update with --per-mode or --rollouts."
        )
    recorded = {g.name: g.rate if comparison.updated else g.rate_before for g in comparison.groups}
    if never := [name for name, rate in recorded.items() if rate == 0]:
        yield (
            f"Nothing passed in the baseline of {', '.join(never)}, so no regression can show"
            " there. Run --update with a model that passes some."
        )
    if everything.worse:
        yield f"Passed less often than in the baseline: {_named(everything.worse)}"
    new = [task for task in comparison.tasks if not task.entry.graded]
    if new and not comparison.updated:
        yield f"Not compared, having no outcome until --update: {_named(new)}"
    if everything.errored and not comparison.errored:
        example = next(task.error for task in comparison.tasks if task.now.errored)
        yield f"{everything.errored} episodes errored and were left out:\n  {example}"


def failures(comparison: Comparison) -> Iterator[tuple[str, Trajectory | None]]:
    """The findings that decide the result, with transcripts. None is given twice."""
    shown: set[str] = set()
    # Modes first, since they say more than the row of all tasks.
    for group in sorted(comparison.failed, key=lambda each: each is comparison.groups[0]):
        failure = group.shortest_failure
        yield comparison.finding(group), failure if failure and failure.id not in shown else None
        shown.add(failure.id if failure else "")
    yield from ((comparison.finding(group), None) for group in comparison.errored[:1])


def transcript(trajectory: Trajectory) -> str:
    lines = [f"{trajectory.id} {trajectory.scenario}/{trajectory.template}"]
    for index, turn in enumerate(trajectory.turns):
        calls = (f"{c.name} {json.dumps(c.arguments, ensure_ascii=False)}" for c in turn.calls)
        text = "\n".join(filter(None, [turn.content.rstrip(), *calls]))
        text = text[:_LONGEST_TURN] + "…" * (len(text) > _LONGEST_TURN)
        injected = f" (injected by {turn.fault})" if turn.fault else ""
        lines.append(f"{index} {turn.role}{injected}: {text}".replace("\n", "\n    "))
    lines += (f"failed {c.name}: {c.detail}" for c in trajectory.checks if not c.passed)
    return "\n".join(lines)


def counted_list(lines: list[str]) -> str:
    """Given a line about each of some tasks."""
    return f"{len(lines)} task{'s' * (len(lines) != 1)}:{_first_few(lines)}"


def _named(tasks: list[Played]) -> str:
    """Pinned tasks first: someone has asked after each of them."""
    tasks = sorted(tasks, key=lambda task: not task.entry.pinned)
    return _first_few([f"{t.entry.name}: passed {t.now.passed} of {t.pair.graded}" for t in tasks])


def _first_few(lines: list[str]) -> str:
    more = [f"and {len(lines) - _NAMED_TASKS} more"] * (len(lines) > _NAMED_TASKS)
    return "\n  ".join(["", *lines[:_NAMED_TASKS], *more])
