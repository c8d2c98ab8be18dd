from itertools import groupby

import pytest
from tokenizers import Tokenizer

from agentsynth.errors import BadInput
from agentsynth.export import Options, export
from tests.export.runs import TEMPLATE, call, fill, rows, say, shop, trajectory, user


def chat(name, question="Hello", answer="Hi.", outcome="passed", **fields):
    return trajectory(name, [user(question), say(answer)], outcome, tools=[], system="", **fields)


@pytest.fixture
def render(run, tmp_path, tokenizer):
    def render(trajectories, format="text", edit=("", ""), **options):
        assert edit[0] in TEMPLATE.read_text()
        template = tmp_path / "template.jinja"
        template.write_text(TEMPLATE.read_text().replace(*edit, 1))
        options = Options(format, tokenizer=tokenizer, chat_template=template, **options)
        return export(fill(run, trajectories), tmp_path / "out", options)

    return render


def test_text_is_cut_where_the_reply_starts(render):
    summary = render([chat("a")])
    (row,) = rows(summary.files["train"])
    assert row["prompt"] == "<|im_start|>user\nHello<|im_end|>\n<|im_start|>assistant\n"
    assert row["completion"] == "Hi.<|im_end|>"
    assert summary.longest == len("user\nHello\nassistant\nHi.\n") + 4


def test_a_row_over_the_budget_is_dropped_and_counted(render):
    summary = render([chat("fits"), chat("long", answer="Hi!!")], max_length=29)
    assert (summary.exported, summary.left_out) == (1, {"too_long": 1})


def test_a_pair_is_dropped_if_its_prompt_or_either_side_is_too_long(render):
    cases = [("Hello", "No."), ("Hello" * 20, "No."), ("Hey", "No." * 20)]
    trajectories = [chat(f"right{n}", question) for n, (question, _) in enumerate(cases)]
    trajectories += [chat(f"wrong{n}", *case, "failed", blame=1) for n, case in enumerate(cases)]
    summary = render(trajectories, "trl-dpo", max_length=50)
    assert (summary.exported, summary.left_out) == (1, {"too_long": 2})


def test_a_template_that_rewrites_the_prompt_is_caught(render):
    last_thought_only = (
        "if message.reasoning_content",
        "if message.reasoning_content and loop.revindex < 3",
    )
    thinking = [user("Look."), *call("get_order", {}, reasoning="Hm."), say("Paid.")]
    summary = render([trajectory("a", thinking)], edit=last_thought_only)
    assert (summary.exported, summary.left_out) == (1, {"mis_masked": 1})


@pytest.mark.parametrize(("reasoning", "left_out"), [(True, {"mis_masked": 1}), (False, {})])
def test_dropping_reasoning_turns_thinking_off(render, reasoning, left_out):
    opening = "'<|im_start|>assistant\\n'"
    opens_a_thought = (opening, f"{opening} + ('' if enable_thinking is false else '<think>')")
    thought = chat("thought")
    thought.turns[1].reasoning = "Hm."
    summary = render([chat("plain"), thought], "trl", opens_a_thought, reasoning=reasoning)
    assert summary.left_out == left_out
    told = rows(summary.files["train"])[0].get("chat_template_kwargs")
    assert told == (None if reasoning else {"enable_thinking": False})


def test_a_token_across_the_boundary_is_counted(render):
    summary = render([chat("a"), chat("b", answer="\nHi.")])
    assert summary.losses == {"token_spans_prompt_and_target": 1}


@pytest.mark.parametrize(
    ("edit", "losses", "left_out"),
    [
        (("if message.reasoning_content", "if false"), {"template_drops_reasoning": 1}, {}),
        (
            ("message.content }}", "message.content if not message.tool_calls }}"),
            {"template_drops_text": 1},
            {},
        ),
        (
            ("message.tool_calls or []", "(message.tool_calls or [])[:1]"),
            {},
            {"template_drops_calls": 1},
        ),
        (
            (
                "message.content }}",
                "raise_exception('no') if message.content == 'We are.' else message.content }}",
            ),
            {},
            {"template_refused": 1},
        ),
    ],
)
def test_what_a_template_loses_is_counted(render, edit, losses, left_out):
    summary = render(shop(), edit=edit)
    assert (summary.losses, summary.left_out) == (losses, left_out)


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (("if tools", "if false"), "does not print the tool list"),
        (("message.tool_calls or []", "[]"), "does not print tool calls"),
        (("endfor", "endwhat"), "not valid Jinja"),
        (("message.content }}", "message.__class__.__mro__ }}"), "template_refused"),
    ],
)
def test_an_unfit_template_writes_nothing(render, tmp_path, edit, cause):
    with pytest.raises(BadInput, match=cause):
        render(shop(), edit=edit)
    assert list((tmp_path / "out").glob("*")) == []


def test_a_folder_without_a_tokenizer_is_refused(run, tmp_path):
    with pytest.raises(BadInput, match=r"needs tokenizer\.json"):
        export(fill(run, shop()), tmp_path / "out", Options("trl", tokenizer=str(tmp_path)))


def test_tokens_carry_loss_on_kept_turns_only(render, tokenizer):
    turns = [user("Look."), *call("get_order", {}, "Error: no", error=True), say("None found.")]
    summary = render([trajectory("a", [*turns, user("Bye"), say("Bye.")])], "tokens", whole=True)
    (row,) = rows(summary.files["train"])
    decode = Tokenizer.from_file(f"{tokenizer}/tokenizer.json").decode
    runs = groupby(row["labels"], key=lambda label: label != -100)
    trained = [decode(list(ids), skip_special_tokens=False) for is_loss, ids in runs if is_loss]
    assert trained == ["None found.<|im_end|>", "Bye.<|im_end|>"]
    pairs = zip(row["input_ids"], row["labels"], strict=True)
    assert all(label in (id, -100) for id, label in pairs)
    assert "Error: no" in decode(row["input_ids"])


@pytest.mark.parametrize(("whole", "left_out"), [(True, {"mis_masked": 2}), (False, {})])
def test_tokens_refuse_a_conversation_whose_earlier_turns_are_rewritten(render, whole, left_out):
    last_thought_only = (
        "if message.reasoning_content",
        "if message.reasoning_content and loop.last",
    )
    turns = [user("Hello"), say("Hi.", reasoning="Hm."), user("Bye"), say("Bye.")]
    summary = render([trajectory("a", turns), chat("b")], "tokens", last_thought_only, whole=whole)
    assert summary.left_out == left_out
