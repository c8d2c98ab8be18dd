"""Seconds for each command, through the CLI and through Python, on a small and a large input.

    python benchmarks/commands.py HUMAN_TEXTS [--prior hf:HuggingFaceTB/SmolLM2-135M-Instruct]

HUMAN_TEXTS is the reference corpus for `audit`. With --prior, `edit` is timed too. The CLI is
timed from start to exit; Python, from call to return in a process that has done its imports.
"""

import argparse
import json
import shlex
import statistics
import tempfile
import time
from contextlib import chdir
from pathlib import Path

from timing import SCENARIOS, cost_of, serving

from agentsynth.audit import audit
from agentsynth.check import check
from agentsynth.cli.options import endpoint
from agentsynth.doctor import examine_sandboxes
from agentsynth.edit import edit
from agentsynth.export import Options, export
from agentsynth.gate import gate_logs
from agentsynth.iterate import iterate
from agentsynth.mine import mine
from agentsynth.regress import regress
from agentsynth.report import build_report
from agentsynth.scenario.starter import init
from agentsynth.simulate import replay, simulate
from agentsynth.store import Run

HERE = Path(__file__).resolve().parent
SHIPPED = HERE.parent / "scenarios"
BANK = SCENARIOS / "functions.yaml"
TRAIN = 'echo stub > "$AGENTSYNTH_NEXT_MODEL"'


def on_run(do):
    with Run.open(Path("run")) as run:
        do(run)


def steps(scenarios, tasks, url, human, prior):
    """Each command line, and the same in Python. Each reads what those before it wrote."""
    few = max(tasks // 20, 2)
    stub, hasty = (endpoint("--model", name, url) for name in ("stub", "hasty"))
    served = f"--base-url {url}"
    quoted, bank = shlex.quote(str(scenarios)), shlex.quote(str(BANK))
    yield "init project", lambda: init(Path("project"))
    yield "doctor", lambda: list(examine_sandboxes())
    yield f"check {quoted}", lambda: check(scenarios)
    yield (
        f"simulate {quoted} --tasks {tasks} --out run",
        lambda: simulate(scenarios, tasks=tasks, out="run"),
    )
    yield "gate run", lambda: gate_logs([Path("run")])
    yield "report run", lambda: on_run(build_report)
    yield "show run", lambda: on_run(lambda run: next(run.trajectories()))
    yield "replay run", lambda: replay("run")
    yield (
        "export run --format trl --out data",
        lambda: on_run(lambda run: export(run, Path("data"), Options("trl"))),
    )
    yield f"audit run --reference {shlex.quote(str(human))}", lambda: audit("run", human)
    yield (
        f"regress {quoted} --baseline base.json --update --model reference --per-mode {few}",
        lambda: regress(scenarios, "base.json", model=None, update=True, per_mode=few),
    )
    simulate(BANK, model=hasty, tasks=tasks, out="failing")
    yield (
        f"mine failing --model hasty {served} --out mined",
        lambda: mine("failing", model=hasty, out="mined"),
    )
    yield (
        f"iterate {bank} --model stub {served} --train '{TRAIN}' --rounds 1 --tasks {tasks}"
        " --rollouts 1 --out rounds",
        lambda: iterate(
            BANK, model=stub, train=TRAIN, rounds=1, tasks=tasks, rollouts=1, out="rounds"
        ),
    )
    if prior:
        texts = (f"Order {n} was sent to the wrong street, and came back." for n in range(tasks))
        Path("texts.jsonl").write_text("".join(json.dumps({"text": t}) + "\n" for t in texts))
        yield (
            f"edit texts.jsonl --model {prior} --out edited.jsonl",
            lambda: edit("texts.jsonl", model=endpoint("--model", prior, None), out="edited.jsonl"),
        )


def through_cli(line, _):
    return cost_of("-m", "agentsynth", *shlex.split(line)).seconds


def through_python(_, call):
    started = time.perf_counter()
    call()
    return time.perf_counter() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("human", type=lambda text: Path(text).resolve())
    parser.add_argument("--prior")
    parser.add_argument("--tasks", type=int, nargs=2, default=(50, 600), metavar=("SMALL", "LARGE"))
    arguments = parser.parse_args()
    rows = {}
    with serving(HERE / "episodes_stub.py") as port:
        shared = f"http://127.0.0.1:{port}", arguments.human, arguments.prior
        for scenarios, tasks in zip((SHIPPED / "shop.yaml", SHIPPED), arguments.tasks, strict=True):
            for timed in (through_cli, through_python):
                with tempfile.TemporaryDirectory() as folder, chdir(folder):
                    for line, call in steps(scenarios, tasks, *shared):
                        rows.setdefault(line.split()[0], []).append(timed(line, call))
    print("| Command | Small: CLI | Python | Large: CLI | Python |\n|---|--:|--:|--:|--:|")
    for name, seconds in rows.items():
        print(f"| `{name}` | {' | '.join(f'{each:.2f}' for each in seconds)} |")
    for line in ("--help", "simulate --help"):
        print(f"`{line}`: {statistics.median(through_cli(line, None) for _ in range(5)):.2f} s")


if __name__ == "__main__":
    main()
