import json
from types import SimpleNamespace

import numpy as np
import pytest
from click.testing import CliRunner

from agentsynth.audit import audit as full_audit
from agentsynth.audit import modelled
from agentsynth.audit.buckets import Buckets
from agentsynth.audit.lexical import lexical_figures
from agentsynth.audit.splits import Pool
from agentsynth.audit.splits import Test as MaxT
from agentsynth.cli import main
from agentsynth.errors import BadInput
from agentsynth.progress import SILENT
from agentsynth.text.phrases import Text
from tests.audit.corpora import chats, sentences, write


@pytest.fixture
def audit(tmp_path):
    def audit(data, reference, **options):
        paths = [
            write(tmp_path / f"{name}.{'txt' if isinstance(rows[0], str) else 'jsonl'}", rows)
            for name, rows in (("data", data), ("human", reference))
        ]
        return full_audit(*paths, **{"embeddings": None} | options)

    return audit


def pool_of(data, reference):
    return Pool.of([([*map(Text, data)], [*map(Text, reference)])], seed=0)


@pytest.mark.parametrize("language", ["en", "zh"])
def test_a_small_vocabulary_is_narrower_and_another_sample_is_not(audit, language):
    human = sentences(150, 0, language)
    narrow = audit(sentences(80, 1, language, vocabulary=60), human)
    assert (narrow.verdict, narrow.size) == ("narrower", 80)
    assert narrow.measures["distinct_1"].finding == "narrower"
    assert narrow.measures["length"].finding is None
    alike = audit(sentences(80, 1, language), human)
    assert (alike.verdict, alike.over_used) == ("no_difference", [])


def test_more_variety_than_the_reference_is_only_different(audit):
    assert audit(sentences(80, 1), sentences(80, 0, vocabulary=60)).verdict == "different"


@pytest.mark.parametrize(
    ("language", "formula", "named"),
    [
        ("en", "I'm sorry about order A-{}. ", "i'm sorry about order #"),
        ("zh", "订单{}真的很抱歉，", "订单#真的很抱歉"),
    ],
)
def test_an_over_used_phrase_is_named_whole_and_once(audit, language, formula, named):
    data = [formula.format(n) * (n % 2) + s for n, s in enumerate(sentences(80, 1, language))]
    result = audit(data, sentences(80, 0, language))
    assert [(p.text, p.share, p.reference_share) for p in result.over_used] == [(named, 0.5, 0)]
    assert named in result.summary


def test_a_light_edit_does_not_differ_from_its_original(audit):
    original = sentences(80, 0)
    edited = [
        " ".join([*text.split()[:-1], new.split()[0]])
        for text, new in zip(original, sentences(80, 1), strict=True)
    ]
    assert audit(edited, original).verdict == audit(original, original).verdict == "no_difference"


def test_false_alarms_are_bounded_over_all_measures_together():
    labels = pool_of(["a"] * 30, ["b"] * 30).splits[:200].astype(float)
    rng, alarms = np.random.default_rng(0), 0
    for _ in range(400):
        gaps = {str(n): labels @ rng.normal(size=60) for n in range(12)}
        test = MaxT({name: (each, None) for name, each in gaps.items()})
        alarms += min(test.p(name, each[0]) for name, each in gaps.items()) <= 0.05
    assert 8 <= alarms <= 34  # 20 are expected; twelve separate tests would give 184


def test_distinct_n_and_concentration_are_taken_at_an_equal_number_of_words():
    words = [text.split() for text in sentences(900, 0)]
    long = [
        " ".join(a + b + c) for a, b, c in zip(*(words[n:600:3] for n in range(3)), strict=True)
    ]
    pool = pool_of(long, map(" ".join, words[600:800]))
    figures = lexical_figures(pool) | Buckets(pool).figures()
    for name in "distinct_1", "fullest_buckets":
        assert figures[name].data == pytest.approx(figures[name].reference, rel=0.08)
    exact = lexical_figures(pool_of(["a b", "a c"], ["d e", "f g"]))["distinct_1"]
    assert (exact.data, exact.reference) == (0.75, 1)


