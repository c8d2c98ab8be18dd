"""What a mining works with: a run, its scenarios in their sandboxes, and the output folder."""

from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from agentsynth.agent import Setup
from agentsynth.concurrency import gather, run_blocking
from agentsynth.errors import BadInput
from agentsynth.files import StrPath
from agentsynth.gate.suites import HeldOut
from agentsynth.mine.allocation import Order, describe_mix
from agentsynth.mine.folder import Folder
from agentsynth.mine.neighbours import Neighbours
from agentsynth.mine.selection import Selection
from agentsynth.mine.variants import Spawner, Splits
from agentsynth.progress import Progress
from agentsynth.records import Json, Task
from agentsynth.sandbox import choose_backend, pools_for
from agentsynth.scenario import Scenario, load_scenarios
from agentsynth.store import Run
from agentsynth.store.groups import LOGS
from agentsynth.tasks import Drawing


class Workshop:
    def __init__(
        self,
        run: Run,
        scenarios: StrPath | None,
        out: Path,
        variants: int,
        seed: int,
        sandbox: str | None,
        progress: Progress,
        setup: Setup,
    ) -> None:
        """Refuses whatever can be known to be wrong before a sandbox starts."""
        self.run, self.seed, self.progress = run, seed, progress
        self.variants, self._sandbox = variants, sandbox
        self.simulated = run.setting("scenarios") is not None
        self.setup = replace(setup, system=setup.system or run.setting("system"))
        load = partial(load_scenarios, sandbox=sandbox, progress=progress)
        if self.simulated:
            self.scenarios = self.setup.applied(_own_scenarios(run, scenarios, load))
        else:
            self.scenarios = load(scenarios) if scenarios else []
        self._folder = Folder(out, self.scenarios, sandbox)
        self.selection = Selection(run, progress)
        self.notes = _changes_since(run, self.scenarios)
        self.not_run: list[str] = []

    @asynccontextmanager
    async def sandboxes(self, *, trusted: bool) -> AsyncIterator[Neighbours]:
        trusted &= all(each.authored for each in self.scenarios)
        backend = choose_backend(self._sandbox, trusted=trusted, progress=self.progress)
        self.progress.start(f"Starting sandboxes ({backend.name})")
        async with pools_for(backend, [each.blueprint for each in self.scenarios]) as pools:
            yield Neighbours(dict(zip(self.scenarios, pools, strict=True)))

    def spawn_alone(self, orders: list[Order]) -> None:
        """Where nothing else needs sandboxes, start only those of the groups' own scenarios."""
        used = {parent.cell.scenario for lead, _ in orders for parent in lead.parents}
        self.scenarios = [each for each in self.scenarios if each in used]

        async def spawn() -> None:
            async with self.sandboxes(trusted=True) as neighbours:
                await self.spawn(neighbours, [order for order in orders if order[0].parents])

        if used:
            run_blocking(spawn())

    async def spawn(self, neighbours: Neighbours, orders: list[Order]) -> None:
        """Bring each group up to its number of variants, and write the new cases."""
        self.progress.start("Spawning variants", sum(count for _, count in orders))
        drawing = Drawing(neighbours.pools, self.seed)
        tasks = await gather(
            drawing.pinned(scenario, case)
            for scenario in self.scenarios
            for case in self._folder.cases.get(scenario, ())
        )
        exams = await gather(  # the run may not have played them all
            drawing.pinned(scenario, case)
            for scenario in self.scenarios
            for case in scenario.spec.cases
            if case.split == "held_out"
        )
        old, splits = len(tasks), self._splits(neighbours, [*tasks, *exams], orders)
        lineage: Json = {"run": self.run.folder.resolve().name}
        lineage |= {LOGS: self.selection.logs} if self.selection.logs else {}
        spawner = Spawner(neighbours, splits, lineage, self.seed, tasks)
        for lead, count in orders:
            await spawner.spawn(lead, count)
            self.progress.advance(count)
        for scenario in self.scenarios:
            self._folder.add(scenario, [t for t in tasks[old:] if t.scenario == scenario.name])
        groups = (lead.group for lead, _ in orders)
        if bare := sum(not group.held_out_cases for group in groups if group.training_cases):
            self.notes.append(f"{bare} groups hold nothing out: no unused entities could be drawn.")
        self.notes += describe_mix([task for task in tasks if task.split == "train"])
        self.notes += self._cautions([task for task in tasks[old:] if task.split == "train"])

    def _cautions(self, training: list[Task]) -> Iterator[str]:
        """Why the new training cases may not be fit to train on as they are."""
        if against := " ".join(f"--against {path}" for path in self.selection.against):
            yield f"Variants are not decontaminated. Simulate them with {against}."
        varied = {task.scenario for task in training}
        for scenario in self.scenarios:
            if scenario.name in varied and not scenario.authored:
                yield (
                    f"A model wrote the tasks of {scenario.name}, and only their own cases were"
                    " checked. Run `check` on the variants, and read them."
                )

    def _splits(self, neighbours: Neighbours, cases: list[Task], orders: list[Order]) -> Splits:
        """The run's own samples get trained on too, and what it holds out stays held out."""
        reserved = {(each.name, task) for each in self.scenarios for task in _only_held_out(each)}
        splits = Splits(HeldOut(self.selection.held_out), reserved)
        splits.entities["held_out"] |= self.selection.held_out
        for task in cases:
            splits.add(neighbours.traits(task), task.split)
        for task in filter(None, map(self.run.task, self.run.task_positions())):
            scenario = neighbours.scenarios.get(task.scenario)
            if task.split == "train" and task.family not in self.selection.held_out:
                splits.entities["train"].add(task.family)
            elif scenario and task.template in scenario.templates:
                splits.add(neighbours.traits(task), "held_out")
        for lead, _ in orders:
            splits.entities["train"] |= lead.entities
        return splits


def _only_held_out(scenario: Scenario) -> set[str]:
    cases = scenario.spec.cases
    return {case.task for case in cases} - {case.task for case in cases if case.split == "train"}


def _own_scenarios(
    run: Run, named: StrPath | None, load: Callable[..., list[Scenario]]
) -> list[Scenario]:
    source = named or run.setting("scenarios")
    if not named and not Path(source).exists():
        raise BadInput(f"The scenarios are not at {source}. Name them with --scenarios.")
    scenarios = load(source)
    used = set(run.db.execute("SELECT DISTINCT scenario, template FROM trajectories"))
    if gone := used - {(each.name, name) for each in scenarios for name in each.templates}:
        raise BadInput(
            f"{source} lacks the task {'/'.join(min(gone))}."
            " Name the run's own scenarios with --scenarios."
        )
    return [each for each in scenarios if each.name in {name for name, _ in used}]


def _changes_since(run: Run, scenarios: list[Scenario]) -> list[str]:
    then = run.setting("identity") or {}
    return [
        f"Changed since the run, so its tasks may not replay: {name}."
        for scenario in scenarios
        for source, now in scenario.fingerprint.items()
        if then.get(name := f"{source} of {scenario.name}", now) != now
    ]
