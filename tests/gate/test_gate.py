import json
import re
from pathlib import Path

import pytest
import yaml

from agentsynth.errors import BadInput
from agentsynth.gate import Defect, Gate, GateSettings, Stage, gate_logs
from agentsynth.gate.judge import PASS_MARK
from agentsynth.store import Run
from agentsynth.store.gatings import Verdicts, drops_of, latest_gating
from tests.gate.talk import TOOLS, chat, gate, read, rows, say, talk, user, write_rows

QUESTION = "Which river flows through the capital of Hungary?"


def log(question, answer="Noted."):
    return {
        "messages": [
            {"role": "user", "content": question},
            {"role": "assistant", "content": answer},
        ]
    }


def test_a_mistake_stays_as_context_and_is_no_target(tmp_path):
    turns = user("Is 1042\u2028paid?"), read("1", error=True), read(), say("Yes.", author="m")
    gated = gate(tmp_path, [talk("t", *turns, system="Be brief.", modes=("typo",))])
    assert gated.kept == ["t:3", "t:5"]
    first, last = gated.samples
    assert [m["role"] for m in first["prompt"]] == ["system", "user", "assistant", "tool"]
    function = {"name": "get_order", "arguments": {"order_id": "1042"}}
    assert first["completion"][0]["tool_calls"] == [
        {"type": "function", "id": "c1", "function": function}
    ]
    assert last["completion"] == [{"role": "assistant", "content": "Yes."}]
    assert last["tools"] == TOOLS
    expected = {"trajectory": "t", "turn": 5, "author": "m", "modes": ["typo"], "executed": True}
    assert expected.items() < last["meta"].items()
    assert list(gated.gating.not_run) == ["decontaminate", "judge", "statements"]


def test_only_passed_and_unverified_training_runs_give_samples(tmp_path):
    outcomes = "passed", "failed", "errored", "unverified"
    chats = [chat(outcome, outcome, outcome=outcome) for outcome in outcomes]
    gated = gate(tmp_path, [*chats, chat("held", "secret", split="held_out")], only=[])
    assert gated.kept == ["passed:1", "unverified:1"]
    assert gated.reasons == {"held:1": "held_out"}


def test_gatings_are_appended_and_go_stale(tmp_path):
    first = gate(tmp_path, [chat("a", "cat"), chat("b", "cat")], only=["dedup"])
    assert gate(tmp_path, only=[]).kept == ["a:1", "b:1"]
    with Run.open(first.folder, write=True) as run:
        assert run.db.execute("SELECT count(*) FROM drops").fetchone() == (1,)
        assert drops_of(run, "b") == []
        assert not latest_gating(run).stale
        run.add_trajectory(9, chat("c", "dog"))
        assert latest_gating(run).stale
        kept = Verdicts(run, latest_gating(run).id).kept_turns()
        assert [(t.id, turns) for t, turns in kept] == [("a", [1]), ("b", [1])]


def test_a_faulty_sample_does_not_displace_its_sound_duplicate(tmp_path):
    def not_the_first(sample):
        return Defect("first", "") if sample.id == "a:1" else None

    gated = gate(tmp_path, [chat("a", "cat"), chat("b", "cat")], ["dedup"], [not_the_first])
    assert gated.kept == ["b:1"]
    assert gated.gating.reasons["not_the_first"] == {"first": 1}


def test_plugins_from_a_config_file(tmp_path):
    (tmp_path / "mine.py").write_text(
        "from agentsynth.gate import Defect\n"
        "def no_cats(sample):\n"
        "    return Defect('cat', 'meow') if 'cat' in sample.context[0].content else None\n"
    )
    (tmp_path / "gate.yaml").write_text("plugins: [mine.py:no_cats]\nskip: [semantic]")
    logs = write_rows(tmp_path / "logs.jsonl", [log("cat"), log("dog")])
    folder = gate_logs([logs], GateSettings.load(tmp_path / "gate.yaml"), out=tmp_path / "run")
    assert [drop["stage"] for drop in rows(folder / "rejected.jsonl")] == ["no_cats"]


def test_paths_may_be_strings(tmp_path):
    logs = write_rows(tmp_path / "logs.jsonl", [log("cat")])
    folder = gate_logs([str(logs)], out=str(tmp_path / "run"))
    with Run.open(str(folder)) as run:
        assert latest_gating(run).kept == 1
    assert json.loads((folder / "report.json").read_text())["samples"]["kept"] == 1


@pytest.mark.parametrize("asked", [["bird", "cat", "dog"], ["dog"], ["dog", "dog", "cat"]])
def test_a_rejection_follows_its_record_to_another_line(tmp_path, asked):
    logs = write_rows(tmp_path / "logs.jsonl", [log("cat"), log("dog")])
    settings = GateSettings(skip=["semantic"])
    folder = gate_logs([logs], settings, out=tmp_path / "run")
    dog = rows(folder / "samples.jsonl")[1]["id"]
    write_rows(folder / "review.jsonl", [{"id": dog, "accept": False}])
    gate_logs([write_rows(logs, map(log, asked))], settings, out=folder)
    kept = [sample["prompt"][0]["content"] for sample in rows(folder / "samples.jsonl")]
    assert kept == [each for each in asked if each != "dog"]


def test_a_rejected_record_may_be_taken_out_of_its_log(tmp_path):
    logs = write_rows(tmp_path / "logs.jsonl", [log("cat"), log("dog")])
    settings = GateSettings(skip=["semantic"])
    folder = gate_logs([logs], settings, out=tmp_path / "run")
    cat, dog = rows(folder / "samples.jsonl")
    write_rows(folder / "review.jsonl", [{"id": dog["id"], "accept": False}])
    gate_logs([write_rows(logs, [log("cat")])], settings, out=folder)
    assert rows(folder / "samples.jsonl") == [cat]


