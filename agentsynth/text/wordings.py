"""Choosing among wordings, which may hold choices of their own: "[Hi|Hello][ there|]."."""

import re
from random import Random

_CHOICE = re.compile(r"\[([^\[\]]*)\]")


def choose(wordings: list[str], rng: Random) -> str:
    text, changed = rng.choice(wordings), 1
    while changed:  # from the inside out
        text, changed = _CHOICE.subn(lambda found: rng.choice(found[1].split("|")), text)
    return text
