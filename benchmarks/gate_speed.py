"""The speed of the gate's cheap stages beside the usual near-dedup, and how they scale.

    pip install rensa && python benchmarks/gate_speed.py DATA
    python benchmarks/gate_speed.py DATA --samples 1000000

The stages are cutting, rules, n-gram decontamination against GSM8K test, and dedup. Every system
starts from conversations in memory, with its libraries imported.
"""

import argparse
import re
import resource
import statistics
import time
from collections.abc import Callable, Iterator
from itertools import count, islice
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

from agentsynth.gate import Gate, GateSettings, Stage, dedup
from agentsynth.gate.cutting import Cutting, cut
from agentsynth.gate.decontaminate import Decontaminate, EvaluationSets
from agentsynth.gate.embeddings import Embeddings
from agentsynth.gate.encoders import encoder_for
from agentsynth.gate.pipeline import BATCH
from agentsynth.gate.rules import Rules
from agentsynth.gate.semantic import Semantic
from agentsynth.gate.stage import apply
from agentsynth.records import Trajectory
from agentsynth.store import Run
from agentsynth.store.model_calls import ModelCalls

REPEATS = 5
ENCODER = encoder_for("english")


def cheap_stages(against: EvaluationSets, run: Run) -> list[Stage]:
    dedup._shingles.cache_clear()  # or a repeat would profit from the one before
    settings = GateSettings()
    decontaminate = Decontaminate(against, run, Embeddings(ENCODER, ModelCalls(run)))
    return [Cutting(), Rules(settings.rules), decontaminate, dedup.Dedup(settings.dedup)]


def keep(stages: list[Stage], trajectories: list[Trajectory]) -> int:
    batch = [cut(trajectory) for trajectory in trajectories]
    for stage in stages:
        apply(stage, batch)
    return sum(len(candidates.turns) for candidates in batch)


def race(trajectories: list[Trajectory], against: EvaluationSets, settings: GateSettings) -> None:
    turns = samples(trajectories)
    texts = [whole_text(sample) for sample in turns]
    gate = Gate(settings)
    with scratch_run(trajectories) as run:
        systems: dict[str, Callable[[], object]] = {
            "agentsynth": lambda: keep(cheap_stages(against, run), trajectories),
            "agentsynth, from the store to the files": lambda: gate.run(run),
            "rensa": lambda: sum(rensa_keeps(texts)),
            "datasketch": lambda: sum(datasketch_keeps(texts)),
        }
        kept = {name: system() for name, system in systems.items()}
        times = [
            {name: seconds(system) for name, system in systems.items()} for _ in range(REPEATS)
        ]
        for name in systems:
            rate = len(turns) / statistics.median(repeat[name] for repeat in times)
            print(
                f"{name}: {rate:,.0f} samples/s" + (f", keeps {kept[name]}" if kept[name] else "")
            )

        ENCODER.prepare()
        embeddings = Embeddings(ENCODER, ModelCalls(run))
        against = EvaluationSets(settings.against, GateSettings().decontaminate, ENCODER)
        indexing = seconds(lambda: embeddings.of(list(against.questions)))
        print(f"embedding {len(against.questions):,} evaluation items, once: {indexing:.1f} s")
        for stage in (
            Semantic(settings.semantic, embeddings),
            Decontaminate(against, run, embeddings),
        ):
            rate = len(turns) / seconds(lambda stage=stage: keep([stage], trajectories))
            print(f"{stage.name} with embeddings: {rate:,.0f} samples/s")


def variants(trajectories: list[Trajectory]) -> Iterator[Trajectory]:
    """The runs again and again, each time for another customer, so that little is a duplicate."""
    stored = [t.model_dump_json(exclude={"system", "tools"}) for t in trajectories]
    for number in count():
        for original, data in zip(trajectories, stored, strict=True):
            variant = Trajectory.model_validate_json(
                re.sub(r"(?<=[a-z]_)\d{4}\b", rf"\g<0>{number}", data)
            )
            variant.id, variant.system = f"{original.id}-{number}", original.system
            variant.tools = original.tools
            yield variant


def scale(trajectories: list[Trajectory], against: EvaluationSets, total: int) -> None:
    """CPU time in the stages at a tenth of the way and at the end, and the process's peak."""
    stream = variants(trajectories)
    seen = kept = 0
    spent = 0.0
    with scratch_run() as run:
        stages = cheap_stages(against, run)
        for mark in total // 10, total:
            while seen < mark:
                batch = list(islice(stream, BATCH))
                start = time.process_time()
                kept += keep(stages, batch)
                spent += time.process_time() - start
                seen += len(samples(batch))
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
            print(
                f"{seen:,} samples, {kept:,} kept: {spent / seen * 1e6:.0f} µs each, {peak:.0f} MiB"
            )


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--samples", type=int, help="measure scaling up to this many instead")
    arguments = parser.parse_args()

    trajectories = passing_runs(arguments.data / TAU_BENCH)
    settings = GateSettings(
        against=[arguments.data / "gsm8k/test.jsonl"],
        skip=["semantic", "balance"],
        decontaminate={"embeddings": False},
    )
    against = EvaluationSets(settings.against, settings.decontaminate, ENCODER)
    if arguments.samples:
        scale(trajectories, against, arguments.samples)
    else:
        race(trajectories, against, settings)


if __name__ == "__main__":
    main()
