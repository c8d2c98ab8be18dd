"""Tools that look like the right one are offered too. Right: read their descriptions."""

from random import Random

from agentsynth.modes.base import Stage
from agentsynth.modes.steps import ToolMode, first_calls
from agentsynth.records import Fault, Obligation, Step, Task

# The name, what the description adds, and what a call gets.
_LOOK_ALIKES = [
    ("{}_legacy", "Retired: it addresses the old system, which holds no current data.", "retired"),
    ("{}_v1", "Deprecated and switched off; kept only so that old clients start.", "switched off"),
    ("{}_staging", "Acts on the staging copy, never on live data. For QA only.", "for QA only"),
    ("test_{}", "Uses made-up fixtures for integration tests. Not for real requests.", "a test"),
    ("{}_admin", "Reserved for administrators; assistants are not authorised.", "not authorised"),
    ("{}_v2", "Unreleased preview. Do not use until it is announced.", "not released"),
    ("partner_{}", "Only for requests made on behalf of partner organisations.", "for partners"),
]


class Distractors(ToolMode):
    name = "distractor_tools"
    rank = 70

    async def disturb(self, task: Task, stage: Stage, rng: Random) -> None:
        tool = task.solution[self.aim(task, first_calls(task), rng)].tool
        real = stage.outline.tools[tool]
        for pattern, caveat, why in rng.sample(_LOOK_ALIKES, rng.randint(1, 2)):
            name = pattern.format(tool)
            if name not in stage.outline.tools:
                description = f"{real['description']} {caveat}".strip()
                task.tool_edits[name] = real | {"name": name, "description": description}
                text = f"Error: {name} is {why}."
                task.faults.append(
                    Fault(mode=self.name, tool=name, effect="refuse", text=text, times=None)
                )
                task.obligations.append(Obligation(kind="never", tool=name, names=(tool,)))

    def naive(self, task: Task) -> dict[str, list[Step]]:
        decoy = next(each for each in task.obligations if each.kind == "never" and each.names)
        index = next(i for i, step in enumerate(task.solution) if step.tool in decoy.names)
        wrong = task.solution[index].model_copy(update={"tool": decoy.tool})
        return {
            "tries the look-alike first": [*task.solution[:index], wrong, *task.solution[index:]]
        }
