"""Playing each task's solution and its mutants against the real user, sandbox and verifier."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from agentsynth.agent import Cast, ScriptedPolicy, play, solution_problem
from agentsynth.check.mutants import Mutant, mutants
from agentsynth.concurrency import for_each, run_blocking
from agentsynth.errors import InfrastructureError
from agentsynth.files import StrPath
from agentsynth.gate.cutting import mistakes
from agentsynth.progress import SILENT, Progress
from agentsynth.records import Step, Task, Trajectory
from agentsynth.sandbox import Backend, Pool, choose_backend, pools_for
from agentsynth.sandbox.unseen import CALLS
from agentsynth.scenario import Scenario, load_scenarios
from agentsynth.tasks import Cell, Drafter, Drawing
from agentsynth.tasks.rehearsal import BrokenSolution
from agentsynth.verify.state import net_changes

_AT_ONCE = 32
_ATTEMPTS = 12  # draws before a mode is taken not to apply to a task
_OTHER_TASKS = 3  # draws before a template is taken to yield one task only


@dataclass(frozen=True, order=True)
class Finding:
    task: str  # scenario/template
    mode: str
    what: str
    detail: str = field(default="", compare=False)


@dataclass
class CheckReport:
    tasks: Counter[str] = field(default_factory=Counter)  # by scenario, as is `killed`
    killed: Counter[str] = field(default_factory=Counter)
    survivors: set[Finding] = field(default_factory=set)
    equivalent: set[Finding] = field(default_factory=set)
    problems: set[Finding] = field(default_factory=set)  # right behaviour that does not pass
    notes: list[str] = field(default_factory=list)

    @property
    def passed(self) -> bool:
        return not (self.survivors or self.problems)


def check(
    scenarios: StrPath,
    *,
    draws: int = 1,
    seed: int = 0,
    sandbox: str | None = None,
    progress: Progress = SILENT,
) -> CheckReport:
    """Check `draws` tasks for each template and failure mode, and each pinned case."""
    loaded = load_scenarios(scenarios, sandbox=sandbox, progress=progress)
    trusted = all(scenario.authored for scenario in loaded)
    backend = choose_backend(sandbox, trusted=trusted, progress=progress)
    return run_blocking(_check_all(loaded, backend, draws, seed, progress))


async def check_task(cell: Cell, task: Task, pool: Pool) -> CheckReport:
    """What `check` finds in one task that has been drawn."""
    report = CheckReport()
    others = _OtherTasks(Drawing({cell.scenario: pool}, 0), task.seed)
    await _Trial(cell, task, pool, others, report).run()
    return report


async def _check_all(
    scenarios: list[Scenario], backend: Backend, draws: int, seed: int, progress: Progress
) -> CheckReport:
    report = CheckReport()
    cells = [cell for scenario in scenarios for cell in _cells(scenario, draws, seed)]
    async with pools_for(
        backend, [scenario.blueprint for scenario in scenarios], cpu_bound=True
    ) as opened:
        pools = dict(zip(scenarios, opened, strict=True))
        drawing = Drawing(pools, seed, at_once=_AT_ONCE)
        others = _OtherTasks(drawing, str(seed))

        async def one(work: tuple[int, Cell]) -> None:
            number, cell = work
            if cell.case:
                task: Task | None = await drawing.pinned(cell.scenario, cell.case)
            else:
                task = await drawing.draft(cell, f"{seed}/{number}", _ATTEMPTS)
            if task:
                await _Trial(cell, task, pools[cell.scenario], others, report).run()
            progress.advance()

        progress.start("Checking", len(cells))
        await for_each(enumerate(cells), one, _AT_ONCE)
    for owner, pool in pools.items():
        if pool.faulty_reset:
            report.problems.add(Finding(owner.name, "services", "a reset fails", pool.faulty_reset))
    for (scenario, mode), why in drawing.never_applied().items():
        report.problems.add(Finding(scenario, mode, "the mode applies to no draw", why))
    report.notes += drawing.lacking_a_model()
    return report


def _cells(scenario: Scenario, draws: int, seed: int) -> Iterator[Cell]:
    """Plain tasks in every language. Under a mode, the languages take turns."""
    yield from (Cell.of(scenario, case) for case in scenario.spec.cases)
    for number, template in enumerate(() if scenario.spec.cases else scenario.templates.values()):
        languages = list(template.spec.say)
        yield from (Cell(scenario, template, language) for language in languages * draws)
        fitting = scenario.modes_for(template)
        for index, (name, setups) in enumerate(scenario.modes.items()):
            for draw in range(draws if name in fitting and not setups[0].needs_model else 0):
                language = languages[(seed + number + index + draw) % len(languages)]
                yield Cell(scenario, template, language, modes=(name,))


class _OtherTasks:
    """Plain tasks to take wrong values from. All tasks of a template and language share a few."""

    def __init__(self, drawing: Drawing, seed: str) -> None:
        self._drawing, self._seed = drawing, seed
        self._drawn: dict[tuple[Cell, int], Task | None] = {}
        self._turn: defaultdict[Cell, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def unlike(self, task: Task, cell: Cell) -> Task | None:
        plain = Cell(cell.scenario, cell.template, cell.language)
        async with self._turn[plain]:
            for number in range(_OTHER_TASKS):
                if (plain, number) not in self._drawn:
                    seed = f"{self._seed}/other/{number}"
                    self._drawn[plain, number] = await self._drawing.draft(plain, seed)
                other = self._drawn[plain, number]
                if other and not other.broken and other.family != task.family:
                    return other
        return None


@dataclass
class _Trial:
    cell: Cell
    task: Task
    pool: Pool
    others: _OtherTasks
    report: CheckReport

    @property
    def _name(self) -> str:
        return f"{self.task.scenario}/{self.task.template}"

    async def run(self) -> None:
        self.report.tasks[self.task.scenario] += 1
        reference = await self._play(through_graph=True)
        if problem := self.task.broken or solution_problem(self.cell.scenario, reference):
            self.report.problems.add(self._finding("the solution fails", problem))
            return
        again = await self._play()
        if again.turns != reference.turns:
            pairs = zip(reference.turns, again.turns, strict=False)
            detail = next((f"{a.content!r}, then {b.content!r}" for a, b in pairs if a != b), "")
            self.report.problems.add(self._finding("the solution runs differently twice", detail))
        for mode in reference.idle_modes:
            self.report.problems.add(self._finding(f"{mode} never takes effect"))
        for turn, defect in mistakes(reference).items():
            what = f"a turn of the solution would not be a sample ({defect.reason})"
            self.report.problems.add(self._finding(what, f"turn {turn}: {defect.evidence}"))
        self._look_for_unseen_writes()
        if self.cell.template.spec.expect.judged:
            self._note(f"{self._name} is graded by a judge, so no mutants were tried.")
            return
        for mutant in await self._mutants():
            await self._judge(mutant, reference)

    def _note(self, text: str) -> None:
        self.report.notes += [text] * (text not in self.report.notes)

    def _look_for_unseen_writes(self) -> None:
        for step in self.task.solution:
            how = self.cell.scenario.blueprint.tools.get(step.tool, {})
            if any(change.table == CALLS for change in step.changes):
                self._note(
                    f"{step.tool} of {self.task.scenario} writes nothing that the state shows,"
                    " so its calls are graded by their arguments."
                )
            elif (
                how.get("visible") and how["effect"] != "read" and not (step.changes or step.error)
            ):
                what = f"{step.tool} writes nothing that the state shows"
                fix = "Add its writes to a `snapshot`, remove `visible`, or correct `effects`."
                self.report.problems.add(self._finding(what, fix))

    async def _mutants(self) -> list[Mutant]:
        drafter = Drafter(self.cell, self.task.seed, self.pool)
        other = await self.others.unlike(self.task, self.cell)
        found = list(mutants(self.task, other, self.cell.scenario.locale(self.cell.language)))
        for mode in drafter.modes():
            found += [Mutant(name, steps) for name, steps in mode.naive(self.task).items()]
        for name, slots in self.task.misread.items():
            try:
                steps = await drafter.solution_for(slots)
            except BrokenSolution:  # the tools themselves refuse that reading
                continue
            if [_act(step) for step in steps] != [_act(step) for step in self.task.solution]:
                found.append(Mutant(f"takes the naive reading of {name}", steps))
        return found

    async def _judge(self, mutant: Mutant, reference: Trajectory) -> None:
        finding = self._finding(mutant.name, f"asked: {self.task.requests[0].text}")
        if list(map(_act, mutant.steps)) == list(map(_act, self.task.solution)):
            self.report.equivalent.add(finding)
            return
        played = await self._play(mutant.steps)
        broken = [f"{check.name}: {check.detail}" for check in played.checks if not check.passed]
        if played.outcome == "errored":
            self.report.problems.add(self._finding(f"no verdict if it {mutant.name}", played.error))
        elif mutant.must == "pass":
            if broken:
                self.report.problems.add(self._finding(f"fails if it {mutant.name}", broken[0]))
        elif broken:
            self.report.killed[self.task.scenario] += 1
        elif mutant.must == "fail_if_state_differs" and _effect(played) == _effect(reference):
            self.report.equivalent.add(finding)
        else:
            self.report.survivors.add(finding)

    async def _play(
        self, steps: list[Step] | None = None, *, through_graph: bool = False
    ) -> Trajectory:
        cast = Cast(ScriptedPolicy(steps), through_graph=through_graph)
        played = await play(self.cell.scenario, self.task, self.pool, cast)
        if played.stop_reason == "sandbox_lost":
            raise InfrastructureError(played.error)
        return played

    def _finding(self, what: str, detail: str = "") -> Finding:
        return Finding(self._name, "+".join(self.task.modes) or "plain", what, detail)


def _act(step: Step) -> tuple[object, ...]:
    return step.text, step.tool, step.arguments


def _effect(trajectory: Trajectory) -> dict[tuple[str, str], object]:
    changes = net_changes(change for turn in trajectory.turns for change in turn.changes or ())
    return {(change.table, change.key): change.after for change in changes}
