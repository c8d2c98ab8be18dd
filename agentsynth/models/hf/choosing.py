"""Sampling the next token, by the request fields that vLLM knows."""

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
    top_k: int = 0
    min_p: float = Field(0, ge=0, le=1)
    repetition_penalty: PositiveFloat = 1
    seed: int | None = None
    stop: str | list[str] = []
    tool_choice: Any = None  # only "none" has an effect
    chat_template_kwargs: Json = {}


class Chooser:
    def __init__(self, settings: Settings, device: torch.device) -> None:
        self._greedy = settings.temperature == 0
        self._random = torch.Generator(device)
        if settings.seed is None:
            self._random.seed()
        else:
            self._random.manual_seed(settings.seed % 2**63)
        steps: list[tuple[Any, float, bool]] = [
            (
                transformers.RepetitionPenaltyLogitsProcessor,
                x := settings.repetition_penalty,
                x != 1,
            ),
            (transformers.TemperatureLogitsWarper, x := settings.temperature, x not in (0, 1)),
            (transformers.MinPLogitsWarper, x := settings.min_p, x > 0),
            (transformers.TopKLogitsWarper, x := settings.top_k, x > 0),
            (transformers.TopPLogitsWarper, x := settings.top_p, x < 1),
        ]
        self._steps = [kind(value) for kind, value, applies in steps if applies]

    def __call__(self, tokens: list[int], logits: torch.Tensor) -> int:
        if self._steps:
            ids, logits = torch.tensor([tokens], device=logits.device), logits[None]
            for step in self._steps:
                logits = step(ids, logits)
        if self._greedy:
            return int(logits.argmax())
        return int(torch.multinomial(logits.softmax(-1), 1, generator=self._random))
