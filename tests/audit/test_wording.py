"""The wording of runs: its figures in the report, and `wording: wide`."""

import json
from random import Random

from agentsynth.audit import audit
from agentsynth.records import Fact, Task, digest
from agentsynth.regress.baseline import Entry
from agentsynth.store import Run
from agentsynth.text.numbers import numerals
from agentsynth.text.personas import PERSONAS, persona_of
from agentsynth.text.phrases import Text, whole_phrases
from tests import till
from tests.audit.corpora import sentences, write

MODES = {"correction": None, "ellipsis": None, "negation": None}


def test_a_run_reports_its_wording_and_audit_names_the_template(run, tmp_path):
    tasks = {"job": till.varied(till.REFUND_TASK)}
    report = run(till.write(tmp_path / "s", tasks=tasks), tasks=20)
    variety = json.loads((tmp_path / "run/report.json").read_text())["variety"]
    assert variety["assistant"]["repeated"] == 0.95
    assert variety["user"]["phrases"][0] == {
        "text": "refund # on order #",
        "share": 0.5,
        "sources": ["task till/job"],
    }
    human = write(tmp_path / "human.txt", sentences(30, 0))
    result = audit(report.run, human, field="request", embeddings=None)
    assert result.over_used[0].cited() == '"refund # on order #" (task till/job)'


def test_a_phrase_is_laid_to_its_persona_and_not_to_chance_company():
    def text(n):
        words = "so sorry to ask " * (n % 10 == 0) + f"w{chr(97 + n % 26)}"
        return Text(words, (f"task {n % 7}", f"persona {n % 5}"))

    ((_, _, phrase),) = whole_phrases([("sorry", "to"), ("to", "ask")], [*map(text, range(100))])
    assert phrase.cited() == '"so sorry to ask" (persona 0)'


def test_wide_wording_is_chosen_by_the_scenario_and_changes_no_id(run, tmp_path):
    def tasks(name, **fields):
        path = till.write(tmp_path / name, till.varied(till.REFUND_TASK), modes=MODES, **fields)
        report = run(path, tasks=12, out=tmp_path / f"{name}-run")
        assert report.episodes.passed == 12
        with Run.open(tmp_path / f"{name}-run") as stored:
            return [Entry.of(stored.task(name)) for name in stored.task_positions()]

    fixed, wide = tasks("fixed"), tasks("wide", wording="wide")
    assert [entry.id for entry in fixed] == [entry.id for entry in wide]
    assert [entry.request for entry in fixed] != [entry.request for entry in wide]
    # As the first release made them: stored baselines hold such fingerprints.
    assert digest([entry.fingerprint for entry in fixed]) == "9f8deb2d3c57aa13"


def test_wide_personas_add_no_number_and_keep_the_value():
    fact = Fact(slot="order", value="X", label="order", shown="X", cues=())
    for name in PERSONAS:
        persona, rng = persona_of(Task.model_construct(persona=name, wide=True)), Random(0)
        for language in ("en", "zh"):
            yeses = {persona.agree(language, rng) for _ in range(100)}
            asks = {persona.request("X", language, rng) for _ in range(100)}
            told = {persona.answer([fact], language, rng) for _ in range(100)}
            assert len(yeses) > 15 and all(text.count("X") == 1 for text in asks | told)
            for text in yeses | asks | told:
                assert not set(text) & set("[]|{}") and not list(numerals(text.lower())), text
