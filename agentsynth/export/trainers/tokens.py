"""Token ids with their labels, so that any trainer can learn a whole conversation under a mask."""

from agentsynth.export.example import Example
from agentsynth.export.trainers.base import Trainer
from agentsynth.records import Json


def _sft(example: Example) -> Json:
    input_ids, labels = example.tokenized
    return {"input_ids": input_ids, "labels": labels, "meta": example.meta()}


TRAINER = Trainer(
    rows={"sft": _sft},
    advice="Train a model with that very tokenizer, and set max_length to fit the longest row.",
    suffixes=(".parquet", ".jsonl"),
    layout="turn_or_whole",
    needs_template=True,
    needs_tokens=True,
)
