"""Made-up texts with the statistics of language: a few common words and a long tail."""

import json
from itertools import product
from random import Random

SYLLABLES = "ba de fi go hu ka le mi no pu ra se ti vo wu".split()
WORDS = {
    "en": ["".join(parts) for parts in product(SYLLABLES, repeat=3)],
    "zh": [chr(0x4E00 + number) for number in range(3000)],
}


def sentences(count, seed, language="en", vocabulary=3000):
    rng, words = Random(seed), WORDS[language][:vocabulary]
    weights = [1 / rank for rank in range(1, len(words) + 1)]
    joint = " " * (language == "en")
    return [joint.join(rng.choices(words, weights, k=rng.randint(5, 20))) for _ in range(count)]


def write(path, rows):
    lines = rows if path.suffix == ".txt" else map(json.dumps, rows)
    path.write_text("\n".join(lines) + "\n")
    return path


def chats(questions, answers):
    return [
        {"messages": [{"role": "user", "content": q}, {"role": "assistant", "content": a}]}
        for q, a in zip(questions, answers, strict=True)
    ]
