"""Exports through the trainers' own loaders. docs/formats.md says how to set these up."""

import json
import os
import random
import subprocess
from pathlib import Path

import pytest

from agentsynth.export import Options, export
from agentsynth.store import Run
from tests.export.runs import (
    AWKWARD,
    TEMPLATE,
    call,
    fill,
    human_logs,
    rows,
    shop,
    trajectory,
    user,
)

pytestmark = pytest.mark.opt_in

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
LOADERS = Path(__file__).with_name("loaders")
# What each kept turn of `shop` shows, and no other turn does.
MARKS = ['"item": "kettle"', "One moment.", "All set.", "Hi.", "We are."]
ARGUMENTS = json.dumps(AWKWARD, ensure_ascii=False)


def load(trainer, out, objective):
    variable = f"AGENTSYNTH_{trainer.upper()}_PYTHON"
    if variable not in os.environ:
        pytest.skip(f"set {variable} to a Python that has the trainer")
    result = out.parent / "loaded.json"
    template = [TEMPLATE] if trainer == "trl" else []
    script = [LOADERS / f"with_{trainer}.py", MODEL, *template, out, objective, result]
    caches = dict.fromkeys(("HF_DATASETS_CACHE", "MODELSCOPE_CACHE"), str(out.parent / "cache"))
    subprocess.run([os.environ[variable], *script], check=True, env=os.environ | caches)
    return json.loads(result.read_text())


def marks(text):
    return [mark for mark in [*MARKS, "MISTAKE", "Refund my", "paid 0.3"] if mark in text]


TRAINERS = pytest.mark.parametrize(
    ("trainer", "format"),
    [("trl", "trl"), ("trl", "text"), ("llama_factory", "llama-factory"), ("swift", "ms-swift")],
)


def write(run, out, format, **options):
    if format.startswith(("text", "tokens")):
        options |= {"tokenizer": MODEL, "chat_template": TEMPLATE}
    export(fill(run, shop()), out, Options(format, **options))
    return out


@TRAINERS
def test_loss_falls_on_the_target_only(run, tmp_path, trainer, format):
    loaded = load(trainer, write(run, tmp_path / "out", format), "sft")
    assert [marks(row["trained"]) for row in loaded] == [[mark] for mark in MARKS]
    assert all(part in loaded[1]["trained"] for part in (ARGUMENTS, '{"b": "x"}', "It was paid."))
    assert all(part in loaded[2]["prompt"] for part in (ARGUMENTS, "refunded", "noted", "add_note"))


@TRAINERS
def test_preferences_differ_in_one_turn(run, tmp_path, trainer, format):
    (row,) = load(trainer, write(run, tmp_path / "out", f"{format}-dpo"), "dpo")
    assert marks(row["trained"]) == ["One moment."]
    assert ARGUMENTS in row["trained"]
    assert '{"amount": 30}' in row["rejected"]
    assert marks(row["rejected"]) == []
    assert "paid 0.3" in row["prompt"]


@TRAINERS
def test_labels_reach_the_trainer(run, tmp_path, trainer, format):
    loaded = load(trainer, write(run, tmp_path / "out", f"{format}-kto"), "kto")
    desirable = [marks(row["trained"]) for row in loaded if "trained" in row]  # TRL shuffles them
    assert sorted(desirable) == sorted([mark] for mark in MARKS)
    (undesirable,) = (row["rejected"] for row in loaded if "rejected" in row)
    assert '{"amount": 30}' in undesirable
    assert marks(undesirable) == []


@pytest.mark.parametrize(("trainer", "format"), [("swift", "ms-swift"), ("trl", "tokens")])
def test_the_mask_of_a_whole_conversation_is_honoured(run, tmp_path, trainer, format):
    loaded = load(trainer, write(run, tmp_path / "out", format, whole=True), "sft")
    assert [marks(row["trained"]) for row in loaded] == [MARKS[:3], MARKS[3:]]


@pytest.mark.parametrize("out", ["out", "out.jsonl"])
@pytest.mark.parametrize(
    "calls",
    [[{"a": 1}, {"b": "x"}], [{"day": "2026-03-02", "n": 1}, {"day": "2026-03-03", "n": 2.5}]],
)
def test_datasets_guesses_no_keys_or_types(run, tmp_path, out, calls):
    notes = [trajectory(str(made), [user("Note it."), *call("add_note", made)]) for made in calls]
    export(fill(run, notes), tmp_path / out, Options("trl"))
    for row, arguments in zip(load("trl", tmp_path / out, "sft"), calls, strict=True):
        assert f'"arguments": {json.dumps(arguments)}}}' in row["trained"]


def test_datasets_does_not_serve_an_earlier_export_from_its_cache(tmp_path):
    for number in (1, 2):
        note = trajectory(str(number), [user("Note it."), *call("add_note", {"n": number})])
        with Run.open(tmp_path / f"run-{number}", create=True) as run:
            export(fill(run, [note]), tmp_path / "out", Options("trl"))
        (row,) = load("trl", tmp_path / "out", "sft")
        assert json.dumps({"n": number}) in row["trained"]


def test_datasets_changes_no_float(run, tmp_path):
    dice = random.Random(0)
    floats = [round(dice.uniform(-200, 200), dice.randint(1, 12)) for _ in range(300)]
    floats += [cents / 100 for cents in range(200)] + [1e-12, 1e22, 6.02e23, 2.0]
    turns = [user("Note these."), *call("add_note", {"values": floats})]
    export(fill(run, [trajectory("floats", turns)]), tmp_path / "out", Options("trl"))
    (row,) = load("trl", tmp_path / "out", "sft")
    assert json.dumps(floats) in row["trained"]


def test_our_rendering_is_that_of_transformers(run, tmp_path):
    loaded = load("trl", write(run, tmp_path / "out", "trl"), "sft")
    export(run, tmp_path / "text", Options("text", tokenizer=MODEL, chat_template=TEMPLATE))
    assert [(row["prompt"], row["trained"].rstrip()) for row in loaded] == [
        (row["prompt"], row["completion"]) for row in rows(tmp_path / "text" / "train.jsonl")
    ]


@TRAINERS
def test_mixed_rows_load_and_train_alike(run, tmp_path, trainer, format):
    people = human_logs(tmp_path / "people.jsonl", 2, [{"edited_tokens": 1}])
    loaded = load(trainer, write(run, tmp_path / "out", format, human=[people]), "sft")
    assert [marks(row["trained"]) for row in loaded[:5]] == [[mark] for mark in MARKS]
    assert [row["trained"].split("<|")[0] for row in loaded[5:]] == ["PERSON 0", "PERSON 1"]
    origins = [row["meta"]["origin"] for row in rows(tmp_path / "out")]
    assert origins[4:] == ["synthetic", "semi-synthetic", "human"]
