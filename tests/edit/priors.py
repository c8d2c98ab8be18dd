"""A prior whose opinions a test can choose, behind the real scorer."""

import math
import re

import numpy as np

from agentsynth.models.scoring import Scorer
from agentsynth.models.scoring.prior import Reading, Tokens

_PIECE = re.compile(r" ?[A-Za-z]{1,7}|.", re.DOTALL)


class Sure:
    """Gives `probability` to the `easy` tokens (all by default), and the rest to the rivals."""

    context, tokens_at_once = 64, 100

    def __init__(self, rivals, easy=None, probability=0.995, hard=0.25):
        self.rivals, self.easy, self.probability = rivals, easy, probability
        self.hard = math.log(hard)
        self.ids = {}

    def id(self, piece):
        return self.ids.setdefault(piece, len(self.ids))

    def tokenize(self, texts, special=False):
        split = map(_PIECE.findall, texts)
        return [Tokens([self.id(piece) for piece in pieces], pieces) for pieces in split]

    def decode(self, sequences):
        pieces = list(self.ids)
        return ["".join(pieces[id] for id in ids) for ids in sequences]

    def read(self, windows, top_k, floor):
        own, rival = math.log(self.probability), (1 - self.probability) / len(self.rivals)
        rivals = [(self.id(piece), math.log(rival)) for piece in self.rivals]
        easy = self.easy and set(map(self.id, self.easy))
        readings = []
        for ids in windows:
            known = [own if not easy or id in easy else self.hard for id in ids[1:]]
            top = {
                position: [(ids[position], logprob), *rivals][:top_k]
                for position, logprob in enumerate(known, 1)
                if logprob >= floor
            }
            readings.append(Reading(np.array([math.nan, *known], np.float32), top))
        return readings


def sure(*rivals, **opinions):
    return Scorer(Sure(rivals, **opinions))


def eager(*rivals, **opinions):
    """With `ALWAYS`, it changes every token that it may."""
    return sure(*rivals, probability=1e-9, hard=1e-20, **opinions)


ALWAYS = {"p": 1e-10, "temperature": 1}
