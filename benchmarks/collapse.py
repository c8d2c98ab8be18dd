"""Three generations of edited and of generated text: tokens selected, and the perplexity tail.

Usage: python benchmarks/collapse.py DATA WORK. A run that is stopped resumes from WORK.

In each generation a line's model is fine-tuned for one epoch on the line's latest text, and then
makes the next text: by editing the latest, or by writing on from each text's first words.
A last line is edited much harder, three times, by the untuned model.
"""

import argparse
import json
from functools import partial
from pathlib import Path

import numpy as np
import torch

from agentsynth.edit import Sampling, edit
from agentsynth.files import write_whole
from agentsynth.formats import read_rows
from agentsynth.models import Endpoint
from agentsynth.models.hf.weights import load_model, load_tokenizer
from agentsynth.models.scoring import open_scorer

GENERATIONS = 3
FEWEST_WORDS, MOST_WORDS, OPENING_TOKENS = 20, 48, 4
BATCH, LEARNING_RATE, TOP_P = 8, 5e-5, 0.9
HARD = {"p": 0.9, "temperature": 3}


def human_texts(data, count):
    rows = read_rows(data / "self-instruct/text-davinci-003_predictions.jsonl")
    answers = (row["target"].split() for _, row in rows)
    return [" ".join(words[:MOST_WORDS]) for words in answers if len(words) >= FEWEST_WORDS][:count]


def load(path):
    return [row["text"] for _, row in read_rows(path)]


def save(path, texts):
    write_whole(path, "".join(json.dumps({"text": text}) + "\n" for text in texts))


def once(path, work):
    if not path.exists():
        write_whole(path, json.dumps(work()))
    return json.loads(path.read_text())


def train(source, corpus, folder):
    tokenizer, model, texts = load_tokenizer(source), load_model(source).train(), load(corpus)
    optimizer = torch.optim.AdamW(model.parameters(), LEARNING_RATE, fused=True)
    for start in range(0, len(texts), BATCH):
        batch = tokenizer(texts[start : start + BATCH], padding=True, return_tensors="pt")
        batch = batch.to(model.device)
        labels = batch.input_ids.masked_fill(batch.attention_mask == 0, -100)
        model(**batch, labels=labels).loss.backward()
        optimizer.step()
        optimizer.zero_grad()
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


def generate(source, human, out, seed):
    """Each text keeps the first tokens and the length of the human one."""
    tokenizer, model = load_tokenizer(source), load_model(source)
    originals = tokenizer(load(human)).input_ids
    openings = torch.tensor([ids[:OPENING_TOKENS] for ids in originals], device=model.device)
    written = {}
    torch.manual_seed(seed)
    by_length = sorted(range(len(originals)), key=lambda number: len(originals[number]))
    for start in range(0, len(by_length), 4 * BATCH):
        numbers = by_length[start : start + 4 * BATCH]
        length = len(originals[numbers[-1]])
        rows = model.generate(
            openings[numbers],
            attention_mask=torch.ones_like(openings[numbers]),
            do_sample=True,
            temperature=1.0,
            top_p=TOP_P,
            top_k=0,
            max_length=length,
            suppress_tokens=tokenizer.all_special_ids,
        )
        written |= {n: row[: len(originals[n])] for n, row in zip(numbers, rows, strict=True)}
    save(out, [tokenizer.decode(written[number]) for number in range(len(originals))])


def edited(source, corpus, out, seed, **sampling):
    model = Endpoint(model=f"hf:{source}")
    tokens = edit(corpus, model=model, out=out, sampling=Sampling(seed=seed, **sampling)).tokens
    return {"scored": tokens.scored, "selected": tokens.selected, "changed": tokens.changed}


def measure(prior, corpus):
    with open_scorer(Endpoint(model=f"hf:{prior}")) as scorer:
        logprobs = [scores.logprobs[1:] for scores in scorer.score(load(corpus))]
    return {
        "perplexities": [float(np.exp(-each.mean())) for each in logprobs],
        "easy": float((np.concatenate(logprobs) >= np.log(Sampling().p)).mean()),
    }


def lines(prior, human, work):
    """(line, generation, corpus, counts of the edit that made it)."""
    yield "human", 0, human, None
    first = once(work / "model-1.json", lambda: train(prior, human, work / "model-1"))
    for line in ("edited", "generated"):
        model, corpus = first, human
        for number in range(1, GENERATIONS + 1):
            model, corpus, counts = step(line, number, model, corpus, human, work)
            yield line, number, corpus, counts
    # The defaults change so little that they could hardly lose a tail.
    corpus = human
    for number in range(1, GENERATIONS + 1):
        out = work / f"hard-{number}.jsonl"
        make = partial(edited, prior, corpus, out, number, **HARD)
        corpus, counts = out, once(out.with_suffix(".json"), make)
        yield "edited hard", number, corpus, counts


def step(line, number, model, corpus, human, work):
    name = f"{line}-{number}"
    out, folder = work / f"{name}.jsonl", work / f"model-{name}"
    if number > 1:
        model = once(folder.with_suffix(".json"), lambda: train(model, corpus, folder))
    make, source = (edited, corpus) if line == "edited" else (generate, human)
    return model, out, once(work / f"{name}.json", lambda: make(model, source, out, number))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds self-instruct/")
    parser.add_argument("work", type=Path, help="for the texts, and five copies of the model")
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--texts", type=int, default=64)
    given = parser.parse_args()
    asked = [given.model, given.texts]
    if once(given.work / "settings.json", lambda: asked) != asked:
        parser.error(f"{given.work} was begun with another --model or --texts")
    human = given.work / "human.jsonl"
    save(human, human_texts(given.data, given.texts))

    print(
        "| Text | Generation | Selected | Changed | Easy for the prior | Median perplexity"
        " | 90th percentile | In the human tail |\n" + "|---" * 8 + "|"
    )
    tail = None
    for line, number, corpus, counts in lines(given.model, human, given.work):
        found = once(
            corpus.with_suffix(".prior.json"), lambda corpus=corpus: measure(given.model, corpus)
        )
        median, top = np.percentile(found["perplexities"], [50, 90])
        tail = tail or top
        beyond = sum(each > tail for each in found["perplexities"])
        edits = " | "
        if counts:
            edits = f"{counts['selected'] / counts['scored']:.2%} | {counts['changed']}"
        print(
            f"| {line} | {number} | {edits} | {found['easy']:.2%} | {median:.1f} | {top:.1f}"
            f" | {beyond} of {len(found['perplexities'])} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