def test_perplexity_counts_the_first_token_and_the_tail_is_the_references():
    scores = SimpleNamespace(ends=np.array([1, 2, 4]), logprobs=np.log([np.nan, 1 / 2, 1 / 8]))
    scorer = SimpleNamespace(score=lambda texts: (scores for _ in texts))
    assert modelled.perplexities(["a b"] * 2, scorer, SILENT) == pytest.approx([4, 4])
    pool = pool_of([str(n / 2) for n in range(100)], map(str, range(100)))
    values = np.array([float(text.text) for text in pool.texts])
    tail = modelled.perplexity_figures(values, pool.splits)["perplexity_tail"]
    assert (tail.data, tail.reference, tail.is_high) == (0, 0.1, False)


def test_coverage_is_the_share_of_the_reference_with_data_nearby():
    pool = pool_of(["0"] * 100, ["0", "1"] * 50)
    noise = np.random.default_rng(0).normal(0, 0.01, (200, 8))
    vectors = np.eye(8)[[int(text.text) for text in pool.texts]] + noise
    figure = modelled.coverage_figure(
        vectors / np.linalg.norm(vectors, axis=1)[:, None], pool.splits
    )
    assert 0.4 < figure.data <= 0.5 and figure.reference == pytest.approx(7 / 8, abs=0.01)


def test_measures_that_did_not_run_are_said_so(audit, tmp_path):
    result = audit(sentences(20, 1, "zh"), sentences(20, 0, "zh"), embeddings="english")
    assert "only English" in result.not_run["embedding coverage"]
    assert not {"perplexity", "embedding_coverage"} & result.measures.keys()
    assert "Not measured: perplexity and embedding coverage" in result.summary
    missing = audit(sentences(20, 1), sentences(20, 0), embeddings=str(tmp_path))
    assert "cannot be had" in missing.not_run["embedding coverage"]


def test_scripts_are_matched_and_the_rest_is_counted(audit):
    result = audit(sentences(30, 1) + sentences(40, 1, "zh"), sentences(50, 0))
    assert (result.size, result.verdict) == (30, "no_difference")
    assert result.data.left_out == {"in Chinese, which the other side lacks": 40}
    with pytest.raises(BadInput, match="in the same script"):
        audit(sentences(30, 1, "zh"), sentences(30, 0))


def test_the_side_of_a_conversation_follows_the_reference(audit):
    questions, answers = sentences(20, 1), sentences(20, 2)
    talks = chats(questions, sentences(20, 3))
    rows = [{"question": q, "answer": a} for q, a in zip(questions, answers, strict=True)]
    assert audit(talks, questions).data.field == "user turns"
    assert audit(talks, rows).data.field == "assistant turns"
    assert audit(talks, rows, field="request").reference.field == "question"
    assert audit(talks, chats(questions, answers)).reference.field == "assistant turns"


def test_the_samples_of_a_task_count_once_and_name_their_template(audit):
    rows = [
        {"prompt": [{"role": "user", "content": "Kindly do the needful. " * (n % 2) + text}]}
        | {"completion": [{"role": "assistant", "content": "Done."}]}
        | {"meta": {"task": str(n), "scenario": "shop", "template": f"t{n % 2}", "modes": []}}
        for n, text in enumerate(sentences(60, 1))
    ]
    result = audit([*rows * 3, {"prompt": 1}], sentences(200, 0))
    assert (result.size, result.data.left_out) == (60, {"that could not be read": 1})
    assert result.over_used[0].cited() == '"kindly do the needful" (task shop/t1)'


def test_the_command_writes_json_and_a_page_that_keeps_text_as_text(tmp_path):
    secret = "ghp_" + "x" * 36
    rows = [{"<script>": f"my key is {secret} {text}"} for text in sentences(40, 1)]
    data, human = write(tmp_path / "d.jsonl", rows), write(tmp_path / "h.txt", sentences(40, 0))
    words = ["audit", str(data), f"--reference={human}", "--embeddings=none"]
    done = CliRunner().invoke(main, [*words, "--json", f"--html={tmp_path / 'a.html'}"])
    page = (tmp_path / "a.html").read_text()
    assert json.loads(done.stdout)["verdict"] == "narrower" and "xxxx" not in done.stdout + page
    assert "<script" not in page and "&lt;script&gt;" in page and "not run: name a prior" in page
    assert "Most over-used" in CliRunner().invoke(main, words).stdout
    wrong = CliRunner().invoke(main, [*words, "--field=body"])
    assert wrong.exit_code == 2 and "<script>" in wrong.stderr
