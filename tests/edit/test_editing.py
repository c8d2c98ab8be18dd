import gzip
import json
import re
from contextlib import nullcontext
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from agentsynth.cli import main
from agentsynth.edit import Sampling, edit
from agentsynth.errors import BadInput
from agentsynth.export import Options, export
from agentsynth.gate import GateSettings
from agentsynth.models import Endpoint
from agentsynth.store import Run
from agentsynth.store.holding_out import hold_out
from tests.edit.priors import ALWAYS, eager, sure
from tests.export.runs import call, fill, rows, say, trajectory, user

EXAM = "Tell me which planet in the solar system has the lovely rings that we can see from here"


def jsonl(path, *records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def swap(data, old=" lovely", new=" fine", **options):
    """Edit with a prior that turns `old` into `new` wherever it may."""
    out = data.with_name(f"out{'.txt' if data.suffix == '.txt' else '.jsonl'}")
    model = eager(new, easy=[old])
    return edit(data, model=model, out=out, sampling=Sampling(**ALWAYS), **options)


def test_untouched_text_stays_byte_for_byte(tmp_path):
    text = "\ufeffOh the lovely  day\t\r\n\r\n```\nthe lovely code\n```\r"
    text += "e\u0301 😀 the lovely\u2028end"
    (tmp_path / "in.txt").write_bytes(text.encode())
    summary = swap(tmp_path / "in.txt")
    wanted = text.replace("lovely", "fine").replace("fine code", "lovely code")
    assert summary.out.read_bytes() == wanted.encode()
    assert "in.txt:1\tchanged\tOh the[ lovely→ fine] day" in summary.log.read_text()


def test_untouched_rows_stay_byte_for_byte(tmp_path):
    same = b'\xef\xbb\xbf{ "text" : "the caf\\u00e9", "n": 1.50 }\r\n\r\n{"id": 2}\r\n'
    same += b'{"text": "On the lovely hill", "split": "test"}\n'
    data = tmp_path / "in.jsonl"
    data.write_bytes(same + b'{"text": "On the lovely sea", "title": "the lovely sea"}\r\n')
    summary = swap(data)
    edited = b'{"text":"On the fine sea","title":"the lovely sea","edited_tokens":1}\r\n'
    assert summary.out.read_bytes() == same + edited
    assert (summary.rows, summary.edited, summary.unedited) == (4, 1, {"no_text": 1, "held_out": 1})


@pytest.mark.parametrize("name", ["in.csv", "in.json", "in.jsonl.gz"])
def test_other_containers_become_jsonl(tmp_path, name):
    records = [{"id": "a", "text": "On the lovely sea"}, {"id": "b", "text": "On the hill"}]
    content = {
        "in.csv": b"id;text\r\na;On the lovely sea\r\nb;On the hill\r\n",
        "in.json": json.dumps(records, indent=1).encode(),
        "in.jsonl.gz": gzip.compress("\n".join(map(json.dumps, records)).encode()),
    }
    (tmp_path / name).write_bytes(content[name])
    edited = {"id": "a", "text": "On the fine sea", "edited_tokens": 1}
    assert rows(swap(tmp_path / name).out) == [edited, records[1]]


def test_a_text_of_many_windows_is_edited_to_its_end(tmp_path):
    summary = swap(jsonl(tmp_path / "in.jsonl", {"text": "See the lovely sea. " * 200}))
    assert rows(summary.out)[0]["text"] == "See the fine sea. " * 200


@pytest.mark.parametrize(("temperature", "rate"), [(1, 0.005), (1.5, 0.0355), (3, 0.2138)])
def test_selected_tokens_change_at_the_rate_that_the_temperature_gives(tmp_path, temperature, rate):
    data = jsonl(tmp_path / "in.jsonl", {"text": "See the lovely sea. " * 3000})
    model = sure(" fine", " calm", easy=[" lovely"])
    sampling = Sampling(temperature=temperature)
    summary = edit(data, model=model, out=tmp_path / "out.jsonl", sampling=sampling)
    tokens = summary.tokens
    assert (tokens.scored, tokens.selected, tokens.protected) == (15_000, 3000, 0)
    assert tokens.histogram == [0, 0, 12_000, 0, 0, 0, 0, 0, 0, 0, 3000]
    assert tokens.changed == 3000 - summary.out.read_text().count("lovely")
    assert tokens.changed == pytest.approx(3000 * rate, abs=3 * (3000 * rate) ** 0.5)


def test_p_and_top_k_bound_the_edit(tmp_path):
    def words(**sampling):
        data = jsonl(tmp_path / "in.jsonl", {"text": "See the lovely sea. " * 50})
        model = sure(" fine", " calm", easy=[" lovely"])
        edit(data, model=model, out=out, sampling=Sampling(temperature=100, **sampling))
        return set(rows(out)[0]["text"].split()) - {"See", "the", "sea."}

    out = tmp_path / "out.jsonl"
    assert words() == {"lovely", "fine", "calm"}
    assert words(top_k=2) == {"lovely", "fine"}
    assert words(p=0.996) == {"lovely"}


def test_edits_follow_from_the_seed_and_not_from_order_or_company(tmp_path):
    def edited(records, seed=0):
        data, sampling = jsonl(tmp_path / "in.jsonl", *records), Sampling(temperature=3, seed=seed)
        edit(data, model=sure(" fine"), out=tmp_path / "out.jsonl", sampling=sampling)
        return rows(tmp_path / "out.jsonl")

    records = [{"text": f"{n}, go and see the lovely sea with the waves"} for n in range(60)]
    first = edited(records)
    assert first != records
    assert edited(records[::-1]) == first[::-1]
    assert edited(records[20:25]) == first[20:25]
    assert edited(records, seed=1) != first


def test_two_edits_cannot_spell_a_negation_between_them(tmp_path):
    data = jsonl(tmp_path / "in.jsonl", {"text": "See the wonderful sea"})
    model = eager(" no", "t", " n", "ot", easy=[" wonderf", "ul"])
    for seed in range(12):
        sampling = Sampling(seed=seed, **ALWAYS)
        summary = edit(data, model=model, out=tmp_path / "out.jsonl", sampling=sampling)
        assert summary.tokens.changed
        assert " not " not in rows(summary.out)[0]["text"]


CALL = {"name": "note", "arguments": {"text": "a mug"}}
TAGGED = f"<tool_call>{json.dumps(CALL)}</tool_call>"
ASKED, RESULT, SAID = 'Note the "odd" lovely mug', "it is a mug", "What a lovely thing"
CONVERSATIONS = {
    "openai": {
        "messages": [
            {"role": "system", "content": "Be the lovely shop"},
            {"role": "user", "content": [{"type": "text", "text": ASKED}]},
            {"role": "assistant", "tool_calls": [{"id": "c", "function": CALL}]},
            {"role": "tool", "tool_call_id": "c", "content": RESULT},
            {"role": "assistant", "content": SAID},
        ]
    },
    "hermes": {
        "system": "Be the lovely shop",
        "conversations": [
            {"from": "human", "value": ASKED},
            {
                "from": "gpt",
                "value": f"<think>Use the lovely tool</think>{TAGGED}",
            },
            {"from": "tool", "value": RESULT},
            {"from": "gpt", "value": SAID},
        ],
    },
    "json text": {
        "prompt": json.dumps([{"role": "user", "content": ASKED}]),
        "completion": json.dumps([{"role": "assistant", "content": SAID}]),
    },
    "repeated": {"system": SAID, "instruction": SAID, "input": SAID, "output": SAID},
}


@pytest.mark.parametrize("name", CONVERSATIONS)
def test_a_conversation_keeps_its_format_and_only_its_prose_changes(tmp_path, name):
    record = CONVERSATIONS[name] | {"title": SAID}
    (row,) = rows(swap(jsonl(tmp_path / "in.jsonl", record)).out)
    wanted = json.loads(
        json.dumps(record).replace("lovely", "fine").replace("fine shop", "lovely shop")
    )
    wanted |= {key: record[key] for key in ("system", "title") if key in record}
    assert row.pop("family").startswith("opening/")
    assert row.pop("edited_tokens") == json.dumps(wanted).count("fine")
    assert row == wanted


def test_a_word_that_a_later_call_uses_is_kept(tmp_path):
    record = json.loads(json.dumps(CONVERSATIONS["openai"]).replace('"a mug"', '"LOVELY"'))
    summary = swap(jsonl(tmp_path / "in.jsonl", record))
    assert rows(summary.out) == [record]
    assert (summary.tokens.selected, summary.tokens.protected) == (2, 2)


def test_rows_that_must_not_be_edited_are_copied_and_counted(tmp_path):
    chat = {"instruction": ASKED, "output": SAID}
    records = [
        chat | {"split": "test"},
        chat | {"reward": 0},
        {"prompt": ASKED, "chosen": SAID, "rejected": "No."},
        {"unknown": SAID},
    ]
    summary = swap(jsonl(tmp_path / "in.jsonl", *records))
    assert rows(summary.out) == records
    assert summary.unedited == {"held_out": 1, "failed": 1, "compared": 1, "unknown_format": 1}


def test_an_edit_that_fails_the_gate_is_undone(tmp_path):
    record = {"instruction": "Help me", "output": "I have checked your order."}
    summary = swap(jsonl(tmp_path / "in.jsonl", record), " checked", " cancelled")
    assert rows(summary.out) == [record]
    assert (summary.tokens.changed, summary.tokens.undone) == (0, 1)
    assert "in.jsonl:1\tedit_fails_gate\tcutting, unbacked_claim" in summary.log.read_text()


@pytest.mark.parametrize("easy", [[" lovely"], None], ids=["still found", "disguised"])
def test_an_evaluation_item_is_not_edited(tmp_path, easy):
    summary = edit(
        jsonl(tmp_path / "in.jsonl", {"text": EXAM}),
        model=eager(" fine", easy=easy),
        out=tmp_path / "out.jsonl",
        sampling=Sampling(**ALWAYS),
        against=[jsonl(tmp_path / "exam.jsonl", {"question": EXAM})],
        gate=GateSettings(decontaminate={"embeddings": False}),
    )
    assert rows(summary.out) == [{"text": EXAM}]
    assert summary.unedited == {"already_fails_gate": 1}


def test_a_run_gives_its_kept_turns_and_they_never_pass_for_human(tmp_path):
    turns = [user(ASKED), *call("get_order", {}, "Error: none", error=True), say(SAID)]
    held_out = trajectory("exam", [user(ASKED), say(SAID)], split="held_out")
    with Run.open(tmp_path / "run", create=True) as run:
        summary = swap(fill(run, [trajectory("mug", turns), held_out]).folder)
        (row,) = rows(summary.out)
        assert [message.get("weight") for message in row["messages"]] == [None, None, 0, None, 1]
        assert (row["messages"][-1]["content"], row["family"]) == ("What a fine thing", "mug")
        with pytest.raises(BadInput, match="1 not_human"):
            export(run, tmp_path / "mixed", Options("trl", human=[summary.out]))


def test_bare_messages_come_out_as_one_row_for_each_conversation(tmp_path):
    talk = [{"role": "user", "content": "Hello"}, {"role": "assistant", "content": SAID}]
    data = jsonl(tmp_path / "in.jsonl", *(m | {"session_id": s} for s in "ab" for m in talk))
    written = rows(swap(data).out)
    assert [len(row.get("messages", ())) for row in written] == [2, 2]
    assert all(row["edited_tokens"] for row in written)


def test_a_task_held_out_since_the_gate_is_not_written(tmp_path):
    talks = [trajectory(name, [user(name), say(SAID)]) for name in ("mug", "exam")]
    with Run.open(tmp_path / "run", create=True) as run:
        hold_out(fill(run, talks), ["exam"])
        assert [row["meta"]["family"] for row in rows(swap(run.folder).out)] == ["mug"]


@pytest.mark.parametrize(("change", "scored"), [({}, 6), ({"seed": 1}, 10), ({"model": "b"}, 10)])
def test_an_interrupted_edit_scores_only_what_is_left(tmp_path, monkeypatch, change, scored):
    def attempt(name, limit=None, model="a", seed=0):
        def score(texts, *options):
            for scores in sure(" fine").score(texts, *options):
                if len(seen) == limit:
                    raise KeyboardInterrupt
                seen.append(scores.text)
                yield scores

        seen.clear()
        scorer = nullcontext(SimpleNamespace(score=score))
        monkeypatch.setattr("agentsynth.edit.editing.open_scorer", lambda *_: scorer)
        sampling = Sampling(temperature=5, seed=seed)
        done = edit(
            data, model=Endpoint(model=f"hf:{model}"), out=tmp_path / name, sampling=sampling
        )
        return done.out.read_text(), done.log.read_text(), done.tokens

    seen, records = [], ({"text": f"{n}, go and see the lovely sea"} for n in range(10))
    data = jsonl(tmp_path / "in.jsonl", *records)
    unbroken = attempt("unbroken.jsonl", **change)
    with pytest.raises(KeyboardInterrupt):
        attempt("out.jsonl", limit=4)
    assert not (tmp_path / "out.jsonl").exists()
    assert attempt("out.jsonl", **change) == unbroken
    assert len(seen) == scored and unbroken[2].changed
    assert not list(tmp_path.glob(".*"))


def test_the_input_is_never_overwritten(tmp_path):
    data = jsonl(tmp_path / "in.jsonl", {"text": "On the lovely sea"})
    (tmp_path / "link.jsonl").hardlink_to(data)
    for out in (data, tmp_path / "link.jsonl"):
        with pytest.raises(BadInput, match="would overwrite"):
            edit(data, model=eager(" fine"), out=out)


def test_a_failure_leaves_an_earlier_output_whole(tmp_path):
    data = jsonl(tmp_path / "in.jsonl", {"text": "On the lovely sea"})
    earlier, model = swap(data).out.read_bytes(), eager(" calm")
    model.prior.read = lambda *_: 1 / 0
    with pytest.raises(ZeroDivisionError):
        edit(data, model=model, out=tmp_path / "out.jsonl")
    assert (tmp_path / "out.jsonl").read_bytes() == earlier
    assert len(list(tmp_path.iterdir())) == 3


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("in.jsonl", b'{"text": "a"}\n{"text"\n', [], "in.jsonl:2"),
        ("in.jsonl", b'{"prompt": "a", "completion": "b"}', ["--field", "prompt"], "Leave out"),
        ("in.json", b'{"train": ["a b"], "test": ["c d"]}', [], "holds test and train"),
        ("in.txt", b"caf\xe9", ["--out", "out.txt"], "in.txt:1 is not UTF-8"),
        ("in.txt", b"\n", ["--out", "out.txt"], "nothing to edit"),
        ("in.txt", b"text", [], "is a .txt file"),
        ("in.jsonl", b'{"text": "a"}', ["--field", "body"], "no text under 'body'"),
        ("in.jsonl", b'{"text": "a"}', ["--p", "99"], "--p is a probability"),
    ],
)
def test_bad_input_is_refused_before_a_model_is_loaded(
    tmp_path, monkeypatch, name, content, options, message
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / name).write_bytes(content)
    arguments = ["edit", name, "--model", "hf:./absent", "--out", "out.jsonl", *options]
    done = CliRunner().invoke(main, arguments)
    assert (done.exit_code, message in done.output) == (2, True)


