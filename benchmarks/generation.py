"""The yield of each method of `generate` with a real model, on a small scenario.

python benchmarks/generation.py --model NAME --base-url URL --messages CLINC150/data_small.json

The models' answers are kept under --out, so a second run costs no tokens.
"""

import argparse
from pathlib import Path

from agentsynth.cli.options import endpoint
from agentsynth.generate import generate

DESK = Path(__file__).with_name("generation_desk")
COLUMNS = ("passed_check_without_repair", "passed_check", "accepted_without_repair", "accepted")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", required=True)
    parser.add_argument("--judge")
    parser.add_argument("--base-url")
    parser.add_argument("--messages", type=Path, help="real users' messages, for one more row")
    parser.add_argument("--proposals", type=int, default=4)
    parser.add_argument("--repairs", type=int, default=2)
    parser.add_argument("--concurrency", type=int, default=4)
    parser.add_argument("--only", nargs="*", help="rows to run")
    parser.add_argument("--out", type=Path, default=Path("runs/generation"))
    given = parser.parse_args()
    limits = {"max_tokens": 200, "timeout": 3600}
    model = endpoint("--model", given.model, given.base_url, temperature=0.7, **limits)
    judge = endpoint("--judge", given.judge or given.model, given.base_url, temperature=0, **limits)
    rows = {
        "self-instruct": ("self-instruct", "desk.yaml", {}),
        "evol": ("evol", "desk.yaml", {}),
        "walk": ("backtranslate", "desk.yaml", {}),
        "document": ("backtranslate", "desk.yaml", {"document": DESK / "handbook.md"}),
        "personas": ("paraphrase", "desk.yaml", {}),
        "messages": ("paraphrase", "desk.yaml", {"messages": given.messages}),
        "scenario": ("scenario", "desk.py", {}),
    }
    print("row", "proposed", *COLUMNS, "judge_fooled", "dropped", sep=" | ")
    for row, (method, scenario, material) in rows.items():
        if None in material.values() or row not in (given.only or rows):
            continue
        made = generate(
            DESK / scenario,
            method=method,
            model=model,
            judge=judge,
            proposals=given.proposals,
            concurrency=given.concurrency,
            repairs=given.repairs,
            cases=4,
            out=given.out / row,
            **material,
        )
        counts = [made.counts[column] for column in ("proposed", *COLUMNS)]
        fooled = f"{made.judge_fooled} of {made.judge_tested}"
        print(row, *counts, fooled, made.dropped, sep=" | ", flush=True)


if __name__ == "__main__":
    main()
