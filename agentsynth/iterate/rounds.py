"""The rounds and their steps. A step that has finished is recorded, and never run again."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any

from agentsynth.agent import Setup
from agentsynth.agent.own import Factory
from agentsynth.errors import BadInput, CheckFailed
from agentsynth.export import Options, export
from agentsynth.export.exclusions import Exclusions
from agentsynth.files import StrPath, write_whole
from agentsynth.gate import GateSettings
from agentsynth.gate.review import collect_reviews
from agentsynth.iterate.results import Evaluation, Round, as_json, evaluation
from agentsynth.iterate.training import run_training
from agentsynth.mine import mine
from agentsynth.models import Endpoint
from agentsynth.progress import SILENT, Progress
from agentsynth.records import Json
from agentsynth.regress import regress
from agentsynth.scenario import load_scenarios
from agentsynth.simulate import require_sound, simulate
from agentsynth.simulate.identity import claim, identity
from agentsynth.store import Run

DEFAULT_ROLLOUTS, DEFAULT_PER_MODE = 8, 20
_SEEDS_APART = 1000  # so that the rounds of one seed are not those of the next


def iterate(
    scenarios: StrPath,
    *,
    model: Endpoint,
    train: str,
    rounds: int,
    out: StrPath,
    format: str = "trl",
    tasks: int | None = None,
    rollouts: int | None = None,
    per_mode: int | None = None,
    teacher: Endpoint | None = None,
    agent: str | Factory | None = None,
    gate: GateSettings | None = None,
    seed: int = 0,
    sandbox: str | None = None,
    concurrency: int | None = None,
    progress: Progress = SILENT,
) -> list[Round]:
    """Measure `model` as round 0, then make data, run the shell command `train`, and measure again.

    With `agent`, that plays, around each round's model.
    An existing `out` is resumed, and may be given more rounds or another training command.
    """
    options, pairs = Options(format), format.endswith(("-dpo", "-kto"))
    if agent is not None and (teacher or pairs):
        raise BadInput(
            "--teacher, and the formats that need pairs, play on from the middle of a conversation,"
            " which a user's own agent cannot do. Leave them out, or --agent."
        )
    loaded = load_scenarios(scenarios, sandbox=sandbox, progress=progress)
    wanted = identity(loaded, seed, {"model": model, "teacher": teacher})
    wanted |= Setup.of(agent, None, model).identity()
    with Run.open(Path(out), create=True) as ledger:
        if ledger.task_positions():
            raise BadInput(f"{out} holds a single run, not rounds. Choose another --out.")
        claim(ledger, wanted | {"the format": format})
        shared = {"agent": agent, "sandbox": sandbox, "progress": progress}
        sampling = {
            "rollouts": rollouts or DEFAULT_ROLLOUTS,
            "teacher": teacher,
            "pairs": pairs,
            "gate": gate,
        }
        loop = _Loop(
            ledger, Path(scenarios), model, options, sampling, shared, concurrency, progress
        )
        loop.begin(per_mode or DEFAULT_PER_MODE)
        for number in range(1, rounds + 1):
            loop.go_round(train, tasks, seed * _SEEDS_APART + number)
        return loop.rounds


@dataclass
class _Loop:
    ledger: Run  # holds no episodes: it is the folder's lock, and its settings are the steps done
    scenarios: Path
    model: Endpoint
    options: Options
    sampling: Json  # for `simulate`
    shared: Json  # for `simulate`, `mine` and `regress`
    concurrency: int | None
    progress: Progress
    rounds: list[Round] = field(default_factory=list)
    runs: list[list[Path]] = field(default_factory=list)  # of each round so far

    @property
    def _folder(self) -> Path:
        return self.ledger.folder / f"round-{len(self.rounds)}"

    @property
    def _suite(self) -> Path:
        return self.ledger.folder / "suite.json"

    def begin(self, per_mode: int) -> None:
        self._finish({}, update=True, per_mode=per_mode)

    def go_round(self, train: str, tasks: int | None, seed: int) -> None:
        runs = [self._folder / "fresh"]
        self._once("simulate", lambda: self._simulate(self.scenarios, runs[0], seed, tasks))
        if mined := self._once("mine", lambda: self._mine(runs[0], seed)):
            runs.append(self._folder / "variants")
            self._once("variants", lambda: self._simulate(self._folder / mined, runs[1], seed))
        self.runs.append(runs)
        trained = self._once("train", lambda: self._train(train))
        self.model = Endpoint(**self.model.model_dump() | trained)
        self._finish(self.ledger.setting(self._name("export"))["result"])

    def _name(self, step: str) -> str:
        return f"Round {len(self.rounds)}: {step}"

    def _once(self, step: str, work: Callable[[], object]) -> Any:
        """The step's result, as JSON, from the ledger if it has been done."""
        name = self._name(step)
        if self.ledger.setting(name) is None:
            self.progress.note(name)
            self.ledger.set_setting(name, {"result": work()})
        return self.ledger.setting(name)["result"]

    def _simulate(self, scenarios: Path, out: Path, seed: int, tasks: int | None = None) -> None:
        report = simulate(
            scenarios,
            model=self.model,
            tasks=tasks,
            seed=seed,
            held_out=self._suite,
            out=out,
            concurrency=self.concurrency,
            **self.sampling | self.shared,
        )
        require_sound(report)
        if report.void:
            raise CheckFailed(f"The batch in {out} is void, so nothing is trained. {report.void}")
        if held := report.samples.dropped.get("statements"):
            self.progress.note(
                f"{held:,} messages are held back; `agentsynth report {out}` says why."
            )
        for error in report.errors:
            self.progress.note(f"{error.count} errored, {error.reason}: {error.example}")

    def _mine(self, run: Path, seed: int) -> str:
        """The name of the folder of variants; "" if there are none."""
        with Run.open(run) as opened:
            if all(each.split == "held_out" for each in opened.trajectories()):
                return ""
        out = self._folder / "mined"
        mining = mine(run, out=out, model=self.model, seed=seed, **self.shared)
        return out.name if any(group.training_cases for group in mining.groups) else ""

    def _train(self, command: str) -> Json:
        """Every round is exported afresh, since people may have reviewed its runs meanwhile."""
        exclusions = self._exclusions()
        data = [self._export(runs, exclusions) for runs in self.runs]
        if not data[-1]:
            raise CheckFailed(
                f"Round {len(self.rounds)} has nothing to train on; `agentsynth report"
                f" {self.runs[-1][0]}` says why. If the model never passes, start again with"
                " --teacher. If the suite holds out every task, give their slots more values or"
                " lower --per-mode."
            )
        self.ledger.set_setting(self._name("export"), {"result": data[-1]})
        files = [[self.ledger.folder / name for name in each] for each in data]
        self.progress.start(f"Training; its output goes to {self._folder / 'train.log'}")
        return run_training(command, self.model, len(self.rounds), self._folder, files)

    def _exclusions(self) -> Exclusions:
        """What any round rejects or holds out is left out of them all."""
        with ExitStack() as stack:
            runs = [stack.enter_context(Run.open(each)) for each in chain(*self.runs)]
            for run in runs:
                collect_reviews(run)
            return Exclusions(runs)

    def _export(self, runs: list[Path], exclusions: Exclusions) -> dict[str, int]:
        """The rows in each training file. A run that has none to give is passed over."""
        files = {}
        for run in runs:
            out = run.parent / "data" / run.name
            try:
                summary = export(run, out, self.options, self.progress, exclusions=exclusions)
            except (BadInput, CheckFailed) as error:
                self.progress.note(f"Not training on {run}. {error}")
                continue
            name = summary.files["train"].relative_to(self.ledger.folder).as_posix()
            files[name] = summary.rows["train"]
            if run in self.runs[-1]:
                for note in filter(None, [*summary.warnings(), summary.advice]):
                    self.progress.note(note)
        return files

    def _finish(self, data: dict[str, int], **suite: Any) -> None:
        def evaluate() -> Json:
            out = self._folder / "evaluation"
            comparison = regress(
                self.scenarios,
                self._suite,
                model=self.model,
                out=out,
                concurrency=self.concurrency,
                **suite | self.shared,
            )
            if comparison.errored:
                comparison.require_pass()
            return evaluation(comparison, out).model_dump()

        measured = Evaluation(**self._once("evaluate", evaluate))
        self.rounds.append(Round(len(self.rounds), self.model.model, data, measured))
        write_whole(self.ledger.folder / "rounds.json", as_json(self.rounds))
        self.progress.note(f"Round {len(self.rounds) - 1} passes {measured.pass_rate:.0%}")
