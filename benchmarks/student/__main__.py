"""Does the data make a model better? Fine-tunes SmolLM2-135M on it, and plays it as the agent.

    pip install '.[hf]' trl
    python benchmarks/student WORK BFCL_FOLDER           # trains, and scores the validation set
    python benchmarks/student WORK BFCL_FOLDER --test    # then, once: writes student.json

Whatever is finished in WORK is kept, so the same command resumes.
"""

import argparse
import asyncio
import json
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import bfcl
import tables
from splits import write_scenario
from training import TEMPLATE, portion, train

from agentsynth.models import Endpoint
from agentsynth.store import Run

BASE = "HuggingFaceTB/SmolLM2-135M-Instruct"
RESULTS = Path(__file__).parents[1] / "student.json"
TASKS = {"validation": 80, "test": 400}
MINED_FROM = 240  # tasks that the half-trained model plays
FEWEST_TOKENS = 110  # in a conversation, for drawing enough of them
LONGEST_TURN = 64  # tokens
# Each arm's two halves: an export, and which portion of it.
HALVES = {
    "2": (("plain", 0), ("plain", 1)),
    "3": (("uniform", 0), ("uniform", 1)),
    "4": (("uniform", 0), ("mined", 0)),
}


def agentsynth(*arguments: object) -> None:
    subprocess.run([sys.executable, "-m", "agentsynth", *map(str, arguments)], check=True)


def endpoint(model: str | Path, temperature: float = 0, longest: int = LONGEST_TURN) -> Endpoint:
    template = str(TEMPLATE)
    return Endpoint(
        model=f"hf:{model}", chat_template=template, temperature=temperature, max_tokens=longest
    )


@dataclass
class Experiment:
    work: Path
    bfcl_folder: Path
    tokens: int  # for each arm

    def kept(self, name: str, compute: Callable[[], object]):
        path = self.work / "finished" / f"{name}.json"
        if not path.exists():
            result = json.dumps(compute())
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(result)
        return json.loads(path.read_text())

    def scenario(self, name: str) -> Path:
        folder = self.work / "scenarios" / name
        split = name if name in TASKS else "train"
        return folder if folder.exists() else write_scenario(folder, split, plain=name == "plain")

    def play(self, name: str, scenario: str, tasks: int, model: Endpoint | None) -> list[dict]:
        """Without a model, this only draws the tasks and proves their solutions."""
        folder = self.work / "runs" / name

        def outcomes() -> list[dict]:
            agent = model.model_dump_json(exclude_defaults=True) if model else "reference"
            options = "--model", agent, "--tasks", tasks, "--concurrency", 64, "--out", folder
            agentsynth("simulate", self.scenario(scenario), *options)
            with Run.open(folder) as run:
                if len(played := list(run.trajectories("passed", "failed"))) < tasks:
                    raise SystemExit(f"Some episodes of {folder} have no verdict. Run this again.")
                return [
                    {
                        "task": each.task,
                        "modes": run.task(each.task).modes,
                        "passed": each.outcome == "passed",
                    }
                    for each in played
                ]

        return self.kept(name, outcomes)

    def mine(self) -> Path:
        half, folder = self.first_half("4"), self.work / "scenarios" / "mined"
        # Sampling shows weaknesses that the likeliest answer hides.
        self.play("half-trained", "uniform", MINED_FROM, endpoint(half, temperature=1))
        variants = self.tokens // 2 // FEWEST_TOKENS // 2
        options = "--variants", variants, "--out", folder
        self.kept("mining", lambda: agentsynth("mine", self.work / "runs/half-trained", *options))
        return folder

    def export(self, name: str) -> Path:
        run, out = self.work / "runs" / name, self.work / "data" / name
        if out.exists():
            return out
        drawn = "--tasks", self.tokens // FEWEST_TOKENS, "--seed", 1
        source = (self.mine(),) if name == "mined" else (self.scenario(name), *drawn)
        held_out = [*map(self.scenario, TASKS), self.bfcl_folder / bfcl.FILE]
        agentsynth("simulate", *source, *(f"--against={each}" for each in held_out), "--out", run)
        template = "--tokenizer", BASE, "--chat-template", TEMPLATE
        agentsynth("export", run, "--format", "tokens", "--whole", *template, "--out", out)
        return out

    def trained(self, name: str, start: str | Path, half: tuple[str, int], last: bool) -> Path:
        out = self.work / "models" / name
        if not out.exists():
            rows = portion(self.export(half[0]), self.tokens // 2, half[1])
            tokens = sum(len(row["input_ids"]) for row in rows)
            print(f"Training {name} on {len(rows)} conversations, {tokens:,} tokens", flush=True)
            train(str(start), rows, out, last=last)
        return out

    def first_half(self, arm: str) -> Path:
        return self.trained(f"half-{HALVES[arm][0][0]}", BASE, HALVES[arm][0], last=False)

    def model(self, arm: str) -> str | Path:
        if arm == "1":
            return BASE
        return self.trained(f"arm-{arm}", self.first_half(arm), HALVES[arm][1], last=True)

    def score(self, split: str, arms: str) -> tables.Outcomes:
        fixed = [each["task"] for each in self.play(split, split, TASKS[split], None)]
        scores = {
            arm: self.play(f"{split}-{arm}", split, TASKS[split], endpoint(self.model(arm)))
            for arm in arms
        }
        if any([each["task"] for each in found] != fixed for found in scores.values()):
            raise SystemExit(f"The {split} tasks have changed since they were fixed.")
        return dict(sorted(scores.items()))

    def score_bfcl(self, arm: str) -> list[dict]:
        model = endpoint(self.model(arm), longest=2 * LONGEST_TURN)
        return self.kept(f"bfcl-{arm}", lambda: asyncio.run(bfcl.outcomes(model, self.bfcl_folder)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("work", type=Path)
    parser.add_argument("bfcl", type=Path, help=f"a folder with {bfcl.FILE} and possible_answer/")
    parser.add_argument("--tokens", type=int, default=400_000, help="each arm's budget")
    parser.add_argument("--test", action="store_true")
    options = parser.parse_args()
    experiment = Experiment(options.work.resolve(), options.bfcl.resolve(), options.tokens)
    if (begun := experiment.kept("tokens", lambda: options.tokens)) != options.tokens:
        raise SystemExit(f"{options.work} was begun with --tokens {begun}. Name another folder.")
    experiment.play("test", "test", TASKS["test"], None)  # fixed before any training
    print(f"\nValidation\n{tables.by_mode(experiment.score('validation', '432'))}")
    if options.test:
        scores = experiment.score("test", "1234")
        RESULTS.write_text(json.dumps(scores).replace("}, ", "},\n") + "\n")
        outside = {arm: experiment.score_bfcl(arm) for arm in scores}
        questions = [each["task"] for each in outside["1"]]
        print(f"\nTest\n{tables.by_mode(scores)}\n{tables.row('BFCL simple', outside, questions)}")


if __name__ == "__main__":
    main()
