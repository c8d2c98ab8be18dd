"""Making a baseline's tasks again, and choosing those that it does not have yet."""

from collections import Counter
from dataclasses import dataclass, field

from agentsynth.concurrency import gather
from agentsynth.progress import Progress
from agentsynth.records import Task
from agentsynth.regress.baseline import Entry
from agentsynth.regress.significance import recommended_episodes
from agentsynth.report import PLAIN
from agentsynth.sandbox import Pool
from agentsynth.scenario import Scenario
from agentsynth.scenario.spec import Case
from agentsynth.tasks import Drawing

_SEED = -1  # apart from the seeds that training data is drawn with
_PATIENCE = 400  # tasks in a row that no mode had room for, after which drawing stops
_NO_LIMIT = 10**9


@dataclass
class Suite:
    pools: dict[Scenario, Pool]
    prove: bool  # play each solution first, so that a model is never blamed for a broken task
    progress: Progress
    tasks: dict[str, Task] = field(default_factory=dict)  # by id, as are the entries
    entries: dict[str, Entry] = field(default_factory=dict)
    changed: list[str] = field(default_factory=list)  # cases that now give another task
    lost: list[str] = field(default_factory=list)  # cases that give none

    async def rebuild(self, entries: list[Entry]) -> None:
        """An entry keeps its outcomes only if its case still gives the same task."""
        scenarios = {scenario.name: scenario for scenario in self.pools}
        offered = []
        for entry in entries:
            if lacking := _lacking(scenarios.get(entry.scenario), entry):
                self.lost.append(f"{entry.name}: the scenarios no longer have {lacking}")
            else:
                offered.append(entry)
        tasks = await self._make([(scenarios[entry.scenario], entry) for entry in offered])
        for entry, task in zip(offered, tasks, strict=True):
            now = Entry.of(task, pinned=entry.pinned)
            if now.fingerprint == entry.fingerprint:
                now.passed, now.graded = entry.passed, entry.graded
            elif not task.broken:
                self.changed.append(f"{entry.name}: {_difference(entry, now)}")
            self._add(task, now)

    async def add_listed_cases(self) -> None:
        """The scenarios' held-out cases, or all their cases if none is held out."""
        listed = [(scenario, case) for scenario in self.pools for case in scenario.spec.cases]
        listed = [each for each in listed if each[1].split == "held_out"] or listed
        known = {_key(entry.scenario, entry) for entry in self.entries.values()}
        await self._add_cases([each for each in listed if _key(each[0].name, each[1]) not in known])

    async def draw(self, per_mode: int | None, rollouts: int) -> None:
        """Add tasks until each mode has `per_mode`, by default as many as the test needs."""
        pools = {scenario: pool for scenario, pool in self.pools.items() if not scenario.spec.cases}
        if not pools:
            return
        modes = {PLAIN, *(name for scenario in pools for name in pinnable_modes(scenario))}
        per_mode = per_mode or -(-recommended_episodes(len(modes) + 1) // rollouts)
        room = Counter(dict.fromkeys(modes, per_mode))
        room -= Counter(group for entry in self.entries.values() for group in entry.groups)
        scenarios = {scenario.name: scenario for scenario in pools}
        chosen: list[tuple[Scenario, Case]] = []
        passed_over = 0
        self.progress.start("Drawing the suite", room.total())
        async for task in Drawing(pools, _SEED).tasks(_NO_LIMIT if room else 0):
            filled = room & Counter(task.modes or [PLAIN])
            passed_over += 1
            if filled and task.id not in self.tasks and not task.broken:
                chosen.append((scenarios[task.scenario], Entry.of(task)))
                room, passed_over = room - filled, 0
                self.progress.advance(filled.total())
            elif task.broken and task.broken not in self.lost:
                self.lost.append(task.broken)
            if not room or passed_over == _PATIENCE:
                break
        await self._add_cases(chosen)

    async def _add_cases(self, cases: list[tuple[Scenario, Case]]) -> None:
        for task in await self._make(cases):
            self._add(task, Entry.of(task))

    async def _make(self, cases: list[tuple[Scenario, Case]]) -> list[Task]:
        drawing = Drawing(self.pools, _SEED, prove=self.prove)

        async def one(scenario: Scenario, case: Case) -> Task:
            task = await drawing.pinned(scenario, case)
            self.progress.advance()
            return task

        if cases:
            self.progress.start("Making the suite's tasks", len(cases))
        return await gather(one(*each) for each in cases)

    def _add(self, task: Task, entry: Entry) -> None:
        if task.broken:
            self.lost.append(task.broken)
        elif task.id not in self.tasks:
            task.split = "held_out"
            self.tasks[task.id], self.entries[task.id] = task, entry


def pinnable_modes(scenario: Scenario) -> list[str]:
    """A mode that a model rewrites would not give the same task twice."""
    return [name for name, setups in scenario.modes.items() if not setups[0].needs_model]


def _key(scenario: str, case: Case) -> str:
    parts = scenario, case.task, case.seed, case.language, case.persona, sorted(case.modes)
    return repr((*parts, case.slots))


def _lacking(scenario: Scenario | None, entry: Entry) -> str:
    if scenario is None:
        return f"the scenario {entry.scenario}"
    template = scenario.templates.get(entry.task)
    if template is None:
        return f"the task {entry.task}"
    if entry.language not in template.spec.say:
        return f"its wording in {entry.language}"
    return ", ".join(mode for mode in entry.modes if mode not in scenario.modes_for(template))


def _difference(before: Entry, now: Entry) -> str:
    if before.request != now.request:
        return f'the user said "{before.request}", and now says "{now.request}"'
    return "its solution, rules, faults or later requests have changed"
