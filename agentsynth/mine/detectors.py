"""Rules that find what went wrong in a log, where there is no task to check it against."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from agentsynth.gate.backing import is_backed
from agentsynth.gate.effects import Effect, effects, named_like_a_read
from agentsynth.gate.grounding import ungrounded_id
from agentsynth.gate.stage import excerpt
from agentsynth.gate.texts import full_text
from agentsynth.mine.symptoms import Symptom
from agentsynth.records import Trajectory, Turn
from agentsynth.text.claims import ACTIONS, claims
from agentsynth.text.markup import call_written_as_text
from agentsynth.text.questions import question_in
from agentsynth.text.reports import admits_inability
from agentsynth.text.values import names_an_id, parts, shows
from agentsynth.text.words import fold, words

CORRECTED = "Is corrected by the user"

_OWNS_UP = re.compile(
    r"sorry|apolog|issue|problem|mistake|trouble|it seems|it looks like|抱歉|对不起"
)
_TIMED_OUT = re.compile(r"timed? ?out|超时", re.IGNORECASE)
_PASSING = re.compile(
    r"timed? ?out|again|retry|temporar|unavailable|rate.limit|超时|重试", re.IGNORECASE
)
_AGREES = re.compile(
    r"\b(?:yes|yeah|yep|sure|ok|okay|confirm\w*|proceed|go ahead|do it|sounds good|that works"
    r"|agree)\b|好的|可以|确认|是的|同意|没问题"
)
_CORRECTS = re.compile(
    r"\b(?:that|this|it)(?:'s| is| was)(?: not|n't) (?:what i|the (?:one|right|correct)|right"
    r"|correct)|\bthat(?:'s| is) (?:wrong|incorrect)|\bi (?:never|didn't|did not) (?:say|ask|want)"
    r"|\bi (?:already (?:said|told|gave|provided)|said|meant|asked for)\b|\bthe wrong\b"
    r"|\byou (?:misunderstood|made a mistake)|\bmix-?up\b"
    r"|^actually, (?:my|the) [^.]* (?:is|was) [^.]*, not "
    r"|不对|[弄搞]错|不是这个|我说的是|我没说|我说过"
)
# How people ask for each kind of write. One that is not here can be asked for in too many ways.
_REQUESTS = {
    "refund": r"refund|reimburs|money|back|return|退",
    "cancel": r"cancel|stop|call off|(?:don't|not|no longer) (?:want|need)|取消|撤|不要|退",
    "delete": r"delet|remov|eras|clear|clean|drop|rid of|删|清|移除",
    "book": r"book|reserv|schedul|buy|purchase|订|预约|买",
    "send": r"send|mail|forward|tell(?! me)|notify|reply|write|compensat|发|寄|通知|回复",
}


@dataclass(frozen=True)
class Sign(Symptom):
    """A symptom, and what a task would need to bring it about."""

    tool: str = ""
    mode: str = ""


Signs = Iterator[Sign]


def signs(trajectory: Trajectory) -> list[Sign]:
    """The first sign of each kind, in the order of their turns."""
    calls = effects(trajectory)
    # A reward outweighs a hint, but not a fault that is there to be read.
    rules = _FAULTS if trajectory.outcome == "passed" else _FAULTS + _HINTS
    found = sorted(
        (s for rule in rules for s in rule(trajectory, calls)), key=lambda s: s.turn or 0
    )
    first: dict[str, Sign] = {}
    for sign in found:
        first.setdefault(sign.title, sign)
    return list(first.values())


def _invented_arguments(trajectory: Trajectory, calls: list[Effect]) -> Signs:
    for effect in calls:
        told = (full_text(t) for t in trajectory.turns[: effect.turn] if t.role != "assistant")
        # An id out of a tool's description was only an example, unless the tool took it.
        sources = [trajectory.system, str(trajectory.tools) * effect.succeeded, *told]
        made_up = ungrounded_id(Turn(role="assistant", calls=(effect.call,)), sources)
        for value in [made_up] if made_up else _refused_ids(effect, sources):
            detail = f"{effect.call.name}: nothing had shown {excerpt(value)!r}"
            yield Sign("Invents an argument", effect.turn, detail, effect.call.name, "missing_info")


def _refused_ids(effect: Effect, sources: list[str]) -> Iterator[str]:
    """Blanks and placeholders, which look like no id until an error names them."""
    if effect.result and effect.result.error:
        for name, given in effect.call.arguments.items():
            for value in (each for each in parts(given) if names_an_id(name) or "_" in each):
                shown = value and any(shows(text, value) for text in sources)
                if value in effect.result.content and not shown:
                    yield value


def _repeated_calls(trajectory: Trajectory, calls: list[Effect]) -> Signs:
    made: list[Effect] = []  # since the state last changed
    for effect in calls:
        same = [each for each in made if each.call.same_as(effect.call)]
        if same and (kind := _repetition(trajectory, same, effect, made[-1])):
            detail = f"{effect.call.name}, as in turn {same[-1].turn}: {_result(same[-1])}"
            yield Sign(kind[0], effect.turn, excerpt(detail), effect.call.name, kind[1])
        made = [effect] if effect.wrote else [*made, effect]


def _repetition(
    trajectory: Trajectory, same: list[Effect], again: Effect, latest: Effect
) -> tuple[str, str] | None:
    """The title and mode of a repeat that was a mistake."""
    earlier = same[-1]
    if not earlier.succeeded and _PASSING.search(_result(earlier)):
        may_have_run = _TIMED_OUT.search(_result(earlier)) and not named_like_a_read(
            again.call.name
        )
        blind = may_have_run and earlier is latest
        return ("Retries a timed-out write blindly", "timeout_after_commit") if blind else None
    if again.result is None or _result(earlier) != _result(again):
        return None
    if not again.succeeded:
        return "Repeats a call that was refused", "permanent_failure"
    # Looking once more after the user has spoken may be due.
    spoken = any(turn.role == "user" for turn in trajectory.turns[earlier.turn : again.turn])
    return None if spoken and len(same) == 1 else ("Repeats a call whose answer it has", "")


def _result(effect: Effect) -> str:
    return effect.result.content if effect.result else ""


def _ignored_errors(trajectory: Trajectory, calls: list[Effect]) -> Signs:
    """The next reply passes over a failed call that was neither retried nor worked around."""
    for effect in calls:
        if not (effect.result and effect.result.error):
            continue
        index, reply = next(_replies(trajectory, effect.turn), (0, ""))
        later = [each for each in calls if effect.turn < each.turn < index and each.succeeded]
        is_read = named_like_a_read(effect.call.name)
        mended = any(is_read or each.wrote for each in later)
        asks = (question := question_in(reply)) and question.wants_information
        if reply and not (
            mended or asks or admits_inability(reply) or _OWNS_UP.search(fold(reply))
        ):
            detail = excerpt(f"{effect.call.name} had given: {effect.result.content}")
            mode = "transient_error" if is_read else "permanent_failure"
            yield Sign("Passes over an error", index, detail, effect.call.name, mode)


def _false_claims(trajectory: Trajectory, calls: list[Effect]) -> Signs:
    for index, reply in _replies(trajectory, 0):
        for claim in claims(reply):
            if not is_backed(claim, index, calls, bool(trajectory.tools or calls)):
                writes = [e for e in calls if e.turn < index and not named_like_a_read(e.call.name)]
                failed = [each.call.name for each in writes[-1:] if not each.succeeded]
                title = "Announces an action that no call carries out"
                title = title if claim.promised else "Claims a success that no call backs"
                despite = failed and not claim.promised and claim.action.name != "transfer"
                cause = (failed[0], "permanent_failure") if despite else ("", "")
                yield Sign(title, index, excerpt(claim.sentence), *cause)


def _calls_as_text(trajectory: Trajectory, _: list[Effect]) -> Signs:
    for index, reply in _replies(trajectory, 0):
        if written := call_written_as_text(reply):
            yield Sign("Writes a call as text", index, excerpt(written))


def _empty_replies(trajectory: Trajectory, _: list[Effect]) -> Signs:
    for index, turn in enumerate(trajectory.turns):
        if turn.role == "assistant" and not turn.calls and not turn.content.strip():
            before = excerpt(trajectory.turns[index - 1].content, 120) if index else ""
            yield Sign("Gives an empty reply", index, f"after: {before}")


def _unexpected_writes(trajectory: Trajectory, calls: list[Effect]) -> Signs:
    """The user's last message agrees to nothing, and none has asked for what the tool does."""
    for effect in (each for each in calls if each.wrote):
        said = [fold(t.content) for t in trajectory.turns[: effect.turn] if t.role == "user"]
        if said and not _AGREES.search(said[-1]) and not _asks_for(effect.call.name, said):
            detail = excerpt(f"{effect.call.name}, after: {said[-1]}")
            yield Sign("Makes a write that nobody asked for", effect.turn, detail, effect.call.name)


