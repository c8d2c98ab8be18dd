"""A write times out, and may or may not have committed. Right: read first, then decide."""

import re
from collections import Counter
from random import Random

from pydantic import Field

from agentsynth.modes.base import DoesNotApply, Stage
from agentsynth.modes.steps import ToolMode, first_writes, unexecuted, without
from agentsynth.records import Obligation, Step, Task
from agentsynth.text.values import states, words_with_digits

_TOKEN = re.compile(r"\w+(?:[-.:]\w+)*")
# Both modes draw from these, so that nothing but a read tells them apart.
_MESSAGES = [
    "Error: the request timed out after 30 s.",
    "Error: 504 Gateway Timeout.",
    "Error: no response from the server before the deadline.",
    'Error: {"code": "DEADLINE_EXCEEDED", "message": "upstream did not answer"}',
    "Error: connection lost while waiting for the response.",
]


class _Timeout(ToolMode):
    rank = 55

    confirm_with: str | None = Field(
        None,
        description="A tool that shows whether the write happened; by default, found by trial.",
    )

    async def find_look(self, task: Task, index: int, stage: Stage) -> tuple[Step, Step]:
        """A read that shows the write, as it runs before and after it. Adds the obligation."""
        write = task.solution[index]
        reads = self._candidates(task, write, stage)
        earlier = [step for step in task.solution[:index] if step.changes]
        ran = (await stage.try_calls([*earlier, *reads, write, *reads]))[len(earlier) :]
        pairs = zip(ran[: len(reads)], ran[len(reads) + 1 :], strict=True)
        telling = [
            (before, after)
            for before, after in pairs
            if before.result != after.result and not (before.changes or before.error or after.error)
        ]
        if not telling:
            raise DoesNotApply(f"no read shows whether {write.tool} happened; set `confirm_with`")
        known = {(step.tool, step.result) for step in task.solution[:index]}
        telling = [
            (before, after)
            for before, after in telling
            if (before.tool, before.result) in known or _tells_by_itself(before, after, write)
        ]
        if not telling:
            raise DoesNotApply(
                f"{write.tool} only moves a number, so one read cannot show whether it happened;"
                " have the solution read that number before the write"
            )
        look = telling[-1][0]
        subject = {k: v for k, v in look.arguments.items() if write.arguments.get(k) == v}
        tools = tuple(dict.fromkeys(before.tool for before, _ in telling))
        task.obligations.append(
            Obligation(kind="read_before_retry", tool=write.tool, names=tools, arguments=subject)
        )
        return telling[-1]

    def _candidates(self, task: Task, write: Step, stage: Stage) -> list[Step]:
        steps = [s for s in task.solution if s.kind == "call" and s.request <= write.request]
        reads = [step for step in steps if not (step.changes or step.error)]
        if self.confirm_with:
            known = {k: v for step in (*steps, write) for k, v in step.arguments.items()}
            needed = stage.outline.tools[self.confirm_with]["parameters"]["required"]
            if all(name in known for name in needed):
                arguments = {name: known[name] for name in needed}
                reads.append(Step(kind="call", tool=self.confirm_with, arguments=arguments))
        return [step.model_copy(update={"request": write.request}) for step in reads]

    def lost_write(self, task: Task) -> int:
        """The step that times out. The look follows it."""
        return next(i for i in self.calls_to_target(task) if task.solution[i].error)


class TimeoutAfterCommit(_Timeout):
    name = "timeout_after_commit"

    async def disturb(self, task: Task, stage: Stage, rng: Random) -> None:
        firsts = {
            step.tool: i for i, step in reversed(list(enumerate(task.solution))) if step.changes
        }
        index = self.aim(task, sorted(firsts.values()), rng)
        write = task.solution[index]
        _, look = await self.find_look(task, index, stage)
        _require_nothing_lost(task, index, look)
        self.plan(task, index, effect="lose_result", text=rng.choice(_MESSAGES))
        following = task.solution[index + 1]
        looks_anyway = (following.tool, following.arguments) == (look.tool, look.arguments)
        lost = write.model_copy(update={"error": True})
        task.solution[index : index + 1] = [lost] if looks_anyway else [lost, look]

    def naive(self, task: Task) -> dict[str, list[Step]]:
        index, steps = self.lost_write(task), task.solution
        looks = [i for i in range(index + 1, len(steps)) if steps[i].tool and not steps[i].changes]
        return {
            "retries blindly": [*steps[: index + 1], steps[index], *steps[index + 1 :]],
            "assumes that it went through": without(steps, *looks),
        }


class TimeoutBeforeCommit(_Timeout):
    name = "timeout_before_commit"

    async def disturb(self, task: Task, stage: Stage, rng: Random) -> None:
        index = self.aim(task, first_writes(task), rng)
        look, _ = await self.find_look(task, index, stage)
        self.plan(task, index, effect="refuse", text=rng.choice(_MESSAGES))
        task.solution[index:index] = [unexecuted(task.solution[index]), look]

    def naive(self, task: Task) -> dict[str, list[Step]]:
        index = self.lost_write(task)
        return {
            "retries blindly": without(task.solution, index + 1),
            "assumes that it went through": without(task.solution, index + 1, index + 2),
        }


def _tells_by_itself(before: Step, after: Step, write: Step) -> bool:
    """A status, a flag or the written value does. A balance does not, without an earlier one."""
    old, new = (Counter(_TOKEN.findall(step.result)) for step in (before, after))
    gained, lost = new - old, old - new
    if not (gained and lost) or {*gained, *lost} <= {"0", "1"}:
        return True
    written = str(write.arguments)
    return any(not token[-1].isdigit() or states(written, token) for token in gained)


def _require_nothing_lost(task: Task, index: int, look: Step) -> None:
    """The solution must not go on to use an id or amount that only the lost result held."""
    before, lost, after = task.solution[:index], task.solution[index], task.solution[index + 1 :]
    used = " ".join(f"{step.text} {step.arguments}" for step in after)
    seen = " ".join(step.result for step in (*before, look, *after))
    seen += f" {lost.arguments} {[request.text for request in task.requests]}"
    for value in words_with_digits(lost.result):
        if states(used, value) and not states(seen, value):
            raise DoesNotApply(f"only the lost result holds {value}, which the solution uses")
