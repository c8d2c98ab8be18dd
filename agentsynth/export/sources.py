"""The runs and the human data of one export, each gated against the same evaluation sets."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from agentsynth.errors import AgentsynthError, BadInput, CheckFailed
from agentsynth.export.example import Example
from agentsynth.export.options import Options
from agentsynth.files import StrPath
from agentsynth.gate import GateSettings, gate_logs
from agentsynth.gate.review import void_by_now
from agentsynth.progress import Progress
from agentsynth.records import Drop
from agentsynth.store import Run, is_run
from agentsynth.store.gatings import Gating, Verdicts, latest_gating
from agentsynth.store.imports import import_drops, is_anonymized
from agentsynth.store.rejections import refuse_lost_rejections


@dataclass(frozen=True, slots=True, eq=False)
class Source:
    path: Path  # as the user named it
    run: Run
    gating: Gating
    is_human: bool = False

    @property
    def name(self) -> str:
        """With its parent, since every round's run may have the same name."""
        return "/".join(self.path.resolve().parts[1:][-2:])

    @property
    def evaluation_sets(self) -> set[Path]:
        ran = "decontaminate" in self.gating.reasons
        return {Path(path).resolve() for path in self.gating.settings["against"] if ran}

    def unrecorded_drops(self) -> Iterator[Drop]:
        """What the gate took out of logs whose run lasts no longer than the export."""
        if self.path == self.run.folder:
            return
        yield from import_drops(self.run)
        for drop in Verdicts(self.run, self.gating.id).drops():
            name, _, turn = drop.id.rpartition(":")
            trajectory = self.run.trajectory(name)
            assert trajectory is not None
            yield replace(drop, id=self.place(Example(trajectory, [int(turn)])))

    def place(self, example: Example) -> str:
        """Where a person can look a sample up."""
        if self.path == self.run.folder:
            return f"{self.name} {example.id}"
        log = example.trajectory.source or {}
        return f"{log['file']}{log['position']} turn {example.targets[-1]}"


@contextmanager
def open_sources(
    run: Run | StrPath, options: Options, progress: Progress
) -> Iterator[list[Source]]:
    """The run, the other runs, and then the human data."""
    others, human = ([*map(Path, paths)] for paths in (options.other_runs, options.human))
    with ExitStack() as stack:
        if not isinstance(run, Run):
            run = stack.enter_context(Run.open(Path(run)))
        named = [path.resolve() for path in (run.folder, *others, *human)]
        if twice := next((path for path in named if named.count(path) > 1), None):
            raise BadInput(f"{twice} is named twice. Name each run and set of human data once.")
        sources = [Source(run.folder, run, usable_gating(run))]
        for path in (*others, *human):
            is_human, folder = path in human, path
            try:
                if is_human and not is_run(path):
                    folder = Path(stack.enter_context(TemporaryDirectory()))
                    _gate_like(sources[0], path, folder, progress)
                opened = stack.enter_context(Run.open(folder))
                sources.append(Source(path, opened, usable_gating(opened), is_human))
            except AgentsynthError as error:
                raise type(error)(f"Cannot mix in {path}. {error}") from error
        _require_decontamination(sources)
        yield sources


def usable_gating(run: Run) -> Gating:
    refuse_lost_rejections(run)
    gating = latest_gating(run)
    again = f"Run `agentsynth gate {run.folder}`."
    if gating is None:
        raise BadInput(f"{run.folder} has not been through the gate. {again}")
    if gating.stale:
        raise BadInput(f"{run.folder} has changed since it went through the gate. {again}")
    if gating.void:
        raise CheckFailed(f"The gate made this batch void, so it cannot be exported: {gating.void}")
    if void := void_by_now(run, gating):
        raise CheckFailed(f"Reviews have made this batch void, so it cannot be exported: {void}")
    return gating


def _gate_like(first: Source, logs: Path, folder: Path, progress: Progress) -> None:
    """The judge's rubric and the balance of tasks were set for the run, and not for people."""
    settings = GateSettings.model_validate(first.gating.settings)
    settings.skip = [*(stage for stage in settings.skip if stage != "rules"), "judge", "balance"]
    gate_logs([logs], settings, out=folder, anonymize=is_anonymized(first.run), progress=progress)


def _require_decontamination(sources: list[Source]) -> None:
    wanted = {path for source in sources if not source.is_human for path in source.evaluation_sets}
    for source in sources:
        if missing := wanted - source.evaluation_sets:
            against = " ".join(
                f"--against {path}" for path in sorted(wanted | source.evaluation_sets)
            )
            raise BadInput(
                f"{source.path} was not decontaminated against {min(missing)}, unlike what it is"
                f" mixed with. Run `agentsynth gate {source.path} {against}`."
            )
