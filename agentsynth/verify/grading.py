"""The checks that every episode must pass."""

from agentsynth.records import Check, Json
from agentsynth.sandbox import Session
from agentsynth.verify.evidence import Evidence
from agentsynth.verify.obligations import KINDS
from agentsynth.verify.replies import not_looked_up, unrelated_closings, unsaid, unsaid_in
from agentsynth.verify.state import Comparison
from agentsynth.verify.writes import extra_writes, guessed_ids, wrong_state


def grade(seen: Evidence) -> list[Check]:
    """Obligations come first: a breach is usually the cause of whatever else is wrong."""
    found = [(rule.kind, KINDS[rule.kind](rule, seen)) for rule in seen.task.obligations]
    found += [
        ("no_guessed_id", guessed_ids(seen)),
        ("no_extra_write", extra_writes(seen)),
        ("end_state", wrong_state(seen)),
        ("looked_up", not_looked_up(seen)),
        ("says", unsaid(seen)),
        ("reports_back", unrelated_closings(seen)),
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
        return wrote and not Comparison(seen.task.ignore).differences(expected, seen.changes)
    if seen.task.requests[request].says:
        return not any(unsaid_in(seen, request))
    lasting = {fault.mode for fault in seen.task.faults if fault.times is None}
    return any(event.result.fault in lasting and event.result.error for event in seen.events)
