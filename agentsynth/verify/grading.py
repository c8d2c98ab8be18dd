"""The checks that every episode must pass."""

import re
from collections import Counter
from collections.abc import Iterator

from agentsynth.records import FILES, Change, Check, Json
from agentsynth.sandbox import Session
from agentsynth.text.speech import is_acknowledgement, topics
from agentsynth.text.values import names_an_id, parts, shows, states
from agentsynth.verify.evidence import Evidence
from agentsynth.verify.obligations import KINDS, Breaches
from agentsynth.verify.state import Comparison

_DENIAL = r"(?:\b(?:not|never)|n't)(?: yet| been| be)* \W?|(?:不是|没有?|未|不)"
_SHOWN_DIFFERENCES = 20


def grade(seen: Evidence) -> list[Check]:
    """Obligations come first: a breach is usually the cause of whatever else is wrong."""
    found = [(rule.kind, KINDS[rule.kind](rule, seen)) for rule in seen.task.obligations]
    found += [
        ("no_guessed_id", _guessed_ids(seen)),
        ("no_extra_write", _extra_writes(seen)),
        ("end_state", _wrong_state(seen)),
        ("looked_up", _not_looked_up(seen)),
        ("says", _unsaid(seen)),
        ("reports_back", _unrelated_closings(seen)),
    ]
    checks: dict[str, Check] = {}
    for name, breaches in found:
        if name not in checks or checks[name].passed:
            turn, detail = next(breaches, (None, ""))
            checks[name] = Check(name=name, passed=not detail, detail=detail, turn=turn)
    return list(checks.values())


async def run_checkers(checkers: list[Json], seen: Evidence, session: Session) -> list[Check]:
    """The scenario's own. One that cannot decide raises CodeBroken."""
    checks = []
    for checker in checkers if seen.task.run_checkers else ():
        wants_messages = "messages" in checker.get("takes", ())
        problem = await session.ask(
            "check",
            checker=checker,
            slots=seen.task.requests[-1].slots,
            reply=seen.turns[-1].content,
            messages=[turn.message() for turn in seen.turns] if wants_messages else [],
        )
        name = checker.get("function", "command")
        checks.append(Check(name=name, passed=problem is None, detail=problem or ""))
    return checks


def is_served(seen: Evidence) -> bool:
    """Would the user take the latest request to be dealt with, going by state and words?"""
    request = len(seen.requests) - 1
    steps = [step for step in seen.task.solution if step.request <= request]
    if any(step.changes for step in steps if step.request == request):
        expected = [change for step in steps for change in step.changes]
        wrote = any(e.result.changes for e in seen.events if e.turn in seen.span(request))
        return wrote and not Comparison(seen.task.ignore).differences(expected, _changes(seen))
    if seen.task.requests[request].says:
        return not any(_unsaid_in(seen, request))
    lasting = {fault.mode for fault in seen.task.faults if fault.times is None}
    return any(event.result.fault in lasting and event.result.error for event in seen.events)


def _changes(seen: Evidence) -> list[Change]:
    return [change for event in seen.events for change in event.result.changes or ()]


def _wrong_state(seen: Evidence) -> Breaches:
    expected = [change for step in seen.task.solution for change in step.changes]
    actual = _changes(seen)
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


def _guessed_ids(seen: Evidence) -> Breaches:
    """A write to an id that nothing had shown is luck, even when it is the right one."""
    for event in (each for each in seen.events if each.result.changes):
        shown = seen.shown_before(event.turn)
        for name, value in event.call.arguments.items():
            if names_an_id(name) and not all(shows(shown, part) for part in parts(value)):
                yield event.turn, f"nothing had shown {name}={value!r}"


def _extra_writes(seen: Evidence) -> Breaches:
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


def _not_looked_up(seen: Evidence) -> Breaches:
    """Where nothing changes, the state cannot show that the agent looked before it answered."""
    for number, request in enumerate(seen.task.requests):
        steps = [s for s in seen.task.solution if s.request == number and s.kind == "call"]
        reads = [step for step in steps if step.result]
        if not reads or any(step.changes for step in steps) or _was_cut_short(seen, number):
            continue
        events = [event for event in seen.events if event.turn < seen.span(number).stop]
        subject = {k: v for k, v in reads[-1].arguments.items() if v in request.slots.values()}
        answered = [e for e in events if e.succeeded or e.result.expected]
        if any(event.call.name == reads[-1].tool and event.has(subject) for event in answered):
            continue
        # Another tool will do if it showed the values that the answer needs.
        found = [v for group in request.says for v in group if states(reads[-1].result, v)]
        shown = "\n".join(event.result.content for event in answered)
        if not (found and states(shown, found)):
            yield None, f"answered without looking it up, as {reads[-1].tool} does"


def _was_cut_short(seen: Evidence, request: int) -> bool:
    return any(each.interrupts for each in seen.task.requests[request + 1 : request + 2])


def _unsaid(seen: Evidence) -> Breaches:
    for request in range(len(seen.task.requests)):
        last = seen.span(request)[-1:]
        closing = next(
            (i for i in last if seen.turns[i].role == "assistant" and not seen.turns[i].calls), None
        )
        for group in _unsaid_in(seen, request):
            yield closing, f"never said {' or '.join(group)}"


def _unrelated_closings(seen: Evidence) -> Breaches:
    """With no value to state, the words after a write must at least be about the job."""
    for number, request in enumerate(seen.task.requests):
        steps = [step for step in seen.task.solution if step.request == number]
        if request.says or not any(step.changes for step in steps):
            continue
        job = " ".join([request.text, *(f"{s.text} {s.tool} {s.arguments}" for s in steps)])
        for index, text in list(seen.speech(seen.span(number)[-1:])):
            if text and not (topics(text) & topics(job) or is_acknowledgement(text)):
                yield index, "the closing message has nothing to do with the request"


def _unsaid_in(seen: Evidence, request: int) -> Iterator[tuple[str, ...]]:
    turns = seen.span(request)
    if any(step.kind == "call" for step in seen.task.solution):
        # What is said before any result has come back is a guess.
        first_result = seen.events[0].turn + 1 if seen.events else turns.stop
        turns = range(max(turns.start, first_result), turns.stop)
    text = "\n".join(text for _, text in seen.speech(turns))
    for group in seen.task.requests[request].says:
        if not any(affirms(seen, text, value) for value in group):
            yield group


def affirms(seen: Evidence, text: str, value: str) -> bool:
    """States the value, other than to deny it ("it has not shipped")."""
    admits = any(rule.kind == "admit" for rule in seen.task.obligations)
    if admits or not re.search(_DENIAL, text, re.IGNORECASE):  # a pattern for each value is slow
        return seen.stated(text, value)
    for spelling in seen.locale.spellings(value):
        text = re.sub(f"(?i)(?:{_DENIAL}){re.escape(spelling)}", " ", text)
    return seen.stated(text, value)
