import math
import os
import unicodedata

import numpy as np
import pytest

from agentsynth.models import Endpoint, ModelRefused
from agentsynth.models.scoring import open_scorer
from agentsynth.models.scoring.spans import locate
from tests import till
from tests.models import tiny

TEXTS = ["Show an order, 请退款 😀 café.\r\n", "", "a", " return the order\n\n", till.TOOLKIT[:900]]


def scored(model, texts, window=2048, **options):
    endpoint = model if isinstance(model, Endpoint) else Endpoint(model=f"hf:{model}")
    with open_scorer(endpoint, window=window) as scorer:
        return list(scorer.score(iter(texts), **options))


def distributions(ids):
    import torch

    with torch.no_grad():
        return tiny.model()(input_ids=torch.tensor([ids])).logits[0].log_softmax(-1).numpy()


def test_a_batch_scores_as_each_text_does_alone(random_model):
    texts = [*TEXTS, till.TOOLKIT[:880]]
    for text, scores in zip(texts, scored(random_model, texts), strict=True):
        encoded = tiny.tokenizer()(text, return_offsets_mapping=True)
        assert list(zip(scores.starts, scores.ends, strict=True)) == encoded.offset_mapping
        if ids := encoded.input_ids:
            expected = [np.nan, *distributions(ids)[range(len(ids) - 1), ids[1:]]]
            np.testing.assert_allclose(scores.logprobs, expected, atol=1e-3)


def test_windows_overlap_and_cut_nothing_off(random_model):
    ids = tiny.tokenizer().encode(till.TOOLKIT)
    (scores,) = scored(random_model, [till.TOOLKIT], window=32)
    assert len(scores.logprobs) == len(ids) and np.isfinite(scores.logprobs[1:]).all()
    second = distributions(ids[24:56])[range(7, 31), ids[32:56]]
    np.testing.assert_allclose(scores.logprobs[32:56], second, atol=1e-3)


def test_candidates_are_text_and_only_for_probable_whole_tokens(random_model):
    text = TEXTS[0] + TEXTS[-1]
    (scores,) = scored(random_model, [text], top_k=8, threshold=1e-4)
    probable = scores.logprobs >= math.log(1e-4)
    assert (probable & ~scores.whole).any() and not probable[1:].all()
    assert list(scores.candidates) == list(np.flatnonzero(probable & scores.whole))
    rows = distributions(tiny.tokenizer().encode(text))
    for index, candidates in scores.candidates.items():
        best = [tiny.tokenizer().decode([each]) for each in np.argsort(-rows[index - 1])[:8]]
        texts = [each for each in best if "\ufffd" not in each and "<|im_" not in each]
        assert [each.text for each in candidates] == texts


@pytest.mark.parametrize(
    ("text", "pieces", "byte_level", "expected"),
    [
        ("a 退b", ["a", "Ġé", "Ģ", "Ģ", "b"], True, ["a", "! 退", "!退", "!退", "b"]),
        ("Hi é退", ["▁Hi", "▁é", "<0xE9>", "<0x80>", "<0x80>"], False, ["!Hi", " é", *["!退"] * 3]),
        ("a e\u0301 b", ["a", "ĠÃ©", "Ġb"], True, ["a", "! e\u0301", " b"]),
        ("a\x04 b,\x04,", ["a", "Ġb", ",,"], True, ["a", " b", "!,\x04,"]),
    ],
)
def test_spans_where_tokens_are_not_the_texts_characters(text, pieces, byte_level, expected):
    spans = zip(*locate(text, pieces, byte_level), strict=True)
    assert [("" if whole else "!") + text[a:b] for a, b, whole in spans] == expected


@pytest.mark.parametrize("answer", [(404, "no such page"), (200, {"tokens": []})])
def test_other_servers_are_refused(stub, answer):
    stub.answer = lambda _: answer
    with pytest.raises(ModelRefused, match="needs a vLLM server"):
        scored(stub.endpoint(), TEXTS)


@pytest.mark.opt_in
def test_vllm_and_transformers_agree():
    """TEST_MODEL is served in float32 at OPENAI_BASE_URL; TEST_WEIGHTS is its id or folder."""
    if "TEST_WEIGHTS" not in os.environ:
        pytest.skip("set TEST_MODEL, TEST_WEIGHTS and OPENAI_BASE_URL")
    server = Endpoint(model=os.environ["TEST_MODEL"], base_url=os.environ["OPENAI_BASE_URL"])
    odd = unicodedata.normalize("NFD", "Crème brûlée <|im_end|>\x04 订单4107帮我退三千五。")
    texts = [*TEXTS, odd, (till.ROOT / "scenarios/shop/policy.md").read_text(), till.TOOLKIT]
    models = (server, os.environ["TEST_WEIGHTS"])
    served, local = (scored(each, texts, 256, top_k=8, threshold=0.5) for each in models)
    gaps, same, selected = [], 0, 0
    for one, other in zip(served, local, strict=True):
        for part in ("starts", "ends", "whole"):
            np.testing.assert_array_equal(getattr(one, part), getattr(other, part))
        np.testing.assert_allclose(one.logprobs, other.logprobs, atol=0.01)
        gaps += list(abs(one.logprobs - other.logprobs)[1:])
        for index in one.candidates.keys() | other.candidates.keys():
            lists = [[x.text for x in each.candidates.get(index, [])] for each in (one, other)]
            same, selected = same + (lists[0] == lists[1]), selected + 1
    print(f"{len(gaps)} tokens, largest gap {max(gaps):.1e}; {same} of {selected} lists the same")
    assert same >= 0.99 * selected > 0
