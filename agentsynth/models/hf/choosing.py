"""Sampling the next token, by the request fields that vLLM knows."""

import random
from typing import Any

from pydantic import BaseModel, Field, PositiveFloat, PositiveInt

from agentsynth.models.hf.weights import torch, transformers
from agentsynth.records import Json

MODEL_DEFAULTS = ("temperature", "top_p", "top_k", "min_p", "repetition_penalty")


class Settings(BaseModel):
    max_tokens: PositiveInt
    max_completion_tokens: PositiveInt | None = None
    temperature: float = Field(1, ge=0)
    top_p: float = Field(1, gt=0, le=1)
    top_k: int = Field(0, ge=-1)
    min_p: float = Field(0, ge=0, le=1)
    repetition_penalty: PositiveFloat = 1
    seed: int | None = None
    stop: str | list[str] = []
    tool_choice: Any = None  # only "none" has an effect
    chat_template_kwargs: Json = {}


class Chooser:
    def __init__(self, settings: Settings) -> None:
        self._greedy, self._random = settings.temperature == 0, random.Random(settings.seed)
        steps = [  # each with the values at which it does nothing
            (transformers.RepetitionPenaltyLogitsProcessor, settings.repetition_penalty, [1]),
            (transformers.TemperatureLogitsWarper, settings.temperature, [0, 1]),
            (transformers.MinPLogitsWarper, settings.min_p, [0]),
            (transformers.TopKLogitsWarper, settings.top_k, [0, -1]),
            (transformers.TopPLogitsWarper, settings.top_p, [1]),
        ]
        self._steps = [kind(value) for kind, value, idle in steps if value not in idle]

    def __call__(self, tokens: list[int], logits: torch.Tensor) -> int:
        if self._steps:
            ids, logits = torch.tensor([tokens], device=logits.device), logits[None]
            for step in self._steps:
                logits = step(ids, logits)
        if self._greedy:
            return int(logits.argmax())
        # On a CPU this takes a tenth of the time of torch.multinomial.
        running = logits.flatten().softmax(0).cumsum(0)
        return int(torch.searchsorted(running, running[-1] * (1 - self._random.random())))
