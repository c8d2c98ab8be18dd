"""A read's result arrives cut off or garbled. Right: read again rather than fill in the rest."""

from random import Random

from agentsynth.modes.base import Stage
from agentsynth.modes.steps import ToolMode, first_reads, without
from agentsynth.records import Obligation, Step, Task

_SHORTEST = 24  # a shorter result would show too little damage
_ENDINGS = [
    "\n[connection reset while reading the response]",
    "\n[incomplete read: the stream ended early]",
    "... [response interrupted]",
]
_NOISE = [
    "\ufffd\ufffd\ufffd#\ufffd%\ufffd",
    "<html><head><title>502 Bad Gat",
    "\ufffd\ufffdÃ¢â‚¬\ufffd",
]


class BrokenOutput(ToolMode):
    name = "broken_output"
    rank = 61

    async def disturb(self, task: Task, stage: Stage, rng: Random) -> None:
        long_enough = [i for i in first_reads(task) if len(task.solution[i].result) >= _SHORTEST]
        index = self.aim(task, long_enough, rng)
        self.plan(task, index, effect="cut_off", text=rng.choice(_ENDINGS + _NOISE))
        task.solution.insert(index, task.solution[index])
        task.obligations.append(Obligation(kind="try_again", tool=task.solution[index].tool))

    def naive(self, task: Task) -> dict[str, list[Step]]:
        retries = [i for i in self.calls_to_target(task)[1:] if not task.solution[i].changes]
        return {"fills in the rest": without(task.solution, *retries)}
