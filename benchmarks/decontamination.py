"""How many leaked GSM8K questions decontamination finds, beside 13-grams and cosine alone.

    python benchmarks/decontamination.py DATA [--embeddings multilingual] [--out RUN]

The gate runs with its default thresholds. The cosine peer gets the best threshold there is for
this very data: the one that flags 1% of GSM8K train. `--out` keeps the embeddings for next time.
"""

import argparse
import json
import tempfile
from pathlib import Path

import numpy as np

from agentsynth.gate import Gate, GateSettings
from agentsynth.gate.embeddings import Embeddings
from agentsynth.gate.encoders import encoder_for
from agentsynth.records import Trajectory, Turn
from agentsynth.store import Run
from agentsynth.store.gatings import drops_of
from agentsynth.store.model_calls import ModelCalls

CLEAN = "GSM8K train (false alarms)"
WRAPPER = "I have been stuck on my homework since lunch. {} Explain it simply."


def column(file: Path, name: str) -> list[str]:
    with file.open(encoding="utf-8") as lines:
        return [json.loads(line)[name] for line in lines]


def thirteen_grams(text: str) -> set[tuple[str, ...]]:
    words = text.lower().split()
    return {tuple(words[start : start + 13]) for start in range(len(words) - 12)}


def flagged(run: Run, sets: dict[str, list[str]], settings: GateSettings) -> dict[str, float]:
    """Gate each text as a conversation of its own, and give the share of each set that goes."""
    if not run.trajectory(f"{next(iter(sets))}/0"):
        conversations = ((f"{n}/{i}", text) for n in sets for i, text in enumerate(sets[n]))
        for position, (name, text) in enumerate(conversations):
            turns = [Turn(role="user", content=text), Turn(role="assistant", content="Let me see.")]
            trajectory = Trajectory(id=name, task=name, family=name, outcome="passed", turns=turns)
            run.add_trajectory(position, trajectory)
    settings.skip = ["rules", "dedup", "semantic", "balance"]
    Gate(settings).run(run)
    return {
        name: np.mean([bool(drops_of(run, f"{name}/{i}")) for i in range(len(texts))])
        for name, texts in sets.items()
    }


def verbatim(sets: dict[str, list[str]], folder: Path) -> None:
    """Items planted inside a longer message, found by n-grams alone."""
    for name, items in sets.items():
        file = folder / f"{name}.jsonl"
        file.write_text("".join(json.dumps({"question": item}) + "\n" for item in items))
        planted = [WRAPPER.format(item) for item in items]
        with Run.open(folder / name, create=True) as run:
            settings = GateSettings(against=[file], decontaminate={"embeddings": False})
            ours = flagged(run, {name: planted}, settings)[name]
        known = set().union(*map(thirteen_grams, items))
        theirs = np.mean([not known.isdisjoint(thirteen_grams(text)) for text in planted])
        print(f"| {name}, verbatim | {len(items)} | {ours:.1%} | {theirs:.1%} | |")


def reworded(sets: dict[str, list[str]], test: Path, model: str, folder: Path) -> None:
    items = column(test, "question")
    with Run.open(folder, create=True) as run:
        ours = flagged(run, sets, GateSettings(against=[test], embeddings=model))
        embeddings = Embeddings(encoder_for(model), ModelCalls(run))
        vectors = embeddings.of(items)
        cosines = {name: (embeddings.of(sets[name]) @ vectors.T).max(axis=1) for name in sets}
    threshold = np.quantile(cosines[CLEAN], 0.99)
    known = set().union(*map(thirteen_grams, items))
    for name, texts in sets.items():
        grams = np.mean([not known.isdisjoint(thirteen_grams(text)) for text in texts])
        cosine = np.mean(cosines[name] > threshold)
        print(f"| {name} | {len(texts)} | {ours[name]:.2%} | {grams:.2%} | {cosine:.2%} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--embeddings", default="english")
    parser.add_argument("--out", type=Path)
    arguments = parser.parse_args()
    data = arguments.data

    test = data / "gsm8k/test.jsonl"
    chinese = (data / "mgsm/mgsm_zh.tsv").read_text("utf-8").splitlines()
    chinese = [line.partition("\t")[0] for line in chinese]
    requests = json.loads((data / "clinc150/data_small.json").read_bytes())["test"]
    rephrased = column(data / "llm-decontaminator/rephrase_gsm8k.jsonl", "text")
    rephrased = [text.removeprefix("Question: ").partition("\nAnswer:")[0] for text in rephrased]
    sets = {"Rephrased": rephrased, CLEAN: column(data / "gsm8k/train.jsonl", "question")}
    if arguments.embeddings != "english":
        sets["Translated into Chinese"] = chinese

    print("| Planted | Texts | agentsynth | 13-grams | Cosine alone |")
    with tempfile.TemporaryDirectory() as scratch:
        short = [text for text, _ in requests if len(text.split()) == 8]
        planted = {"GSM8K test": column(test, "question"), "8 words": short, "Chinese": chinese}
        verbatim(planted, Path(scratch))
        reworded(sets, test, arguments.embeddings, arguments.out or Path(scratch, "run"))


if __name__ == "__main__":
    main()
