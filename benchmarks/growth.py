"""Whether memory grows with a run's episodes, and the store faster than with their turns.

python benchmarks/growth.py memory    # about 15 minutes
python benchmarks/growth.py store
"""

import argparse
import json
import tempfile
from pathlib import Path

import yaml
from timing import SCENARIOS, simulation

TASKS_OF_EACH_LENGTH = 100


def memory(folder, sizes):
    """One process draws, plays, gates and reports, so its peak covers them all."""
    print("| Episodes | Peak MB | Times the first | CPU ms each | run.db, bytes each | Samples |")
    print("|--:|--:|--:|--:|--:|--:|")
    peaks = []
    for count in sizes or (10_000, 100_000):
        run = folder / f"episodes-{count}"
        cost = simulation(SCENARIOS / "functions.yaml", count, run)
        peaks.append(cost.peak_mb)
        stored, written = ((run / name).stat().st_size for name in ("run.db", "samples.jsonl"))
        print(
            f"| {count:,} | {cost.peak_mb:.0f} | {cost.peak_mb / peaks[0]:.2f} |"
            f" {1000 * cost.cpu_seconds / count:.1f} | {stored // count:,} | {written // count:,} |"
        )


def store(folder, sizes):
    print("| Calls | Turns | run.db, bytes a turn | samples.jsonl, bytes a turn |")
    print("|--:|--:|--:|--:|")
    for calls in sizes or (10, 40, 160):
        spec = yaml.safe_load((SCENARIOS / "functions.yaml").read_text())
        spec |= {"tools": str(SCENARIOS / "bank.py"), "limits": {"turns": calls + 1}}
        solution = spec["tasks"]["transfer"]["solution"]
        solution[3:4] *= calls - 4  # the deposit
        scenario, run = folder / f"calls-{calls}.yaml", folder / f"calls-{calls}"
        scenario.write_text(json.dumps(spec))
        simulation(scenario, TASKS_OF_EACH_LENGTH, run, turns=calls + 1)
        turns = 2 * calls + 2
        stored, written = (
            (run / name).stat().st_size // (turns * TASKS_OF_EACH_LENGTH)
            for name in ("run.db", "samples.jsonl")
        )
        print(f"| {calls} | {turns} | {stored:,} | {written:,} |")


def main():
    measures = {"memory": memory, "store": store}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("sizes", type=int, nargs="*", help="of episodes, or of calls in each")
    parser.add_argument("--keep", type=Path, help="a new folder to leave the runs in")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = arguments.keep or Path(temporary)
        folder.mkdir(exist_ok=not arguments.keep)
        measures[arguments.measure](folder, arguments.sizes)


if __name__ == "__main__":
    main()
