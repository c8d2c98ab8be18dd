"""A prior behind vLLM's `prompt_logprobs`."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

import numpy as np

from agentsynth.concurrency import for_each, run_blocking
from agentsynth.models.client import Client
from agentsynth.models.endpoint import Endpoint
from agentsynth.models.replies import ModelRefused
from agentsynth.models.scoring.prior import Reading, Tokens
from agentsynth.progress import Progress
from agentsynth.records import Json

T = TypeVar("T")

_REQUESTS_AT_ONCE = 32
_ONLY_VLLM = "Scoring tokens needs a vLLM server, or a model named hf:ID."


class ServedPrior:
    tokens_at_once = 65536

    def __init__(self, endpoint: Endpoint, progress: Progress) -> None:
        self._endpoint, self._progress = endpoint, progress
        try:
            (limit,) = self._ask("../tokenize", [{"prompt": "a"}], lambda x: x.get("max_model_len"))
        except ModelRefused as error:
            raise ModelRefused(f"{error} {_ONLY_VLLM}") from error
        if not limit:
            raise ModelRefused(f"{endpoint.base_url} is another kind of server. {_ONLY_VLLM}")
        self.context: int = limit

    def tokenize(self, texts: list[str], special: bool = False) -> list[Tokens]:
        options = {"add_special_tokens": special, "return_token_strs": True}
        bodies = [{"prompt": text, **options} for text in texts]
        return self._ask(
            "../tokenize", bodies, lambda x: Tokens(x["tokens"], x["token_strs"] or [])
        )

    def decode(self, sequences: list[list[int]]) -> list[str]:
        bodies = [{"tokens": ids} for ids in sequences]
        return self._ask("../detokenize", bodies, lambda answer: answer["prompt"])

    def read(self, windows: list[list[int]], top_k: int, floor: float) -> list[Reading]:
        options = {"max_tokens": 1, "prompt_logprobs": top_k, "return_token_ids": True}
        bodies = [{"prompt": ids, **options} for ids in windows]
        return self._ask("completions", bodies, partial(_reading, top_k, floor))

    def _ask(self, path: str, bodies: list[Json], read: Callable[[Any], T]) -> list[T]:
        answers: dict[int, T] = {}

        async def ask_all() -> None:
            async with Client(self._endpoint, self._progress) as client:

                async def ask(number: int) -> None:
                    body = {"model": self._endpoint.model} | bodies[number]
                    answers[number] = await client.post(path, body, read)

                await for_each(range(len(bodies)), ask, _REQUESTS_AT_ONCE)

        run_blocking(ask_all())
        return [answers[number] for number in range(len(bodies))]


def _reading(top_k: int, floor: float, answer: Any) -> Reading:
    choice = answer["choices"][0]
    ids, entries = choice["prompt_token_ids"], choice["prompt_logprobs"]
    logprobs, top = np.full(len(ids), np.nan, np.float32), {}
    for position in range(1, len(ids)):
        entry = entries[position]  # the top k, and the actual token if it is not among them
        logprobs[position] = entry[str(ids[position])]["logprob"]
        if top_k and logprobs[position] >= floor:
            ranked = sorted(entry.items(), key=lambda item: item[1]["rank"])[:top_k]
            top[position] = [(int(id), each["logprob"]) for id, each in ranked]
    return Reading(logprobs, top)