def test_a_rejection_takes_an_earlier_copy_too(tmp_path):
    folder = gate(tmp_path, [chat("a", "cat"), chat("b", "cat")], only=[]).folder
    write_rows(folder / "review.jsonl", [{"id": "b:1", "accept": False}])
    assert gate(tmp_path, only=[]).reasons == {"a:1": "copy_of_rejected", "b:1": "rejected"}


class Crashes(Stage):
    name = "crashes"

    def check(self, batch):
        raise KeyError("oops")


class Late(Stage):
    def check(self, batch):
        return []

    def finish(self):
        yield "b:1", Defect("late", "")


class NamesATrajectory(Stage):
    def check(self, batch):
        yield "b", Defect("dog", "")


@pytest.mark.parametrize("plugin", [Crashes, Late, NamesATrajectory, lambda sample: False])
def test_a_broken_plugin_passes_nothing_and_leaves_the_last_gating(tmp_path, plugin):
    before = gate(tmp_path, [chat("a", "cat")], only=[])
    with pytest.raises(BadInput, match="plug-in"):
        gate(tmp_path, [chat("b", "dog")], [], [plugin])
    assert rows(before.folder / "samples.jsonl") == before.samples
    with Run.open(before.folder) as run:
        assert latest_gating(run).id == before.gating.id


def test_a_batch_that_mostly_breaks_the_rules_is_void(tmp_path):
    chats = [chat(f"t{n}", f"Hi {n}", "Hello.<|im_end|>" if n % 4 else "Hello.") for n in range(80)]
    gated = gate(tmp_path, chats, only=["rules"])
    assert "60 of 80 samples failed the rules" in gated.gating.void
    assert "template_token" in gated.gating.void
    assert len(gated.samples) == 20


@pytest.mark.parametrize(("defects", "void"), [(3, False), (4, True)])
def test_a_spot_check_by_people(tmp_path, defects, void):
    settings = {"only": [], "batch": {"spot_check": 30}}
    queue = gate(tmp_path, [chat(f"t{n}", f"Hi {n}") for n in range(90)], **settings).folder
    queue /= "review.jsonl"
    labels = [{"accept": n >= defects, "reason": "rude"} for n in range(30)]
    write_rows(queue, [row | label for row, label in zip(rows(queue), labels, strict=True)])
    gated = gate(tmp_path, **settings)
    assert len(gated.kept) == 90 - defects
    assert ("reason is rude" in (gated.gating.void or "")) == void


@pytest.mark.parametrize("row", [{"id": "a:1", "accept": "no"}, {"id": "z:1", "accept": False}])
def test_a_review_that_cannot_be_applied_is_refused(tmp_path, row):
    write_rows(gate(tmp_path, [chat("a", "cat")], only=[]).folder / "review.jsonl", [row])
    with pytest.raises(BadInput, match=r"review\.jsonl:1"):
        gate(tmp_path, only=[])


def test_logs_are_gated_and_their_bad_records_listed(tmp_path):
    logs = tmp_path / "logs.jsonl"
    logs.write_text(f"{json.dumps(log('cat'))}\n{{oops\n")
    folder = gate_logs([logs], out=tmp_path / "run")
    (sample,) = rows(folder / "samples.jsonl")
    assert (sample["meta"]["outcome"], sample["meta"]["executed"]) == ("unverified", False)
    assert [(d["id"], d["stage"]) for d in rows(folder / "rejected.jsonl")] == [
        ("logs.jsonl:2", "import")
    ]


def test_gating_again_remembers_the_evaluation_set(tmp_path):
    logs = write_rows(tmp_path / "logs.jsonl", [log(QUESTION), log("cat")])
    against = write_rows(tmp_path / "eval.jsonl", [QUESTION])
    folder = gate_logs([logs], GateSettings(against=[against]), out=tmp_path / "run")
    assert len(rows(gate_logs([folder]) / "samples.jsonl")) == 1
    copy = gate_logs([folder], GateSettings(against=[]), out=tmp_path / "copy")
    assert len(rows(copy / "samples.jsonl")) == 2
    assert len(rows(folder / "samples.jsonl")) == 1
    with Run.open(copy) as run:
        assert "eval.jsonl" in latest_gating(run).notes[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("dedup: {treshold: 0.9}", "dedup.treshold: unknown key. Did you mean threshold"),
        ("dedup: {threshold: 80}", "dedup.threshold"),
        ("skip: [dedupe]", "the stages are rules"),
        ("judge: {model: m, base_url: 'http://localhost', kind: reward}", "set min_score"),
        ("plugins: [absent.py:check]", "Cannot load the plug-in"),
        ("against: [a.txt]\nagainst: []", "against: is given twice"),
        ("- rules", "dictionary"),
        ("skip: [", "not valid YAML"),
    ],
)
def test_wrong_settings_name_the_cause(tmp_path, text, message):
    (tmp_path / "gate.yaml").write_text(text)
    with pytest.raises(BadInput, match=message):
        Gate(GateSettings.load(tmp_path / "gate.yaml"))


def test_the_manual_shows_the_real_defaults():
    manual = (Path(__file__).parents[2] / "docs/gate.md").read_text("utf-8")
    defaults, judge = map(yaml.safe_load, re.findall(r"```yaml\n(.*?)```", manual, re.DOTALL))
    assert GateSettings(**defaults).model_dump() == GateSettings().model_dump()
    required = {key: judge["judge"][key] for key in ("model", "base_url", "rubric")}
    shown = GateSettings(**judge).judge.model_dump()
    assert shown == GateSettings(judge=required).judge.model_dump() | {"min_score": PASS_MARK}
