"""ATIF, one trajectory to a line. Steps that are not targets are marked as copied context."""

from agentsynth.export.example import Example
from agentsynth.export.trainers.base import Trainer
from agentsynth.records import Json, Turn


def _trajectory(example: Example) -> Json:
    trajectory = example.trajectory
    steps: list[Json] = []
    if trajectory.system:
        steps.append({"source": "system", "message": trajectory.system})
    for index, turn in enumerate(example.turns):
        if turn.role == "tool":
            result = {"source_call_id": turn.call_id, "content": turn.content}
            steps[-1].setdefault("observation", {"results": []})["results"].append(result)
        elif turn.role == "assistant":
            steps.append(_agent_step(turn, is_target=index in example.targets))
        else:
            steps.append({"source": turn.role, "message": turn.content})
    agent = {"name": "agentsynth", "version": "1", "tool_definitions": trajectory.tools}
    return {
        "schema_version": "ATIF-v1.8",
        "session_id": trajectory.id,
        "agent": agent | {"model_name": trajectory.model} if trajectory.model else agent,
        "steps": [{"step_id": number} | step for number, step in enumerate(steps, 1)],
        "extra": example.meta(),
    }


def _agent_step(turn: Turn, *, is_target: bool) -> Json:
    step: Json = {"source": "agent", "message": turn.content}
    if turn.reasoning:
        step["reasoning_content"] = turn.reasoning
    if turn.calls:
        step["tool_calls"] = [
            {"tool_call_id": call.id, "function_name": call.name, "arguments": call.arguments}
            for call in turn.calls
        ]
    return step if is_target else step | {"is_copied_context": True}


TRAINER = Trainer(
    rows={"sft": _trajectory},
    masking_advice="ATIF has no loss mask. Do not train on steps marked `is_copied_context`.",
    layout="whole",
)
