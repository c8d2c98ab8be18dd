"""What an episode costs the process that writes the run, alone and as a Ray cluster's driver.

    python benchmarks/scale.py [--ray ADDRESS] [--tasks N]

Figures are CPU time and bytes, so they hold on a busy machine. Sandboxes and nodes are not counted.
"""

import argparse
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from agentsynth.progress import Progress
from agentsynth.simulate import simulate

SHOP = Path(__file__).parents[1] / "scenarios/shop.yaml"
PHASES = ("Playing tasks", "Gating", "Writing samples")


class Clock(Progress):
    def __init__(self) -> None:
        self.began: dict[str, float] = {}

    def start(self, label: str, total: int | None = None) -> None:
        self.began[label] = time.process_time()

    def seconds(self) -> list[float]:
        marks = [*(self.began[phase] for phase in PHASES), time.process_time()]
        return [marks[n + 1] - marks[n] for n in range(len(PHASES))]


def measure(out: Path, tasks: int, ray: str | None) -> None:
    clock = Clock()
    report = simulate(SHOP, tasks=tasks, sandbox="docker", ray=ray, out=out, progress=clock)
    episodes = report.episodes.total
    times = (f"{1000 * each / episodes:.2f} ms" for each in clock.seconds())
    sizes = (
        f"{(out / n).stat().st_size / episodes / 1000:.1f} kB" for n in ("run.db", "samples.jsonl")
    )
    row = ["Ray" if ray else "One machine", f"{episodes:,}", *times, *sizes]
    print(f"| {' | '.join(row)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ray")
    parser.add_argument("--tasks", type=int, default=2000)
    arguments = parser.parse_args()
    print(f"| Where | Episodes | {' | '.join(PHASES)} | run.db | samples.jsonl |")
    with TemporaryDirectory() as scratch:
        here, there = Path(scratch, "here"), Path(scratch, "there")
        measure(here, arguments.tasks, None)
        if arguments.ray:
            measure(there, arguments.tasks, arguments.ray)
            for name in ("samples.jsonl", "rejected.jsonl"):
                assert (here / name).read_bytes() == (there / name).read_bytes(), name


if __name__ == "__main__":
    main()
