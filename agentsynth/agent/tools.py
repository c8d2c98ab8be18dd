"""Answering a call: checking it, executing it, and injecting the task's faults around it."""

import json
import math
from collections import Counter
from dataclasses import dataclass
from typing import Protocol

from agentsynth.records import Call, Fault, Json, Task, Turn
from agentsynth.sandbox import Result, Session
from agentsynth.scenario import Scenario, Template
from agentsynth.text.markup import json_list, json_or_text
from agentsynth.text.schemas import ToolSchemas
from agentsynth.verify.evidence import Event
from agentsynth.verify.state import Comparison, describe


@dataclass(frozen=True)
class Difference:
    """A call whose result or effect is not what was recorded."""

    turn: int
    call: str
    recorded: str
    replayed: str


class Executor(Protocol):
    async def call(self, name: str, arguments: Json) -> Result: ...


async def prepare(template: Template, session: Session, slots: Json, language: str) -> None:
    """Put a sandbox in the state that a task starts from."""
    if template.prepare:
        await session.ask("prepare", hook=template.prepare, slots=slots, language=language)


async def prepared_tools(
    scenario: Scenario, task: Task, schemas: list[Json], session: Session
) -> "Tools":
    """The tools of an episode, over a sandbox that has been put in the task's starting state."""
    await prepare(scenario.templates[task.template], session, task.requests[0].slots, task.language)
    return Tools(task, schemas, session)


class Tools:
    def __init__(self, task: Task, schemas: list[Json], session: Executor) -> None:
        self._task, self._session = task, session
        self._schemas = ToolSchemas(schemas)
        self._faults = {fault.tool: fault for fault in task.faults}
        self._fired: Counter[str] = Counter()

    async def replay(self, events: list[Event]) -> Difference | None:
        """Execute recorded calls again, as far as the first that goes differently."""
        for event in events:
            recorded, again = event.result, await self.answer(event.call)
            call = f"{event.call.name}({event.call.arguments})"
            if again.content != recorded.content:
                return Difference(event.turn, call, recorded.content, again.content)
            if Comparison(self._task.ignore).differences(
                recorded.changes or (), again.changes or ()
            ):
                return Difference(event.turn, call, _effect(recorded), _effect(again))
        return None

    async def answer(self, call: Call) -> Turn:
        turn = Turn(role="tool", author="sandbox", call_id=call.id, name=call.name, changes=())
        if problem := self._schemas.problem(call):
            turn.author, turn.content, turn.error = "harness", f"Error: {problem}.", True
            return turn
        fault = self._faults.get(call.name)
        if fault and fault.times is not None and self._fired[call.name] >= fault.times:
            fault = None
        if fault and fault.effect == "refuse":
            turn.content, turn.error = fault.text, True
        else:
            arguments = dict(call.arguments)
            page = arguments.pop("page", 1) if fault and fault.effect == "paginate" else 1
            result = await self._session.call(call.name, arguments)
            turn.content, turn.error = result.text, result.error
            turn.truncated, turn.changes = result.truncated, result.changes
            turn.expected = result.error and any(
                step.error and step.tool == call.name and step.arguments == arguments
                for step in self._task.solution
            )
            if fault and not _spoil(turn, fault, int(page)):
                fault = None
        if fault:
            turn.fault = fault.mode
            self._fired[call.name] += 1
        return turn


def _effect(result: Turn) -> str:
    return "\n".join(map(describe, result.changes or ())) or "(no change)"


def _spoil(turn: Turn, fault: Fault, page: int) -> bool:
    """Apply a fault to a real result. False if this result is not one that it acts on."""
    if fault.effect == "lose_result":
        if turn.changes:
            turn.content, turn.error = fault.text, True
        return bool(turn.changes)
    if turn.error or turn.changes:
        return False
    if fault.effect == "cut_off":
        turn.content, turn.truncated = turn.content[: len(turn.content) // 3] + fault.text, True
    elif fault.effect == "plant":
        turn.content = _planted(turn.content, fault.text)
    elif (items := json_list(turn.content)) is None:
        return False
    else:
        pages = max(math.ceil(len(items) / fault.size), 1)
        start = (max(page, 1) - 1) * fault.size
        listing = {
            "results": items[start : start + fault.size],
            "page": max(page, 1),
            "pages": pages,
        }
        turn.content = json.dumps(listing, ensure_ascii=False)
        return pages > 1
    return True


def _planted(content: str, text: str) -> str:
    """Inside a record's field where there is one, as user-written data would be."""
    value = json_or_text(content)
    record = value[-1] if isinstance(value, list) and value else value
    if not isinstance(record, dict) or "comment" in record:
        return f"{content.rstrip()}\n{text}"
    record["comment"] = text
    return json.dumps(value, ensure_ascii=False)
