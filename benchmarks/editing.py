"""The speed of in-process editing, as a share of the bare forward pass's over the same texts.

Usage: python benchmarks/editing.py DATA. Both sides use one loaded model, and take turns.
"""

import argparse
import json
import time
from itertools import islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import torch

from agentsynth.edit import edit
from agentsynth.formats import read_rows
from agentsynth.models import Endpoint
from agentsynth.models.scoring import open_scorer


def forward(prior, batches):
    with torch.inference_mode():
        for ids in batches:
            prior.model(input_ids=ids, use_cache=False).logits[0, 0, 0].item()  # waits for a GPU


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds self-instruct/")
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--texts", type=int, default=32)
    parser.add_argument("--turns", type=int, default=3)
    parser.add_argument("--cpu-time", action="store_true", help="for a busy machine")
    given = parser.parse_args()
    clock = time.process_time if given.cpu_time else time.perf_counter
    rows = read_rows(given.data / "self-instruct/text-davinci-003_predictions.jsonl")
    texts = [row["target"] for _, row in islice(rows, given.texts)]

    with open_scorer(Endpoint(model=f"hf:{given.model}")) as scorer, TemporaryDirectory() as work:
        corpus, prior = Path(work, "corpus.jsonl"), scorer.prior
        corpus.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
        windows = [tokens.ids for tokens in prior.tokenize(texts)]
        batches = [ids for _, ids in prior.batches(windows)]
        forward(prior, batches[:1])
        bare, editing = [], []
        for _ in range(given.turns):
            start = clock()
            forward(prior, batches)
            middle = clock()
            edit(corpus, model=scorer, out=Path(work, "edited.jsonl"))
            bare.append(middle - start)
            editing.append(clock() - middle)

    tokens = sum(map(len, windows))
    print(f"{tokens:,} tokens on {prior.model.device.type}, the median of {given.turns} turns")
    print(f"Bare forward pass, already tokenized: {tokens / median(bare):,.0f} tokens/s")
    print(f"Editing, from file to gated file: {tokens / median(editing):,.0f} tokens/s")
    print(f"Ratio: {median(bare) / median(editing):.0%}")


if __name__ == "__main__":
    main()
