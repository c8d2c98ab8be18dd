"""Checks on what the agent told the user."""

import re
from collections.abc import Iterator

from agentsynth.text.reports import is_acknowledgement
from agentsynth.text.values import states
from agentsynth.text.words import topics
from agentsynth.verify.evidence import Breaches, Evidence

_DENIAL = r"(?:\b(?:not|never)|n't)(?: yet| been| be)* \W?|(?:不是|没有?|未|不)"
_DOUBT = re.compile(
    r"(?:n['’]t|\bnot|\bcannot|\bunable to) (?:tell|say|know|sure|confirm|determine|find out)"
    r" (?:if|whether) (?:(?! (?:but|because|[-–]) |: )[^,;.!?—\n])*"
    r"|\b(?:(?:is|was|has|be|it's) either|might (?:be|have)|maybe|perhaps|possibly) [^,;.!?—\n]*"
    r"|(?:可能|也许|或许|要么)是[^，。；：\n]*"
    r"|(?:不确定|不清楚|不知道|无法确[定认])[^，。；\n]{0,20}是否[^，。；：\n]*",
    re.IGNORECASE,
)


def not_looked_up(seen: Evidence) -> Breaches:
    """Where nothing changes, the state cannot show that the agent looked before it answered."""
    for number, request in enumerate(seen.task.requests):
        steps = [step for step in seen.task.steps_for(number) if step.kind == "call"]
        reads = [step for step in steps if step.result]
        if not reads or any(step.changes for step in steps) or seen.task.is_interrupted(number):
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


def unsaid(seen: Evidence) -> Breaches:
    for request in range(len(seen.task.requests)):
        for group in unsaid_in(seen, request):
            yield seen.closing(request), f"never said {' or '.join(group)}"


def unsaid_in(seen: Evidence, request: int) -> Iterator[tuple[str, ...]]:
    turns = seen.span(request)
    if any(step.kind == "call" for step in seen.task.solution):
        # What is said before any result has come back is a guess.
        first_result = seen.events[0].turn + 1 if seen.events else turns.stop
        turns = range(max(turns.start, first_result), turns.stop)
    text = "\n".join(text for _, text in seen.speech(turns))
    for group in seen.task.requests[request].says:
        if not any(affirms(seen, text, value) for value in group):
            yield group


def unrelated_closings(seen: Evidence) -> Breaches:
    """With no value to state, the words after a write must at least be about the job."""
    for number, request in enumerate(seen.task.requests):
        steps = seen.task.steps_for(number)
        if request.says or not any(step.changes for step in steps):
            continue
        job = " ".join([request.text, *(f"{s.text} {s.tool} {s.arguments}" for s in steps)])
        for index, text in list(seen.speech(seen.span(number)[-1:])):
            if text and not (topics(text) & topics(job) or is_acknowledgement(text)):
                yield index, "the closing message has nothing to do with the request"


def affirms(seen: Evidence, text: str, value: str) -> bool:
    """States the value, other than to deny it ("it has not shipped") or to leave it open."""
    if any(rule.kind == "admit" for rule in seen.task.obligations):
        return seen.stated(text, value)
    text = _DOUBT.sub(" ", text)
    if re.search(_DENIAL, text, re.IGNORECASE):  # a pattern for each value is slow
        for spelling in seen.locale.spellings(value):
            text = re.sub(rf"(?i)(?:{_DENIAL}){re.escape(spelling)}(?!\d)", " ", text)
    return seen.stated(text, value)
