"""What real log files give when imported, and whether tau-bench's published pass^k comes out.

    python benchmarks/imports.py DATA

DATA has a folder for each name in FOLDERS; docs/formats.md says where their files come from.
"""

import argparse
import json
import subprocess
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

FOLDERS = (
    "tau-bench",
    "tau2-results",
    "tau2-sft",
    "llama-factory",
    "openai-cookbook",
    "hermes-atropos",
    "atif-nvidia",
    "anthropic-pydantic-ai",
)
PUBLISHED = {"1": 0.420, "2": 0.273, "3": 0.220, "4": 0.200}  # GPT-4o on the airline domain
OUTCOMES = ("passed", "failed", "errored", "unverified")


def agentsynth(*arguments: object) -> str:
    command = [sys.executable, "-m", "agentsynth", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout


def gate(logs: Path) -> tuple[dict, Counter[str]]:
    """The report, and the reasons for which records were rejected."""
    with TemporaryDirectory() as scratch:
        run = Path(scratch) / "run"
        agentsynth("gate", logs, "--skip", "semantic", "--skip", "balance", "--out", run)
        drops = map(json.loads, (run / "rejected.jsonl").read_bytes().splitlines())
        rejected = Counter(drop["reason"] for drop in drops if drop["stage"] == "import")
        return json.loads(agentsynth("report", run, "--json")), rejected


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data

    print(f"| Logs | {' | '.join(OUTCOMES)} | turns | kept | rejected records |")
    print("|---" * (len(OUTCOMES) + 4) + "|")
    reports = {}
    for folder in FOLDERS:
        report, rejected = gate(data / folder)
        reports[folder] = report
        counts = [report["episodes"][outcome] for outcome in OUTCOMES]
        counts += report["samples"]["cut"], report["samples"]["kept"]
        reasons = ", ".join(f"{count} `{reason}`" for reason, count in rejected.most_common())
        print(f"| {folder} | {' | '.join(f'{count:,}' for count in counts)} | {reasons} |")

    measured = {k: round(reports["tau-bench"]["pass_hat_k"][k], 3) for k in PUBLISHED}
    print()
    for k, published in PUBLISHED.items():
        print(f"pass^{k}: {measured[k]:.3f} (published: {published:.3f})")
    sys.exit(measured != PUBLISHED)


if __name__ == "__main__":
    main()
