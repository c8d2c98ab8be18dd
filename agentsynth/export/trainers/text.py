"""Text already rendered through the chat template, which no loader can reinterpret."""

from agentsynth.export.example import Example
from agentsynth.export.trainers.base import Trainer
from agentsynth.records import Json


def _sft(example: Example) -> Json:
    prompt, completion = example.rendered
    return {"prompt": prompt, "completion": completion, "meta": example.meta()}


def _dpo(example: Example) -> Json:
    prompt, chosen, rejected = example.rendered
    return {"prompt": prompt, "chosen": chosen, "rejected": rejected, "meta": example.meta()}


def _kto(example: Example) -> Json:
    return _sft(example) | {"label": example.desirable}


TRAINER = Trainer(
    rows={"sft": _sft, "dpo": _dpo, "kto": _kto},
    advice="Apply no chat template, and put no loss on the prompt.",
    suffixes=(".jsonl", ".parquet"),
    needs_template=True,
)
