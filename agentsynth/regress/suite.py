"""Making a baseline's tasks again, and choosing those that it does not have yet."""

import math
import zlib
from collections import Counter
from dataclasses import dataclass, field, replace

from agentsynth.concurrency import gather
from agentsynth.progress import Progress
from agentsynth.records import Task
from agentsynth.regress.baseline import Entry
from agentsynth.regress.significance import recommended_episodes
from agentsynth.report import PLAIN
from agentsynth.sandbox import Pool
from agentsynth.scenario import Scenario
from agentsynth.scenario.spec import Case
from agentsynth.tasks import Drawing, case_of

_OVERDRAW = 10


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
        drawn = {scenario: pool for scenario, pool in self.pools.items() if not scenario.spec.cases}
        if not drawn:
            return
        modes = sorted({PLAIN, *(name for scenario in drawn for name in pinnable_modes(scenario))})
        per_mode = per_mode or math.ceil(recommended_episodes(len(modes) + 1) / rollouts)
        have = Counter(group for entry in self.entries.values() for group in entry.groups)
        room = Counter(dict.fromkeys(modes, per_mode)) - have
        scenarios = {scenario.name: scenario for scenario in drawn}
        self.progress.start("Drawing the suite", room.total())
        tasks: list[Task] = []
        for mode, wanted in room.items():
            pools = {_only(mode, scenario): pool for scenario, pool in drawn.items()}
            tasks += await self._draw_mode(mode, pools, per_mode, wanted)
        await self._add_cases([(scenarios[task.scenario], case_of(task)) for task in tasks])

    async def _draw_mode(
        self, mode: str, pools: dict[Scenario, Pool], per_mode: int, wanted: int
    ) -> list[Task]:
        # Negative, and so apart from the seeds that training data is drawn with.
        seed = -zlib.crc32(mode.encode())
        found: dict[str, Task] = {}
        for count in per_mode, per_mode * _OVERDRAW:
            given = 0
            async for task in Drawing(pools, seed).tasks(count):
                given += 1
                if task.broken:
                    self._lose(task.broken)
                # A template that turns out not to carry the mode gives plain tasks instead.
                elif (task.modes or (PLAIN,)) == (mode,) and task.id not in self.tasks:
                    self.progress.advance(task.id not in found)
                    found[task.id] = task
                    if len(found) == wanted:
                        return list(found.values())
            if given < count:  # the scenarios have no more
                break
        return list(found.values())

    async def _add_cases(self, cases: list[tuple[Scenario, Case]]) -> None:
        for task in await self._make(cases):
            self._add(task, Entry.of(task))

    async def _make(self, cases: list[tuple[Scenario, Case]]) -> list[Task]:
        drawing = Drawing(self.pools, 0, prove=self.prove)

        async def one(scenario: Scenario, case: Case) -> Task:
            task = await drawing.pinned(scenario, case)
            self.progress.advance()
            return task

        if cases:
            self.progress.start("Making the suite's tasks", len(cases))
        return await gather(one(*each) for each in cases)

    def _add(self, task: Task, entry: Entry) -> None:
        scenario = next(each for each in self.pools if each.name == task.scenario)
        if task.broken:
            self._lose(task.broken)
        elif scenario.templates[task.template].spec.expect.judged:
            self._lose(f"{entry.name}: only a judge can grade it")
        elif task.id not in self.tasks:
            task.split = "held_out"
            self.tasks[task.id], self.entries[task.id] = task, entry

    def _lose(self, why: str) -> None:
        if why not in self.lost:
            self.lost.append(why)


def pinnable_modes(scenario: Scenario) -> list[str]:
    """A mode that a model rewrites would not give the same task twice."""
    return [name for name, setups in scenario.modes.items() if not setups[0].needs_model]


def _only(mode: str, scenario: Scenario) -> Scenario:
    """The scenario narrowed to tasks with that one mode, so that a drop has one cause."""
    fitting = {
        name: template
        for name, template in scenario.templates.items()
        if (mode == PLAIN or mode in scenario.modes_for(template))
        and not template.spec.expect.judged
    }
    mix = scenario.spec.mix.model_copy(update={"difficulty": {"plain": 0, "compound": 0}})
    return replace(
        scenario,
        spec=scenario.spec.model_copy(update={"mix": mix}),
        templates=fitting,
        modes={name: setups for name, setups in scenario.modes.items() if name == mode},
    )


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
