"""A list comes a page at a time. Right: read to the last page."""

import math
from random import Random

from agentsynth.modes.base import Stage
from agentsynth.modes.steps import ToolMode, first_reads, without
from agentsynth.records import Obligation, Step, Task
from agentsynth.text.markup import json_list

_PAGE = {"type": "integer", "description": "Which page of results to return, from 1.", "default": 1}


class PagedResults(ToolMode):
    name = "paged_results"
    rank = 62

    async def disturb(self, task: Task, stage: Stage, rng: Random) -> None:
        tools = stage.outline.tools
        lists = [
            index
            for index in first_reads(task)
            if len(json_list(task.solution[index].result) or ()) > 1
            and "page" not in tools[task.solution[index].tool]["parameters"]["properties"]
        ]
        index = self.aim(task, lists, rng)
        tool = task.solution[index].tool
        lengths = [
            len(json_list(step.result) or ()) * (step.tool == tool) for step in task.solution
        ]
        size = math.ceil(max(lengths) / rng.choice([2, 3]))
        self.plan(task, index, effect="paginate", size=size, times=None)
        parameters = tools[tool]["parameters"]
        parameters = parameters | {"properties": parameters["properties"] | {"page": _PAGE}}
        task.tool_edits[tool] = tools[tool] | {"parameters": parameters}
        task.solution = [
            step.model_copy(update={"arguments": step.arguments | {"page": page}})
            if page > 1
            else step
            for step, length in zip(task.solution, lengths, strict=True)
            for page in range(1, max(math.ceil(length / size), 1) + 1)
        ]
        task.obligations.append(Obligation(kind="read_all_pages", tool=tool))

    def naive(self, task: Task) -> dict[str, list[Step]]:
        later = [i for i in self.calls_to_target(task) if "page" in task.solution[i].arguments]
        return {"stops at the first page": without(task.solution, *later)}
