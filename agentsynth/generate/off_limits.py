"""Evaluation items, which are never seeds and never come out as cases."""

from pathlib import Path

from agentsynth.gate.evaluation import read_items
from agentsynth.gate.ngrams import NgramIndex
from agentsynth.gate.scenario_tasks import holds_scenarios
from agentsynth.gate.settings import DecontaminateSettings
from agentsynth.gate.suites import Suites, is_baseline
from agentsynth.generate.placeholders import mentioned
from agentsynth.generate.similarity import too_close
from agentsynth.mine.conditions import named_entities
from agentsynth.records import Task
from agentsynth.scenario import Scenario, Template, load_scenarios

_SAME_WORDING = 0.9  # ROUGE-L, with all values counted as one word


class OffLimits:
    def __init__(self, against: list[Path]) -> None:
        folders = [path for path in against if holds_scenarios(path)]
        texts = [path for path in against if path not in folders and not is_baseline(path)]
        items = [item for path in texts for item in read_items(path)]
        self._suite_values = set(map(_values_in, Suites(against).held_out.families))
        self._ngrams = NgramIndex(items, DecontaminateSettings().run)
        self._questions = {item.text: item.place for item in items if item.is_question}
        self._templates: set[tuple[str, str]] = set()
        self._held_out: set[str] = set()
        for scenario in (each for path in folders for each in load_scenarios(path)):
            pinned = {case.task for case in scenario.spec.cases}
            for name in pinned or scenario.templates:
                self._templates.add((scenario.name, name))
                for wordings in scenario.templates[name].spec.say.values():
                    self._questions |= dict.fromkeys(wordings, f"{scenario.path.name}: {name}")

    def hold_out(self, task: Task, template: Template) -> None:
        """Keep what a held-out case is about out of all others."""
        self._held_out |= _subjects(task, template)

    def has_template(self, scenario: Scenario, name: str) -> bool:
        return (scenario.name, name) in self._templates

    def has_subject(self, task: Task, template: Template) -> bool:
        shares_a_subject = not self._held_out.isdisjoint(_subjects(task, template))
        return shares_a_subject or not self._suite_values.isdisjoint(map(_values_in, task.families))

    def source_of(self, text: str) -> str:
        """Where the evaluation item is that this text quotes, or repeats with other values."""
        if not mentioned(text) and (overlap := self._ngrams.find(text, whole_message=True)):
            return overlap.item.place
        return self._questions.get(too_close(text, self._questions, _SAME_WORDING) or "", "")


def _subjects(task: Task, template: Template) -> set[str]:
    """Its ids and addresses, or else all its values together."""
    by_values = set(map(_values_in, task.families)) if task.requests[0].slots else set()
    return named_entities(task, template) or by_values


def _values_in(family: str) -> str:
    """The digest of its slots, which a new task shares with the one that it was grown from."""
    return family.rpartition("/")[2]
