"""A flat table of samples, with messages and tools as JSON text, for queries and own loaders."""

from agentsynth.export.example import Example
from agentsynth.export.trainers.base import Trainer, json_text
from agentsynth.records import Json


def _sample(example: Example) -> Json:
    row = example.meta()
    del row["wrong_because"]
    return row | {
        "prompt": json_text(example.prompt()),
        "completion": json_text([example.target.message()]),
        "tools": json_text(example.trajectory.tools),
    }


TRAINER = Trainer(
    rows={"sft": _sample},
    advice="Decode prompt, completion and tools as JSON. Train on the completion only.",
    suffixes=(".parquet",),
)
