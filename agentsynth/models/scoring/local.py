"""A prior in this process."""

from collections.abc import Iterator

import numpy as np

from agentsynth.models.hf.weights import context_length, load_model, load_tokenizer, torch
from agentsynth.models.scoring.prior import Reading, Tokens

_BATCHES_SORTED_TOGETHER = 16
_MOST_PADDING = 0.1


class LocalPrior:
    def __init__(self, source: str) -> None:
        self.tokenizer, self.model = load_tokenizer(source), load_model(source)
        self.context = context_length(self.model)
        # Logits take a vocabulary of floats per token, so these two bound the memory.
        self._batch, self._rows = (1024, 32) if self.model.device.type == "cpu" else (8192, 1024)
        self.tokens_at_once = self._batch * _BATCHES_SORTED_TOGETHER

    def tokenize(self, texts: list[str], special: bool = False) -> list[Tokens]:
        encoded = self.tokenizer(texts, add_special_tokens=special, verbose=False)
        return [Tokens(each.ids, each.tokens) for each in encoded.encodings]

    def decode(self, sequences: list[list[int]]) -> list[str]:
        return list(self.tokenizer.batch_decode(sequences, clean_up_tokenization_spaces=False))

    def read(self, windows: list[list[int]], top_k: int, floor: float) -> list[Reading]:
        readings = {}
        for numbers, ids in self.batches(windows):
            with torch.inference_mode():
                logprobs, top = self._read_batch(ids, top_k, floor)
            for row, number in enumerate(numbers):
                length = len(windows[number])
                within = {
                    position: each for position, each in top[row].items() if position < length
                }
                readings[number] = Reading(logprobs[row, :length], within)
        return [readings[number] for number in range(len(windows))]

    def batches(self, windows: list[list[int]]) -> Iterator[tuple[list[int], torch.Tensor]]:
        """Windows of like length. Padding follows the text, so a causal model needs no mask."""
        waiting = sorted(range(len(windows)), key=lambda number: len(windows[number]))
        while waiting:
            numbers = [waiting.pop()]
            width = used = len(windows[numbers[0]])
            while waiting and (size := width * (len(numbers) + 1)) <= self._batch:
                used += len(windows[waiting[-1]])
                if used < size * (1 - _MOST_PADDING):
                    break
                numbers.append(waiting.pop())
            ids = np.zeros((len(numbers), width), np.int64)
            for row, number in enumerate(numbers):
                ids[row, : len(windows[number])] = windows[number]
            yield numbers, torch.from_numpy(ids).to(self.model.device)

    def _read_batch(
        self, ids: torch.Tensor, top_k: int, floor: float
    ) -> tuple[np.ndarray, list[dict[int, list[tuple[int, float]]]]]:
        logits = self.model(input_ids=ids, use_cache=False).logits.flatten(0, 1)
        following = ids.roll(-1, 1).reshape(-1, 1)
        totals = torch.cat([rows.float().logsumexp(1) for rows in logits.split(self._rows)])
        predicted = (logits.gather(1, following)[:, 0].float() - totals).view_as(ids)
        predicted[:, -1] = torch.nan  # rolls round to the first token
        top: list[dict[int, list[tuple[int, float]]]] = [{} for _ in ids]
        if top_k:
            for chosen in (predicted.flatten() >= floor).nonzero()[:, 0].split(self._rows):
                values, best = logits[chosen].topk(top_k)
                values = values.float() - totals[chosen, None]
                for at, *pairs in zip(chosen.tolist(), best.tolist(), values.tolist(), strict=True):
                    row, position = divmod(at, ids.shape[1])
                    top[row][position + 1] = list(zip(*pairs, strict=True))
        return predicted.roll(1, 1).cpu().numpy(), top
