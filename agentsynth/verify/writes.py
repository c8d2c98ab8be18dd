"""Checks on what an episode changed."""

from collections import Counter

from agentsynth.records import FILES
from agentsynth.text.values import names_an_id, parts, shows
from agentsynth.verify.evidence import Breaches, Evidence
from agentsynth.verify.state import Comparison

_SHOWN_DIFFERENCES = 20


def wrong_state(seen: Evidence) -> Breaches:
    expected = [change for step in seen.task.solution for change in step.changes]
    actual = seen.changes
    lines = [] if actual == expected else Comparison(seen.task.ignore).differences(expected, actual)
    if lines:
        more = [f"and {len(lines) - _SHOWN_DIFFERENCES} more"] * (len(lines) > _SHOWN_DIFFERENCES)
        yield _wrong_write(seen), "\n".join(lines[:_SHOWN_DIFFERENCES] + more)


def _wrong_write(seen: Evidence) -> int | None:
    """The turn to blame, where that is certain. A right write may just lack the ones after it."""
    ours = [event for event in seen.events if event.result.changes]
    theirs = [change for step in seen.task.solution for change in step.changes]
    if len(ours) != 1 or sum(bool(step.changes) for step in seen.task.solution) > 1:
        return None
    made = ours[0].result.changes or ()
    places = {(change.table, change.key) for change in made}
    wanted = [change for change in theirs if (change.table, change.key) in places]
    return ours[0].turn if Comparison(seen.task.ignore).differences(wanted, made) else None


def guessed_ids(seen: Evidence) -> Breaches:
    """A write to an id that nothing had shown is luck, even when it is the right one."""
    for event in (each for each in seen.events if each.result.changes):
        shown = seen.shown_before(event.turn)
        for name, value in event.call.arguments.items():
            if names_an_id(name) and not all(shows(shown, part) for part in parts(value)):
                yield event.turn, f"nothing had shown {name}={value!r}"


def extra_writes(seen: Evidence) -> Breaches:
    """A wrong write fails the episode even if a later one undoes it."""
    steps = [step.changes for step in seen.task.solution if step.changes]
    events = [event for event in seen.events if event.result.changes]
    if steps == [event.result.changes for event in events]:
        return
    comparison = Comparison(seen.task.ignore)
    allowed: Counter[tuple[str, str]] = Counter()
    for changes in steps:
        allowed.update(comparison.writes(changes))
    scratch: set[str] = set()
    for event in events:
        changes = event.result.changes or ()
        scratch.update(c.key for c in changes if c.table == FILES and c.before is None)
        for (what, field), count in comparison.writes(changes).items():
            if count == 0 and what in scratch:
                continue
            if (what, field) not in allowed or allowed[what, field] < count:
                yield event.turn, f"{event.call.name} wrote {what}: {field}, beyond the solution"
            allowed[what, field] -= count
