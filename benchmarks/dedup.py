"""What deduplication keeps of real agent runs, and how many planted copies it removes.

    pip install rensa && python benchmarks/dedup.py DATA

Every passing run is planted twice more under a new task id: as it is, and with one edit to every
message of the user and of the assistant.
"""

import argparse
import random
import re
from pathlib import Path

from gate_data import (
    TAU_BENCH,
    datasketch_keeps,
    passing_runs,
    rensa_keeps,
    samples,
    scratch_run,
    whole_text,
)

from agentsynth.gate import Gate, GateSettings
from agentsynth.records import Sample, Trajectory, digest
from agentsynth.store.gatings import drops_of

SYNONYMS = {
    "help": "assist",
    "assist": "help",
    "provide": "share",
    "reservation": "booking",
    "change": "modify",
    "need": "require",
    "details": "information",
    "would like": "want",
    "could you": "can you",
    "proceed": "continue",
    "further": "more",
    "available": "open",
}
ADDITIONS = ("Well, {}", "Alright. {}", "{} Thanks!", "{} Much appreciated.")


def reword(text: str, rng: random.Random) -> str:
    """A synonym, a typo, a few added words or other punctuation, whichever can apply."""
    edits = [rng.choice(ADDITIONS).format(text), re.sub(r"[,!.](?= |$)", "", text)]
    if usable := [word for word in SYNONYMS if f" {word} " in text]:
        word = rng.choice(usable)
        edits.append(text.replace(f" {word} ", f" {SYNONYMS[word]} ", 1))
    if long_words := list(re.finditer(r"\b[a-z]{6,}\b", text)):
        at = rng.choice(long_words).start() + 2
        edits.append(text[:at] + text[at + 1] + text[at] + text[at + 2 :])
    return rng.choice([edit for edit in edits if edit != text])


def plant(trajectory: Trajectory, kind: str) -> Trajectory:
    copy = trajectory.model_copy(deep=True)
    copy.id, copy.task = f"{kind}-{trajectory.id}", f"{kind}-{trajectory.task}"
    rng = random.Random(trajectory.id)
    for turn in copy.turns:
        if kind == "reworded" and turn.role != "tool" and turn.content:
            turn.content = reword(turn.content, rng)
    return copy


def dropped_by(trajectories: list[Trajectory], skip: list[str]) -> dict[str, str]:
    with scratch_run(trajectories) as run:
        Gate(GateSettings(skip=skip)).run(run)
        return {drop.id: drop.stage for t in trajectories for drop in drops_of(run, t.id)}


def task_calls(chosen: list[Sample]) -> set[tuple[str, str]]:
    return {
        (sample.trajectory.task, digest([call.name, call.arguments]))
        for sample in chosen
        for call in sample.target.calls
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--logs", default=TAU_BENCH, help="a file or folder inside DATA")
    arguments = parser.parse_args()

    originals = passing_runs(arguments.data / arguments.logs)
    everything = originals + [plant(t, kind) for kind in ("exact", "reworded") for t in originals]
    faulty = dropped_by(everything, ["dedup", "semantic", "balance"])
    sound = [sample for sample in samples(everything) if sample.id not in faulty]
    texts = [whole_text(sample) for sample in sound]
    keeps = {"datasketch": datasketch_keeps(texts), "rensa": rensa_keeps(texts)}
    for name, skip in ("dedup", ["semantic", "balance"]), ("dedup + semantic", ["balance"]):
        dropped = dropped_by(everything, skip)
        keeps[name] = [sample.id not in dropped for sample in sound]

    def of_kind(chosen: list[Sample], kind: str) -> list[Sample]:
        return [sample for sample in chosen if sample.id.rpartition("-")[0] == kind]

    real = of_kind(sound, "")
    print(f"{len(samples(originals))} turns; {len(real)} pass cutting and the rules")
    print("| | Real turns kept | (task, call) kept | Exact copies removed | Reworded removed |")
    for name, flags in keeps.items():
        kept = [sample for sample, keep in zip(sound, flags, strict=True) if keep]
        removed = (
            1 - len(of_kind(kept, kind)) / len(of_kind(sound, kind))
            for kind in ("exact", "reworded")
        )
        calls = f"{len(task_calls(of_kind(kept, '')))} of {len(task_calls(real))}"
        shares = " | ".join(f"{share:.1%}" for share in removed)
        print(f"| {name} | {len(of_kind(kept, ''))} | {calls} | {shares} |")


if __name__ == "__main__":
    main()
