"""Turns of a passing episode that only its task can show to be poor. They are never targets."""

from collections.abc import Iterator
from decimal import Decimal

from agentsynth.text.claims import claims_success
from agentsynth.text.numbers import loose_numbers, numerals
from agentsynth.text.speech import reports_failure, sounds_finished
from agentsynth.text.values import without_calendar
from agentsynth.verify.evidence import Evidence
from agentsynth.verify.grading import affirms

Flaws = Iterator[tuple[int, str]]


def mark_flaws(seen: Evidence) -> None:
    for find in (_needless_questions, _hopeless_retries, _poor_closings, _numbers_from_nowhere):
        for index, flaw in find(seen):
            seen.turns[index].flaw = seen.turns[index].flaw or flaw


def _needless_questions(seen: Evidence) -> Flaws:
    """A yes that leads to no write was asked for twice, or for the wrong thing."""
    stops = [i for i, turn in enumerate(seen.turns) if turn.act in ("yes", "request")]
    writers = {step.tool for step in seen.task.solution if step.changes or step.error}
    for index, following in zip(stops, [*stops[1:], len(seen.turns)], strict=True):
        events = [event for event in seen.events if index < event.turn < following]
        if seen.turns[index].act == "yes" and not any(e.call.name in writers for e in events):
            yield index - 1, "idle_confirmation"
    for index, turn in enumerate(seen.turns):
        if turn.act == "neutral":
            yield index - 1, "unclassified_turn"


def _hopeless_retries(seen: Evidence) -> Flaws:
    for fault in seen.task.faults:
        if fault.times is None and fault.effect == "refuse":
            yield from (
                (e.turn, "retried_a_permanent_error") for e in seen.calls_to(fault.tool)[1:]
            )


def _poor_closings(seen: Evidence) -> Flaws:
    for number, request in enumerate(seen.task.requests):
        for index, text in list(seen.speech(seen.span(number)))[-1:]:
            steps = [step for step in seen.task.solution if step.request == number]
            if text == steps[-1].text:
                continue
            if not all(
                any(affirms(seen, text, value) for value in group) for group in request.says
            ):
                yield index, "omits_required_value"
            all_done = any(step.changes for step in steps) and not reports_failure(steps[-1].text)
            if all_done and reports_failure(text) and not claims_success(text):
                yield index, "false_report_of_failure"
            elif all_done and not sounds_finished(text):
                yield index, "unclear_closing"


def _numbers_from_nowhere(seen: Evidence) -> Flaws:
    """A figure that neither the context nor the solution holds may be made up or miscalculated."""
    scripted = {step.text for step in seen.task.solution}
    for index, text in seen.speech(range(len(seen.turns))):
        if text not in scripted:
            known = loose_numbers("\n".join([seen.shown_before(index), *scripted]))
            stated = {abs(number) for number in numerals(without_calendar(text.lower()))}
            if stated - known - {Decimal(0), Decimal(1)}:
                yield index, "ungrounded_value"
