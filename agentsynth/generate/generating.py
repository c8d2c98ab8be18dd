"""`generate`: a scenario and a model in; a scenario folder of new, checked tasks out."""

import hashlib
import tempfile
from collections.abc import Iterable
from contextlib import AsyncExitStack
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

from agentsynth.concurrency import run_blocking
from agentsynth.errors import BadInput
from agentsynth.files import StrPath
from agentsynth.generate.asking import Asker
from agentsynth.generate.bench import Bench
from agentsynth.generate.candidates import with_candidates
from agentsynth.generate.folder import Folder
from agentsynth.generate.growing import Grower
from agentsynth.generate.methods import METHODS, Material, Method
from agentsynth.generate.off_limits import OffLimits
from agentsynth.generate.results import Generation
from agentsynth.generate.runner import Runner
from agentsynth.generate.seeds import find_seeds, money_fields
from agentsynth.generate.toolkit import load_toolkit, with_stand_in
from agentsynth.generate.trial import Trial, load_staged
from agentsynth.generate.votes import Votes
from agentsynth.models import Client, Endpoint
from agentsynth.progress import SILENT, Progress
from agentsynth.records import Json
from agentsynth.sandbox import Backend, choose_backend, pools_for
from agentsynth.scenario import Scenario, load_scenarios
from agentsynth.scenario.copying import copy_scenario, refuse_inside
from agentsynth.scenario.document import suggestion

_WAVE = 32  # proposals, after which the folder is written and the accepted ones become examples


@dataclass(frozen=True)
class _Job:
    method: str
    model: Endpoint
    judge: Endpoint
    proposals: int
    repairs: int
    cases: int
    seed: int
    concurrency: int
    progress: Progress


def generate(
    scenario: StrPath,
    *,
    method: str,
    model: Endpoint,
    out: StrPath,
    judge: Endpoint | None = None,
    proposals: int = 20,
    repairs: int = 2,
    cases: int = 8,
    document: StrPath | None = None,
    messages: StrPath | None = None,
    run: StrPath | None = None,
    against: Iterable[StrPath] = (),
    seed: int = 0,
    sandbox: str | None = None,
    concurrency: int = 8,
    progress: Progress = SILENT,
) -> Generation:
    """Have `model` propose tasks, and write those that pass `check` and the votes to `out`.

    Each gets `cases` plain cases, and one for each failure mode that fits. `judge` votes, or else
    `model`. Calling it again with the same `out` asks the models only what they have not answered.
    """
    if method not in METHODS:
        raise BadInput(f"There is no method `{method}`. {suggestion(method, METHODS)}")
    if min(proposals, cases, concurrency) < 1 or repairs < 0:
        raise BadInput("proposals, cases and concurrency start at 1, and repairs at 0.")
    path = _material(method, {"document": document, "messages": messages, "run": run})
    evaluations = list(map(Path, against))
    chosen = METHODS[method](Material(path, evaluations, OffLimits(evaluations), []))
    job = _Job(
        method, model, judge or model, proposals, repairs, cases, seed, concurrency, progress
    )
    with tempfile.TemporaryDirectory(prefix="agentsynth-generate-") as scratch:
        source = _load(Path(scenario), method, Path(scratch), sandbox)
        refuse_inside(Path(out), source)
        home = Path(scratch, "staged")
        home.mkdir()
        data = chosen.equip(copy_scenario(source, home), home)
        settings = {
            "method": method,
            "model": model.sampling(),
            "seed": seed,
            "scenario": [source.name, source.fingerprint],
            chosen.reads: _fingerprint(path),
        }
        backend = choose_backend(sandbox, trusted=False, progress=progress)
        with Folder.open(Path(out), source.name, settings, evaluations) as folder:
            return run_blocking(_generate(job, chosen, source, data, home, folder, backend))


def _material(method: str, given: dict[str, StrPath | None]) -> Path | None:
    for option, path in given.items():
        if path is not None and option != METHODS[method].reads:
            owner = next(name for name, each in METHODS.items() if each.reads == option)
            raise BadInput(f"--{option} goes with --method {owner}.")
    return next((Path(path) for path in given.values() if path is not None), None)


def _fingerprint(path: Path | None) -> str:
    if not (path and path.is_file()):
        return ""
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _load(path: Path, method: str, scratch: Path, sandbox: str | None) -> Scenario:
    if not path.exists():
        raise BadInput(f"There is no scenario at {path}. Check the path.")
    if method == "scenario" and path.is_file():
        return load_toolkit(path, scratch, sandbox)
    if path.suffix.lower() == ".py":
        raise BadInput(f"{path} has no seed tasks. Draft some with --method scenario.")
    first, *others = load_scenarios(path, sandbox=sandbox)
    if others:
        raise BadInput(f"{path} holds {len(others) + 1} scenarios. Name one, such as {first.path}.")
    return load_toolkit(first.path, scratch, sandbox) if method == "scenario" else first


async def _generate(
    job: _Job,
    method: Method,
    source: Scenario,
    data: Json,
    home: Path,
    folder: Folder,
    backend: Backend,
) -> Generation:
    progress, notes, off_limits = job.progress, method.material.notes, method.material.off_limits
    # The seeds keep their own file, so that messages point at it. Only the tools may have grown.
    staged = load_staged(with_stand_in(data), home / ".staged.yaml", backend.name)
    scenario = replace(source, blueprint=staged.blueprint, schemas=staged.schemas)
    async with AsyncExitStack() as stack:
        (pool,) = await stack.enter_async_context(pools_for(backend, [scenario.blueprint]))
        progress.start("Running the seeds")
        runner = Runner(scenario, pool, money_fields(scenario))
        seeds = await find_seeds(runner, off_limits, notes)
        model = Client(job.model, progress)
        judge = model if job.judge == job.model else Client(job.judge, progress)
        requests = [wording.text for seed in seeds for wording in seed.wordings]
        bench = Bench(runner, Asker(model, folder.answers), off_limits, seeds, notes, requests)
        method.bench = bench
        await method.prepare()
        for client in dict.fromkeys([model, judge]):
            await stack.enter_async_context(client)
        votes = Votes(Asker(judge, folder.answers), scenario, seeds)
        lineage = {"method": job.method, "generator": job.model.model, "judge": job.judge.model}
        trial = Trial(data, home, pool, off_limits, job.cases, job.seed, backend.name)
        grower = Grower(method, bench, trial, votes, lineage, job.repairs, progress)
        generation = Generation(method=job.method, out=str(folder.path), notes=notes)
        free = (name for n in count(1) if (name := f"{job.method}-{n}") not in source.templates)
        progress.start("Proposing tasks", job.proposals)
        for start in range(0, job.proposals, _WAVE):
            names = dict(zip(range(start, job.proposals)[:_WAVE], free, strict=False))
            generation.outcomes += await grower.wave(names, job.concurrency)
            generation.judge_tested, generation.judge_fooled = votes.tested, votes.fooled
            folder.write(with_candidates(data, grower.accepted), home, generation)
    return generation
