"""One module for each trainer. A format is a trainer's name, plus `-dpo` or `-kto`."""

from agentsynth.export.trainers import (
    atif,
    llama_factory,
    openai,
    parquet,
    swift,
    text,
    tokens,
    trl,
)
from agentsynth.export.trainers.base import Objective, Trainer

_TRAINERS = {
    "trl": trl.TRAINER,
    "openai": openai.TRAINER,
    "llama-factory": llama_factory.TRAINER,
    "ms-swift": swift.TRAINER,
    "atif": atif.TRAINER,
    "parquet": parquet.TRAINER,
    "text": text.TRAINER,
    "tokens": tokens.TRAINER,
}

FORMATS: dict[str, tuple[Trainer, Objective]] = {
    name if objective == "sft" else f"{name}-{objective}": (trainer, objective)
    for name, trainer in _TRAINERS.items()
    for objective in trainer.rows
}
