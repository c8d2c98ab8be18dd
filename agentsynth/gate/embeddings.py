"""Unit vectors for texts. Each distinct text of a run is embedded once, ever."""

from collections.abc import Sequence

import numpy as np

from agentsynth.gate.encoders import Encoder, Vectors
from agentsynth.progress import SILENT, Progress
from agentsynth.records import digest
from agentsynth.store.model_calls import ModelCalls
from agentsynth.text.words import is_latin

PER_SAVE = 256
USE_MULTILINGUAL = "Set `embeddings: multilingual` in --config."


class Embeddings:
    def __init__(self, encoder: Encoder, cache: ModelCalls, progress: Progress = SILENT) -> None:
        self._encoder = encoder
        self._cache = cache
        self._progress = progress

    def understands(self, text: str) -> bool:
        """An English model gives nearly the same vector to any two Chinese texts."""
        return is_latin(text) or self._encoder.multilingual

    def of(self, texts: Sequence[str]) -> Vectors:
        """One row for each text. There must be at least one."""
        keys = {text: digest([self._encoder.name, text]) for text in texts}
        stored = {key: answer for key in keys.values() if (answer := self._cache.get(key))}
        missing = [text for text, key in keys.items() if key not in stored]
        for start in range(0, len(missing), PER_SAVE):
            part = missing[start : start + PER_SAVE]
            vectors = self._encoder.encode(part)
            vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-9)
            new = {
                keys[text]: vector.tobytes()
                for text, vector in zip(part, vectors.astype(np.float16), strict=True)
            }
            self._cache.save(new)
            stored |= new
            self._progress.advance(0, f"embedded {start + len(part):,} of {len(missing):,} texts")
        rows = [np.frombuffer(stored[keys[text]], dtype=np.float16) for text in texts]
        return np.array(rows, dtype=np.float32)