@pytest.mark.opt_in
def test_a_real_model_edits_easy_words_and_no_facts(tmp_path):
    facts = "I will not refund order AB-1042, of twenty-five dollars."
    (tmp_path / "in.txt").write_text(f"{facts} Please let me know. {facts} We look forward to it.")
    model = [
        "--model",
        "hf:HuggingFaceTB/SmolLM2-135M-Instruct",
        "--p",
        "0.5",
        "--temperature",
        "50",
    ]
    arguments = ["edit", tmp_path / "in.txt", "--out", tmp_path / "out.txt", "--json", *model]
    done = CliRunner().invoke(main, map(str, arguments))
    tokens, edited = json.loads(done.stdout)["tokens"], (tmp_path / "out.txt").read_text()
    assert 0 < tokens["changed"] <= tokens["selected"] - tokens["protected"]
    assert [edited.count(fact) for fact in (" not", "AB-1042", "twenty-five dollars")] == [2, 2, 2]


def test_the_command_reports_selected_and_changed_apart(tmp_path, monkeypatch):
    scorer = nullcontext(sure(" fine", easy=[" lovely", " five"]))
    monkeypatch.setattr("agentsynth.edit.editing.open_scorer", lambda *_: scorer)
    data = jsonl(tmp_path / "in.jsonl", {"body": "See the lovely five\x1b" * 100})
    arguments = ["edit", data, "--model", "hf:any", "--out", tmp_path / "out.jsonl"]
    printed = " ".join(CliRunner().invoke(main, map(str, arguments)).stdout.split())
    changed = (tmp_path / "out.jsonl").read_text().count("fine")
    assert "tokens in the field body" in printed
    assert "0.99 to 1.00 200 " in printed
    assert re.search(rf"Selected \(p ≥ 0.99\) 200 .* protected 100 .* Changed {changed} ", printed)
