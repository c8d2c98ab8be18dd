"""Does `audit` find a model's text, and how often does it flag two halves of human text?

    python benchmarks/audit.py DATA [--splits 200] [--model hf:ID]

DATA holds the folder self-instruct (Wang et al.).
Each text is read by the models once, and each split is then compared as `audit` compares it.
"""

import argparse
from collections import Counter
from pathlib import Path
from random import Random

from agentsynth.audit.auditing import Readings, compare, read_by_models
from agentsynth.audit.results import Source
from agentsynth.audit.splits import Pool
from agentsynth.formats.corpus import read_corpus
from agentsynth.models import Endpoint
from agentsynth.progress import SILENT
from agentsynth.text.phrases import LONGEST_TEXT, Text

NO_SOURCE = Source(path="", field="", read=0, words=0, left_out={})


def texts(path, field=None):
    found = (text for row in read_corpus(path, field) for text in row.texts.values())
    return [text for each in found if (text := Text(each.strip()[:LONGEST_TEXT])).tokens]


class Trials:
    def __init__(self, everything, model, embeddings):
        self.rows = {text.text: row for row, text in enumerate(everything)}
        self.read = read_by_models([text.text for text in everything], model, embeddings, SILENT)

    def audit(self, data, reference, seed, models):
        pool = Pool.of([(data, reference)], seed)
        rows = [self.rows[text.text] for text in pool.texts]
        known = (self.read.perplexities, self.read.vectors)
        readings = Readings(
            *(each[rows] if models and each is not None else None for each in known)
        )
        return compare(pool, readings, NO_SOURCE, NO_SOURCE)

    def tell(self, name, data, reference, size, count, models):
        draws = ((Random(seed).sample, seed) for seed in range(count))
        audits = [self.audit(d(data, size), d(reference, size), n, models) for d, n in draws]
        report(f"{name}, {size} texts", audits, models)
        return audits

    def halve(self, name, human, count, models):
        half, audits = len(human) // 2, []
        for seed in range(count):
            mixed = Random(seed).sample(human, 2 * half)
            audits.append(self.audit(mixed[:half], mixed[half:], seed, models))
        report(f"{name}, halves of {half}", audits, models)


def report(name, audits, models):
    verdicts = dict(Counter(each.verdict for each in audits))
    under = {level: sum(each.p <= level for each in audits) for level in (0.01, 0.05, 0.2)}
    print(
        f"{name}, {'all measures' if models else 'lexical'}: {verdicts}; p under {under}",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--splits", type=int, default=200)
    parser.add_argument("--model", default="hf:HuggingFaceTB/SmolLM2-135M-Instruct")
    options = parser.parse_args()
    answers = options.data / "self-instruct/text-davinci-003_predictions.jsonl"
    model, human = texts(answers, "response"), texts(answers, "target")
    trials = Trials(model + human, Endpoint(model=options.model), "english")
    seeds = max(options.splits // 10, 1)
    for models in (False, True):
        for size in (100, min(len(model), len(human))):
            audits = trials.tell("Model and human answers", model, human, size, seeds, models)
    for each in audits[0].measures.values():
        print(f"  {each.title}: {each.shown(each.data)}, {each.shown(each.reference)}, p {each.p}")
    trials.halve("Human answers", human, options.splits, models=True)


if __name__ == "__main__":
    main()
