"""What the gate's benchmarks share: public runs as trajectories, and the peers' deduplication."""

import json
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from agentsynth.formats import import_logs
from agentsynth.gate.cutting import cut
from agentsynth.records import Sample, Trajectory
from agentsynth.store import Run

TAU_BENCH = "tau-bench/gpt-4o-airline.json"
PERMUTATIONS, THRESHOLD = 128, 0.8


def passing_runs(logs: Path) -> list[Trajectory]:
    with scratch_run() as run:
        import_logs(run, [logs])
        return list(run.trajectories("passed", "unverified"))


def samples(trajectories: Iterable[Trajectory]) -> list[Sample]:
    return [sample for trajectory in trajectories for sample in cut(trajectory).samples()]


@contextmanager
def scratch_run(trajectories: Iterable[Trajectory] = ()) -> Iterator[Run]:
    with tempfile.TemporaryDirectory() as folder, Run.open(Path(folder), create=True) as run:
        for position, trajectory in enumerate(trajectories):
            run.add_trajectory(position, trajectory)
        run.commit()
        yield run


def whole_text(sample: Sample) -> str:
    return "\n".join(
        message["content"] + (json.dumps(message["tool_calls"]) if "tool_calls" in message else "")
        for message in sample.trajectory.messages(sample.turn + 1)
    )


def trigrams(text: str) -> set[str]:
    return {text[start : start + 3] for start in range(len(text) - 2)}


def rensa_keeps(texts: list[str]) -> list[bool]:
    """The usual recipe: MinHash and LSH over the character 3-grams of whole samples."""
    from rensa import RMinHash, RMinHashLSH

    index = RMinHashLSH(threshold=THRESHOLD, num_perm=PERMUTATIONS, num_bands=8)
    keeps = []
    for number, text in enumerate(texts):
        minhash = RMinHash(num_perm=PERMUTATIONS, seed=1)
        minhash.update(list(trigrams(text)))
        keeps.append(not index.query(minhash))
        if keeps[-1]:
            index.insert(number, minhash)
    return keeps


def datasketch_keeps(texts: list[str]) -> list[bool]:
    from datasketch import MinHash, MinHashLSH

    index = MinHashLSH(threshold=THRESHOLD, num_perm=PERMUTATIONS)
    keeps = []
    for number, text in enumerate(texts):
        minhash = MinHash(num_perm=PERMUTATIONS)
        minhash.update_batch([trigram.encode() for trigram in trigrams(text)])
        keeps.append(not index.query(minhash))
        if keeps[-1]:
            index.insert(number, minhash)
    return keeps
