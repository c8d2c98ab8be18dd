"""Removing every trajectory that holds an item of an evaluation set."""

from collections.abc import Iterator
from pathlib import Path

from agentsynth.gate.embeddings import USE_MULTILINGUAL, Embeddings
from agentsynth.gate.encoders import Encoder, ModelUnavailable
from agentsynth.gate.evaluation import Item, read_items, unread
from agentsynth.gate.neighbours import Neighbour, NeighbourIndex, passages
from agentsynth.gate.ngrams import NgramIndex, Overlap
from agentsynth.gate.scenario_tasks import ScenarioTasks, holds_scenarios
from agentsynth.gate.settings import DecontaminateSettings
from agentsynth.gate.stage import Candidates, Defect, Stage, Verdict, excerpt
from agentsynth.gate.suites import Suites, is_baseline
from agentsynth.gate.texts import ContextCache, full_text
from agentsynth.records import Trajectory
from agentsynth.store import Run


class EvaluationSets:
    """What `--against` names, read and indexed before any work is done."""

    def __init__(
        self, paths: list[Path], settings: DecontaminateSettings, encoder: Encoder
    ) -> None:
        self.settings = settings
        self.suites = Suites(paths)
        paths = [path for path in paths if not is_baseline(path)]
        self.tasks = ScenarioTasks([path for path in paths if holds_scenarios(path)])
        texts = [path for path in paths if not holds_scenarios(path)]
        self.items = [item for path in texts for item in read_items(path)]
        self.unread = [note for path in texts for note in unread(path)]
        self.ngrams = NgramIndex(self.items, settings.run)
        self.questions: dict[str, Item] = {}
        if settings.embeddings and self.items:
            asked = (item for item in reversed(self.items) if item.is_question)
            self.questions = {self.ngrams.without_boilerplate(item.text): item for item in asked}
            try:
                encoder.prepare()
            except ModelUnavailable as error:
                raise ModelUnavailable(
                    f"Cannot look for reworded evaluation items: {error}. To match exact wording"
                    " only, set `decontaminate: {embeddings: false}` there."
                ) from error


class Decontaminate(Stage):
    name = "decontaminate"

    def __init__(self, against: EvaluationSets, run: Run, embeddings: Embeddings) -> None:
        self._against = against
        self._run = run
        self._embeddings = embeddings
        self._in_system = ContextCache(lambda trajectory: against.ngrams.find(trajectory.system))
        self._neighbours: NeighbourIndex | None = None
        self._not_understood = sum(not embeddings.understands(text) for text in against.questions)

    def check(self, batch: list[Candidates]) -> Iterator[Verdict]:
        defects = {
            candidates.trajectory.id: self._against.tasks.match(candidates.trajectory, self._run)
            or self._against.suites.match(candidates.trajectory, self._run)
            or self._quoted(candidates.trajectory)
            for candidates in batch
        }
        if self._against.questions:
            defects |= self._reworded([c.trajectory for c in batch if not defects[c.trajectory.id]])
        for candidates in batch:
            if defect := defects[candidates.trajectory.id]:
                yield from ((sample.id, defect) for sample in candidates.samples())

    def notes(self) -> Iterator[str]:
        against = self._against
        if against.items:
            how = "" if against.questions else ", by exact wording only"
            yield f"Decontaminated against {len(against.items):,} evaluation texts{how}."
        yield from against.unread
        if against.ngrams.too_short:
            yield f"{against.ngrams.too_short:,} evaluation texts of one word were not looked for."
        if self._not_understood:
            yield (
                f"{self._not_understood:,} messages or evaluation texts were matched by exact"
                " wording only, so a translated or reworded item may remain: the embedding model"
                f" reads only English. {USE_MULTILINGUAL}"
            )
        yield from against.tasks.notes()
        yield from against.suites.notes()

    def _quoted(self, trajectory: Trajectory) -> Defect | None:
        if not self._against.items:
            return None
        if overlap := self._in_system.get(trajectory):
            return _overlap("the system text", overlap)
        for index, turn in enumerate(trajectory.turns):
            text = full_text(turn)
            if overlap := self._against.ngrams.find(text, whole_message=turn.role == "user"):
                return _overlap(f"turn {index}", overlap)
        return None

    def _reworded(self, trajectories: list[Trajectory]) -> dict[str, Defect]:
        if self._neighbours is None:
            self._neighbours = NeighbourIndex(self._against.questions, self._embeddings)
        said: list[tuple[str, int, str]] = []
        for trajectory in trajectories:
            for index, turn in enumerate(trajectory.turns):
                if turn.role == "user":
                    text = self._against.ngrams.without_boilerplate(turn.content)
                    self._not_understood += not self._embeddings.understands(text)
                    said += [(trajectory.id, index, passage) for passage in passages(text)]
        nearest = self._neighbours.nearest([text for _, _, text in said])
        return {
            trajectory_id: _neighbour(index, text, nearest[text])
            for trajectory_id, index, text in reversed(said)
            if text in nearest and nearest[text].score >= self._against.settings.threshold
        }


def _overlap(where: str, overlap: Overlap) -> Defect:
    item = overlap.item
    evidence = f'{where} has "{excerpt(overlap.span)}", from {item.place}: {excerpt(item.text)}'
    return Defect("ngram_overlap", evidence)


def _neighbour(turn: int, text: str, neighbour: Neighbour) -> Defect:
    shared = f", both have {', '.join(neighbour.shared[:8])}" if neighbour.shared else ""
    return Defect(
        "reworded_item",
        f'turn {turn} has "{excerpt(text)}", like {neighbour.item.place}:'
        f" {excerpt(neighbour.item.text)} (score {neighbour.score:.2f},"
        f" cosine {neighbour.cosine:.2f}{shared})",
    )
