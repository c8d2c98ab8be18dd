"""`regress`: scenarios, a baseline and a model in, a comparison out."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from agentsynth.agent import Setup
from agentsynth.agent.own import Factory
from agentsynth.concurrency import run_blocking
from agentsynth.errors import BadInput
from agentsynth.files import StrPath
from agentsynth.models import Endpoint
from agentsynth.progress import SILENT, Progress
from agentsynth.records import digest
from agentsynth.regress.baseline import ALL, EVERY_MODE, PINNED, Baseline
from agentsynth.regress.changes import changes, source_digests
from agentsynth.regress.comparison import Comparison, Played, compare
from agentsynth.regress.suite import Suite
from agentsynth.regress.wording import counted_list
from agentsynth.report import write_report
from agentsynth.sandbox import Backend, choose_backend
from agentsynth.scenario import Scenario, load_scenarios
from agentsynth.scenario.document import suggestion
from agentsynth.simulate import require_sound
from agentsynth.simulate.episodes import Episodes
from agentsynth.simulate.identity import claim, identity
from agentsynth.simulate.player import Roles, open_player
from agentsynth.simulate.programs import require_programs
from agentsynth.simulate.running import DEFAULT_CONCURRENCY
from agentsynth.simulate.sampling import Sampling
from agentsynth.store import Run


def regress(
    scenarios: StrPath,
    baseline: StrPath,
    *,
    model: Endpoint | None,
    agent: str | Factory | None = None,
    system: StrPath | None = None,
    update: bool = False,
    per_mode: int | None = None,
    rollouts: int | None = None,
    floors: Mapping[str, float] | None = None,
    sandbox: str | None = None,
    concurrency: int | None = None,
    out: StrPath | None = None,
    progress: Progress = SILENT,
) -> Comparison:
    """Play the baseline's suite with `model` (None is the reference agent), and compare.

    With `agent`, that plays, around `model` or with its own. `system` is a file of system text.
    `update` makes the outcomes, `rollouts` and `floors` the baseline's, unless too many episodes
    errored. Call `require_pass` on the result to turn a failure into an exception.
    """
    roles = Roles(model, setup=Setup.of(agent, system, model))
    loaded = roles.setup.applied(load_scenarios(scenarios, sandbox=sandbox, progress=progress))
    path = Path(baseline)
    before = Baseline.load(path, missing_ok=update)
    if not update and per_mode:
        raise BadInput("--per-mode adds tasks to the baseline, so it needs --update.")
    if not update and not any(entry.graded for entry in before.cases):
        raise BadInput(f"{path} has no outcomes to compare with yet. --update records them.")
    for name, rate in (floors or {}).items():
        if not 0 <= rate <= 1:
            raise BadInput(f"The floor of {name} is {rate}. Give a share, such as 0.9.")
    after = Baseline(
        version=before.version,
        model=roles.setup.name(model),
        rollouts=rollouts or before.rollouts,
        floors={name: rate for name, rate in (before.floors | dict(floors or {})).items() if rate},
        sources=source_digests(loaded, roles),
    )
    trusted = roles.reference and all(each.authored for each in loaded)
    backend = choose_backend(sandbox, trusted=trusted, progress=progress)
    require_programs(loaded, backend)
    with TemporaryDirectory() as scratch, Run.open(Path(out or scratch), create=True) as run:
        earlier = sum(1 for _ in run.trajectories("passed", "failed"))
        suite_run = _SuiteRun(run, loaded, roles, before, after, update, progress)
        suite = run_blocking(suite_run.play(backend, per_mode, concurrency))
        run.set_setting("scenarios", str(Path(scenarios).resolve()))
        require_sound(write_report(run))
        played = {task: Played(entry) for task, entry in suite.entries.items()}
        authors: set[str] = set()
        for trajectory in run.trajectories():
            played[trajectory.task].add(trajectory)
            authors.update(turn.author for turn in trajectory.turns)
    comparison = Comparison(after.model, compare(played.values(), after.floors))
    comparison.notes += changes(suite, before, after)
    if earlier:
        comparison.notes.append(
            f"{earlier:,} episodes are an earlier run's, resumed from {out}."
            " To test new weights under the same name, choose another --out."
        )
    if agent and model and model.model not in authors:
        comparison.notes.append(
            f"No turn was written by {model.model}. Check that the agent uses its `model`."
        )
    if update and not comparison.errored:
        after.cases = [task.recorded() for task in comparison.tasks]
        # A reviewer may have pinned more while the suite was being played.
        known = {entry.id for entry in before.cases + after.cases}
        latest = Baseline.load(path, missing_ok=True).cases
        after.cases += [entry for entry in latest if entry.id not in known]
        after.save(path)
        comparison.updated = True
    return comparison


@dataclass
class _SuiteRun:
    """Makes the suite's tasks, stores them in the run, and has them played."""

    run: Run
    scenarios: list[Scenario]
    roles: Roles
    before: Baseline
    after: Baseline
    update: bool
    progress: Progress

    async def play(self, backend: Backend, per_mode: int | None, concurrency: int | None) -> Suite:
        async with open_player(self.scenarios, self.roles, backend, self.progress) as player:
            suite = Suite(player.pools, prove=not self.roles.reference, progress=self.progress)
            await self._fill(suite, per_mode)
            self._store(suite, backend)
            episodes = Episodes(self.run, player, self.progress)
            sampling = Sampling(rollouts=self.after.rollouts, fixed=True)
            work = len(suite.tasks), sampling, concurrency or DEFAULT_CONCURRENCY
            await episodes.play_all(*work)
            if next(self.run.trajectories("errored"), None):
                await episodes.play_all(*work)  # which plays those alone again
        return suite

    async def _fill(self, suite: Suite, per_mode: int | None) -> None:
        await suite.rebuild(self.before.cases)
        if not self.update and (mismatches := suite.changed + suite.lost):
            raise BadInput(
                f"The scenarios no longer match the baseline in {counted_list(mismatches)}\n"
                "If the change is meant, --update records the tasks as they are now."
            )
        if self.before.cases and not suite.tasks:
            raise BadInput(
                f"These scenarios give none of the baseline's {counted_list(suite.lost)}\n"
                "Name the scenarios that it was made from, or a new baseline file."
            )
        await suite.add_listed_cases()
        if per_mode or not self.before.cases:
            await suite.draw(per_mode, self.after.rollouts)
        if not suite.tasks:
            raise BadInput(f"The suite is empty. Left out: {counted_list(suite.lost)}")
        groups = {group for entry in suite.entries.values() for group in entry.groups}
        for name in self.after.floors.keys() - groups - {EVERY_MODE, ALL, PINNED}:
            raise BadInput(
                f"No task of the suite has the mode `{name}`, so its floor could not fail."
                f" {suggestion(name, groups)} A floor of 0 removes it."
            )

    def _store(self, suite: Suite, backend: Backend) -> None:
        tasks = sorted((entry.id, entry.fingerprint) for entry in suite.entries.values())
        wanted = (
            identity(self.scenarios, 0, {"model": self.roles.student}) | self.roles.setup.identity()
        )
        wanted |= {"the suite": digest([tasks, self.after.rollouts])}
        stored = self.run.task_positions()
        ours = "the suite" in (self.run.setting("identity") or {}) and not self.run.setting("tasks")
        if stored and not ours:
            raise BadInput(f"{self.run.folder} holds another kind of run. Choose another --out.")
        claim(self.run, wanted)
        if stored:
            self.progress.note(f"Resuming {self.run.folder}: its episodes are not played again.")
        for position, task in enumerate([] if stored else suite.tasks.values()):
            self.run.add_task(position, task)
        self.run.set_setting("model", self.after.model)
        self.run.set_setting("sandbox", backend.name)
