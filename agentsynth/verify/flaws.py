"""Turns of a passing episode that only its task can show to be poor. They are never targets."""

import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import combinations, islice

from agentsynth.text.claims import claims_success
from agentsynth.text.numbers import labelled_numerals, loose_numbers, numerals
from agentsynth.text.questions import question_in
from agentsynth.text.reports import admits_inability, claims_a_deed, sounds_finished
from agentsynth.text.slots import CHINESE_CURRENCIES, language_of
from agentsynth.text.values import parts, without_calendar
from agentsynth.text.words import fold, topics
from agentsynth.verify.evidence import Evidence
from agentsynth.verify.replies import affirms

Flaws = Iterator[tuple[int, str]]

_MADE_UP = ("ungrounded_value", "swapped_values", "unbacked_claim")
_MOST_PAIRED = 50  # numbers of one message
_ID = re.compile(r"(?<![A-Za-z\d])[A-Z]{1,4}-?\d{3,}")
_CURRENCIES = {
    "USD": re.compile(r"\$\d|美元"),
    "EUR": re.compile("€|欧元"),
    "GBP": re.compile("£|英镑"),
    "CNY": re.compile(r"[¥￥]|人民币|\d ?元"),
}


def mark_flaws(seen: Evidence) -> None:
    for find in (_needless_questions, _needless_retries, _poor_closings, _doubtful_speech):
        for index, flaw in find(seen):
            seen.turns[index].flaw = seen.turns[index].flaw or flaw


def untruths(seen: Evidence, passed: bool) -> Flaws:
    """The flaws that mean that the agent said something false or made up, in any episode."""
    yield from (each for each in _doubtful_speech(seen) if each[1] in _MADE_UP)
    if passed:  # otherwise a report of failure may well be true
        yield from (each for each in _poor_closings(seen) if each[1] == "false_report_of_failure")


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


def _needless_retries(seen: Evidence) -> Flaws:
    yield from ((event.turn, "retried_a_permanent_error") for event in seen.refused_for_good[1:])


def _poor_closings(seen: Evidence) -> Flaws:
    for number, request in enumerate(seen.task.requests):
        for index, text in list(seen.speech(seen.span(number)))[-1:]:
            steps = seen.task.steps_for(number)
            if text == steps[-1].text:
                continue
            if not all(
                any(affirms(seen, text, value) for value in group) for group in request.says
            ):
                yield index, "omits_required_value"
            all_done = any(step.changes for step in steps)
            unexpected = admits_inability(text) and not admits_inability(steps[-1].text)
            if all_done and unexpected and not claims_success(text):
                yield index, "false_report_of_failure"
            elif all_done and not sounds_finished(text):
                yield index, "unclear_closing"


def _doubtful_speech(seen: Evidence) -> Flaws:
    scripted = {step.text for step in seen.task.solution}
    solution = "\n".join(f"{step.text} {step.result}" for step in seen.task.solution)
    for index, text in seen.speech(range(len(seen.turns))):
        if text in scripted:
            continue
        wrote = any(event.result.changes for event in seen.events if event.turn < index)
        got_a_yes = any(turn.act == "yes" for turn in seen.turns[index + 1 : index + 2])
        known = "\n".join([seen.shown_before(index), solution])
        if _has_a_value_from_nowhere(text, known, seen.locale.currency):
            yield index, "ungrounded_value"
        elif _swaps_two_values(text, known):
            yield index, "swapped_values"
        elif claims_a_deed(text) and not wrote:
            yield index, "unbacked_claim"
        elif seen.task.language == "zh" and language_of(text) != "zh" and len(text.split()) > 3:
            yield index, "wrong_language"
        elif got_a_yes and not _is_a_clear_question(seen, text):
            yield index, "unclear_confirmation"


def _has_a_value_from_nowhere(text: str, known: str, currency: str) -> bool:
    """A figure, id or currency that neither the context nor the solution holds."""
    stated = set(numerals(without_calendar(text.lower()))) - {Decimal(0), Decimal(1)}
    # A dash before a number may be a minus or only punctuation, and 负 is always a minus.
    stated = stated if "负" in text and "-" not in text else {abs(number) for number in stated}
    foreign = [sign for code, sign in _CURRENCIES.items() if code != currency]
    return (
        bool(stated - loose_numbers(known) - set(numerals(known.lower())))
        or any(each.lower() not in known.lower() for each in _ID.findall(text))
        or any(sign.search(text) and not sign.search(known) for sign in foreign)
    )


def _swaps_two_values(text: str, known: str) -> bool:
    """ "Refunded $4107 on order 10": each number follows a word that only the other is known by."""
    said = set(islice(labelled_numerals(fold(text)), _MOST_PAIRED))
    right = set(labelled_numerals(fold(known))) if len(said) > 1 else set()
    return any(
        {(label, other), (other_label, number)} <= right
        for (label, number), (other_label, other) in combinations(said - right, 2)
    )


def _is_a_clear_question(seen: Evidence, text: str) -> bool:
    """It asks, and names the action in a word that the request, solution or tool uses."""
    task = seen.task
    job = [*(r.text for r in task.requests), *(f"{s.text} {s.tool}" for s in task.solution)]
    values = " ".join(part for request in task.requests for part in parts(request.slots))
    shared = (topics(text) & topics(" ".join(job))) - topics(
        f"{values} {CHINESE_CURRENCIES[seen.locale.currency]}"
    )
    proposes_a_value = any(seen.stated(text, fact.value) for fact in task.facts)
    return question_in(text) is not None and (bool(shared) or proposes_a_value)