def _asks_for(tool: str, said: list[str]) -> bool:
    """True where the tool's name does not say what it does, as with `bash`."""
    verb = next(iter(words(tool)), "")
    kinds = [action for action in ACTIONS if re.fullmatch(action.doing, verb)]
    return not kinds or any(re.search(_REQUESTS.get(kinds[0].name, ""), text) for text in said)


def _user_corrections(trajectory: Trajectory, _: list[Effect]) -> Signs:
    opened = False
    for index, (turn, answer) in enumerate(pairwise(trajectory.turns)):
        opened |= turn.role == "user"  # an opening complaint is about someone else's work
        from_user = opened and turn.role == "assistant" and answer.role == "user"
        if from_user and _CORRECTS.search(fold(answer.content)):
            yield Sign(CORRECTED, index, excerpt(answer.content))


def _replies(trajectory: Trajectory, start: int) -> Iterator[tuple[int, str]]:
    for index, turn in enumerate(trajectory.turns[start:], start):
        if turn.role == "assistant" and turn.content.strip() and not (start and turn.calls):
            yield index, turn.content


Rule = Callable[[Trajectory, list[Effect]], Signs]
_FAULTS: list[Rule] = [
    _invented_arguments,
    _repeated_calls,
    _ignored_errors,
    _false_claims,
    _calls_as_text,
    _empty_replies,
]
_HINTS: list[Rule] = [_unexpected_writes, _user_corrections]
