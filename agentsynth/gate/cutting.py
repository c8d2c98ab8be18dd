"""Which turns of a good trajectory are mistakes: they stay as context and are never targets."""

import re
from collections.abc import Container, Iterator

from agentsynth.gate.backing import is_backed
from agentsynth.gate.effects import Effect, effects, named_like_a_read
from agentsynth.gate.stage import Candidates, Defect, Stage, Verdict, excerpt
from agentsynth.records import UNPARSED, Trajectory, Turn
from agentsynth.text.claims import claims

_ASKS_AGAIN = re.compile(r"\b(?:again|re-?check|double.check|refresh|yet|still)\b|再|重新", re.I)


class Cutting(Stage):
    name = "cutting"

    def __init__(self, held_out_families: Container[str] = ()) -> None:
        self._held_out = held_out_families

    def check(self, batch: list[Candidates]) -> Iterator[Verdict]:
        for candidates in batch:
            trajectory = candidates.trajectory
            if trajectory.split == "held_out" or trajectory.family in self._held_out:
                held_out = Defect("held_out", f"family {trajectory.family} is kept for evaluation")
                yield from ((sample.id, held_out) for sample in candidates.samples())
            else:
                for turn, defect in mistakes(trajectory).items():
                    yield f"{trajectory.id}:{turn}", defect


def cut(trajectory: Trajectory) -> Candidates:
    turns = [index for index, turn in enumerate(trajectory.turns) if turn.role == "assistant"]
    return Candidates(trajectory, turns)


def mistakes(trajectory: Trajectory) -> dict[int, Defect]:
    """The assistant turns that must not be targets, each with the first reason found."""
    calls = effects(trajectory)
    found: dict[int, Defect] = {}
    for check in (_flawed_turns, _failed_calls, _repeated_reads, unbacked_claims):
        for turn, defect in check(trajectory, calls):
            found.setdefault(turn, defect)
    return found


Mistakes = Iterator[tuple[int, Defect]]


def _flawed_turns(trajectory: Trajectory, _: list[Effect]) -> Mistakes:
    turns = trajectory.turns
    for index, turn in enumerate(turns):
        if turn.role != "assistant":
            continue
        answer = turns[index + 1] if index + 1 < len(turns) else None
        if flaw := turn.unfaithful or turn.flaw:
            yield index, Defect(flaw, excerpt(turn.content or _calls(turn)))
        elif answer and answer.role == "user" and answer.author == "harness":
            yield index, Defect("malformed_call", excerpt(turn.content))
        elif not turn.calls and not turn.content.strip():
            yield index, Defect("empty", "the turn has neither text nor a call")


def _failed_calls(_: Trajectory, calls: list[Effect]) -> Mistakes:
    for effect in calls:
        call, result = effect.call, effect.result
        if call.malformed:
            evidence = f"{call.name}: {call.arguments[UNPARSED]}"
            yield effect.turn, Defect("malformed_call", excerpt(evidence))
        elif result and result.author == "harness":
            yield effect.turn, Defect("malformed_call", excerpt(f"{call.name}: {result.content}"))
        elif result and result.error and not result.fault and not result.expected:
            yield effect.turn, Defect("failed_call", excerpt(f"{call.name}: {result.content}"))


def _repeated_reads(trajectory: Trajectory, calls: list[Effect]) -> Mistakes:
    known: list[Effect] = []  # reads since the state last changed, or may have
    for effect in calls:
        result = effect.result
        if result is None:
            continue
        is_read = named_like_a_read(effect.call.name)
        if effect.wrote or (not is_read and (result.fault or result.changes is None)):
            known.clear()
        elif not result.fault:
            for earlier in reversed(known):
                if earlier.call.same_as(effect.call):
                    between = trajectory.turns[earlier.turn : effect.turn]
                    if _same_result(earlier, result) and not any(map(_invites_a_read, between)):
                        evidence = f"{effect.call.name} gave the same result in turn {earlier.turn}"
                        yield effect.turn, Defect("repeated_read", evidence)
                    break
            known.append(effect)


def _same_result(earlier: Effect, result: Turn) -> bool:
    return earlier.result is not None and earlier.result.content == result.content


def _invites_a_read(turn: Turn) -> bool:
    return turn.role == "user" and (turn.act == "request" or bool(_ASKS_AGAIN.search(turn.content)))


def unbacked_claims(trajectory: Trajectory, calls: list[Effect]) -> Mistakes:
    has_tools = bool(trajectory.tools or calls or trajectory.outcome == "passed")
    for index, turn in enumerate(trajectory.turns):
        if turn.role == "assistant" and turn.content:
            by_author = turn.author == "reference"  # who knows what their tools do, by any name
            for claim in claims(turn.content):
                if not is_backed(claim, index, calls, has_tools, any_write=by_author):
                    reason = "unkept_promise" if claim.promised else "unbacked_claim"
                    yield index, Defect(reason, f"no call did this: {excerpt(claim.sentence)}")


def _calls(turn: Turn) -> str:
    return ", ".join(f"{call.name}({call.arguments})" for call in turn.calls)
