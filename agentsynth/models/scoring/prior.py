"""What a scorer needs from a model, wherever that runs."""

from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray


class Tokens(NamedTuple):
    ids: list[int]
    pieces: list[str]  # as the vocabulary spells them, such as "Ġthe" or "<0xE4>"


class Reading(NamedTuple):
    """Of one window of ids. Nothing predicts the first, whose log-probability is NaN."""

    logprobs: NDArray[np.float32]
    top: dict[int, list[tuple[int, float]]]  # position: (id, log-probability), likeliest first


class Prior(Protocol):
    context: int
    tokens_at_once: int  # enough to keep it busy

    def tokenize(self, texts: list[str], special: bool = False) -> list[Tokens]: ...

    def decode(self, sequences: list[list[int]]) -> list[str]: ...

    def read(self, windows: list[list[int]], top_k: int, floor: float) -> list[Reading]:
        """`top` covers the positions whose own log-probability is at least `floor`."""
