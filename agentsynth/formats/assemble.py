"""Making a trajectory of a log."""

import hashlib
from dataclasses import dataclass

from pydantic_core import to_json

from agentsynth.errors import BadInput
from agentsynth.formats.log import (
    EDITED,
    NOT_A_TARGET,
    ORDINARY_ENDINGS,
    ORIGINS,
    SYNTHETIC,
    BadRecord,
    Log,
    is_held_out,
)
from agentsynth.formats.openings import opening
from agentsynth.formats.pairing import pair_results
from agentsynth.formats.tools import read_tools
from agentsynth.records import Check, Json, Outcome, Trajectory, Turn

_TOLERANCE = 1e-6


@dataclass(frozen=True, slots=True)
class Origin:
    file: str  # its name, made unique within the run
    place: str
    format: str
    rollout: int  # among the record's own conversations


@dataclass(frozen=True, slots=True)
class Supplied:
    """What the user gives for logs that lack it."""

    system: str
    tools: list[Json]


def assemble(log: Log, origin: Origin, supplied: Supplied) -> Trajectory:
    turns, facts = pair_results(log.turns), log.facts
    leading = next((i for i, turn in enumerate(turns) if turn.role != "system"), len(turns))
    system = "\n\n".join(turn.content for turn in turns[:leading]) or supplied.system
    turns = turns[leading:]
    if all(turn.role != "assistant" for turn in turns) and not log.error and log.reward is None:
        raise BadRecord("no_assistant_turn", "the conversation has no assistant message")
    if _answers_nothing(turns, system) and not log.error:
        raise BadRecord("no_prompt", "the assistant's reply follows no request that could be read")
    _attribute(turns, facts.get("model", ""))
    tools = read_tools(log.tools) or supplied.tools
    outcome = _outcome(log, origin)

    task = [origin.file, facts.get("model"), facts.get("domain"), facts.get("task", origin.place)]
    trial = facts.get("trial", "")
    source = {"file": origin.file, "position": origin.place, "format": origin.format}
    source |= {key: facts[key] for key in ("conversation", "user", "time") if key in facts}
    source |= _provenance(facts)
    return Trajectory(
        id=_hash([origin.file, origin.place, origin.rollout, outcome, system, tools, _said(turns)]),
        task="/".join(filter(None, task)),
        family=_family(facts, system, turns),
        outcome=outcome,
        stop_reason=log.stop_reason,
        error=log.error,
        system=system,
        tools=tools,
        turns=turns,
        model=facts.get("model", ""),
        scenario=facts.get("domain", ""),
        split="held_out" if is_held_out(facts) else "train",
        rollout=int(trial) if trial.isdecimal() and len(trial) < 10 else origin.rollout,
        checks=_blame(turns, log) if outcome == "failed" else (),
        source=source if log.reward is None else source | {"reward": log.reward},
    )


def _answers_nothing(turns: list[Turn], system: str) -> bool:
    """An agent may act on its system text alone, but then no empty request stands in between."""
    asked = [turn.content.strip() for turn in turns if turn.role == "user"]
    replies = any(turn.role == "assistant" for turn in turns)
    return replies and not (any(asked) if asked else system)


def _provenance(facts: Json) -> Json:
    """What a record admits of its making, under names that can be read back from `meta`."""
    known: Json = {}
    if facts.get("origin") in ORIGINS:  # it may as well be an airport
        known["origin"] = facts["origin"]
    if facts.get("executed") in ("True", "executed"):
        known["origin"] = SYNTHETIC
    if (edited := facts.get("edited", "")).isdecimal() and edited != "0":
        known[EDITED] = edited
    return known


def _attribute(turns: list[Turn], model: str) -> None:
    for turn in turns:
        turn.author = turn.author or (model if turn.role == "assistant" else "") or "imported"
    # An assistant that speaks before the user does is reading out a greeting.
    if [turn.role for turn in turns[:2]] == ["assistant", "user"] and not turns[0].calls:
        turns[0].flaw = NOT_A_TARGET


def _outcome(log: Log, origin: Origin) -> Outcome:
    if log.error or log.facts.get("outcome") == "errored":
        return "errored"
    if log.reward is None:
        return "unverified"
    if log.reward > 1 + _TOLERANCE:
        # The whole file is refused: on a scale of 1 to 5, its worst records would be the passes.
        raise BadInput(
            f"{origin.file}{origin.place} has a reward of {log.reward:g}, so it is unclear which"
            " records passed. Rescale the rewards so that 1 is a pass and anything less is not."
        )
    return "passed" if log.reward >= 1 - _TOLERANCE else "failed"


def _blame(turns: list[Turn], log: Log) -> tuple[Check, ...]:
    """An outright failure can be laid at one turn if the model wrote no other."""
    if (log.reward or 0) > 0 or log.stop_reason not in ORDINARY_ENDINGS:
        return ()
    own = [
        index
        for index, turn in enumerate(turns)
        if turn.role == "assistant" and turn.flaw != NOT_A_TARGET
    ]
    return (Check(name="reward", passed=False, turn=own[0]),) if len(own) == 1 else ()


def _family(facts: Json, system: str, turns: list[Turn]) -> str:
    """Wider than the task: two models' runs of one task belong on one side of a split."""
    if "family" in facts:
        return str(facts["family"])
    if "task" in facts:
        return f"{facts.get('domain', 'task')}/{facts['task']}"
    if "conversation" in facts:
        return f"conversation/{facts['conversation']}"
    # A log of requests repeats a conversation's opening in each of them.
    return f"opening/{_hash(opening(system, turns))}"


def _said(turns: list[Turn]) -> list[object]:
    return [(turn.role, turn.content, turn.reasoning, turn.calls, turn.flaw) for turn in turns]


def _hash(value: object) -> str:
    return hashlib.blake2b(to_json(value), digest_size=8).hexdigest()
