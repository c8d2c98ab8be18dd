import random

import pytest

from agentsynth.gate.dedup import CROWD
from agentsynth.gate.semantic import HELD
from tests.gate.talk import TOOLS, chat, gate, read, refund, say, talk, user

POLICY = "You serve the customers of a small shop, and are brief and polite. " * 60
QUESTION = "I would like to know how long the delivery of my new kettle usually takes"
ANSWER = "Delivery of a kettle usually takes a few working days, depending on the weather"


def dedup(folder, trajectories, **settings):
    return gate(folder, trajectories, only=["dedup"], **settings)


def gibberish(seed, count=12):
    rng = random.Random(seed)
    return " ".join("".join(rng.choices("bcdfgklmprstvz", k=6)) for _ in range(count))


def test_a_copy_names_the_sample_that_was_kept(tmp_path):
    reworded = chat("c", f"Hi, {QUESTION.replace('would like', 'want')}?", f"{ANSWER}!")
    gated = dedup(tmp_path, [chat("a", QUESTION, ANSWER), chat("b", QUESTION, ANSWER), reworded])
    assert gated.reasons == {"b:1": "exact_duplicate", "c:1": "near_duplicate"}
    assert all(drop["evidence"].endswith("a:1") for drop in gated.rejected)


def test_chinese_rewording(tmp_path):
    one = chat("a", "我想知道新买的水壶大概多久可以送到", "水壶通常几个工作日就能送到")
    other = chat("b", "你好，我想知道新买的水壶大约多久可以送到？", "水壶通常几个工作日就能送达。")
    assert dedup(tmp_path, [one, other]).kept == ["a:1"]


@pytest.mark.parametrize("where", ["system", "user"])
def test_a_long_shared_text_makes_nothing_similar(tmp_path, where):
    system, preamble = (POLICY, "") if where == "system" else ("", POLICY)
    tasks = [chat(f"t{n}", preamble + gibberish(n), system=system) for n in range(50)]
    assert len(dedup(tmp_path, tasks).kept) == 50


def test_nothing_goes_for_the_sake_of_a_dropped_sample(tmp_path):
    words = gibberish(0, 30).split()
    a, b, c = (
        chat(name, " ".join(words[at : at + 20]))
        for name, at in zip("abc", (0, 5, 10), strict=True)
    )
    assert dedup(tmp_path / "bc", [b, c]).kept == ["b:1"]
    assert dedup(tmp_path, [a, b, c]).kept == ["a:1", "c:1"]


@pytest.mark.parametrize("threshold", [0.5, 1.0])
def test_very_short_texts(tmp_path, threshold):
    texts = ["cat", "dog", "cat", "退款", "改签"]
    chats = [chat(f"t{n}", text) for n, text in enumerate(texts)]
    assert dedup(tmp_path, chats, dedup={"threshold": threshold}).reasons == {
        "t2:1": "exact_duplicate"
    }


def pair(one, other, answer=ANSWER):
    return [chat(name, f"{QUESTION} {end}", answer) for name, end in (("a", one), ("b", other))]


DISTINCT = {
    "an argument": [talk(n, user(QUESTION), refund(amount=a)) for n, a in (("a", 10), ("b", 100))],
    "a result": [
        talk(n, user(QUESTION), read(result=r), say(ANSWER), modes=("m",)) for n, r in ("ax", "by")
    ],
    "a decimal point": pair("at 1.5 kg", "at 15 kg"),
    "a sign": pair("at -5 degrees", "at 5 degrees"),
    "a currency": pair("for €5", "for £5"),
    "a number in words": pair("for two", "for three"),
    "a Chinese number": pair("我要三个", "我要五个"),
    "a negation": pair("if I do pay", "if I don't pay"),
    "a Chinese negation": pair("我要发票", "我不要发票"),
    "a place": pair("to Paris", "to Porto"),
    "the subject": [
        chat(s, f"tell me about {s}s", f"Well, {s}s are popular pets") for s in ("cat", "dog")
    ],
    "a drawn slot": [chat(s, f"{QUESTION} in {s}", template="wait") for s in ("red", "blue")],
    "a failure mode": [chat("a", QUESTION), chat("b", QUESTION, modes=("outage",))],
    "the system text": [
        chat("a", QUESTION, system=POLICY),
        chat("b", QUESTION, system=POLICY + "!"),
    ],
    "the tools": [chat("a", QUESTION, tools=TOOLS), chat("b", QUESTION, tools=TOOLS[:1])],
    "the earlier request": [
        talk(n, user(gibberish(n)), say("Sure?"), user("Yes."), say("Good.")) for n in "ab"
    ],
}


@pytest.mark.parametrize("difference", DISTINCT)
def test_samples_that_differ_are_never_merged(tmp_path, difference):
    gated = gate(tmp_path, DISTINCT[difference], only=["dedup", "semantic"])
    last = DISTINCT[difference][-1]
    target = max(at for at, turn in enumerate(last.turns) if turn.role == "assistant")
    assert f"{last.id}:{target}" in gated.kept


def test_minhash_finds_copies_in_a_crowd(tmp_path):
    crowd = [chat(f"t{n}", gibberish(n)) for n in range(2 * CROWD)]
    copies = [chat(f"copy{n}", gibberish(n) + " please do") for n in (0, CROWD - 1, CROWD + 9)]
    assert list(dedup(tmp_path, crowd + copies).reasons) == [f"{copy.id}:1" for copy in copies]


def test_paraphrases_are_semantic_duplicates(tmp_path):
    chats = [
        chat("a", "How can I reset my password?", "Use the link on the login page."),
        chat("b", "What are the steps for resetting my password?", "Use the login page's link."),
        chat("c", "How can I close my account?", "Use the link on the login page."),
    ]
    assert gate(tmp_path, chats, only=["dedup", "semantic"]).reasons == {"b:1": "same_meaning"}


def test_an_english_model_is_not_applied_to_chinese(tmp_path):
    gated = gate(tmp_path, [chat("a", "餐厅推荐"), chat("b", "航班延误")], only=["semantic"])
    assert gated.kept == ["a:1", "b:1"]
    assert "embeddings: multilingual" in gated.notes


def test_a_missing_model_is_reported_and_only_sought_when_needed(tmp_path):
    settings = {"only": ["semantic"], "embeddings": str(tmp_path / "absent")}
    assert "semantic" not in gate(tmp_path, [chat("a", "cat")], **settings).gating.not_run
    gated = gate(tmp_path, [chat("b", "dog")], **settings)
    assert "model.onnx" in gated.gating.not_run["semantic"]
    assert "semantic" not in gated.gating.dropped


def test_an_endpoint_embeds_each_text_once_ever(tmp_path, server):
    def answer(_, body):
        vectors = ([1, 0] if "退" in text else [0, 1] for text in body["input"])
        return {"data": [{"index": n, "embedding": v} for n, v in enumerate(vectors)][::-1]}

    server.answer = answer
    settings = {"only": ["semantic"], "embeddings": {"model": "e", "base_url": server.url}}
    chats = [chat("a", "退款"), chat("b", "退钱"), chat("c", "改签")]
    assert gate(tmp_path, chats, **settings).reasons == {"b:1": "same_meaning"}
    assert gate(tmp_path, **settings).reasons == {"b:1": "same_meaning"}
    sent = [text for _, body in server.requests for text in body["input"]]
    assert sorted(sent) == sorted(["退款", "退钱", "改签", "Noted."])


@pytest.mark.parametrize("kept", [3, HELD, HELD + 3])
def test_a_duplicate_in_meaning_is_found_whichever_batch_its_original_was_in(
    tmp_path, server, monkeypatch, kept
):
    letters = "abcdefghijklmnop"[:kept]

    def answer(_, body):
        vectors = ([text[0] == letter for letter in f"{letters}N"] for text in body["input"])
        return {"data": [{"index": n, "embedding": [*map(int, v)]} for n, v in enumerate(vectors)]}

    server.answer = answer
    monkeypatch.setattr("agentsynth.gate.pipeline.BATCH", 1)
    chats = [chat(letter * n, letter * n) for n in (1, 2) for letter in letters]
    embeddings = {"model": "e", "base_url": server.url}
    gated = gate(tmp_path, chats, only=["semantic"], embeddings=embeddings)
    assert gated.kept == [f"{letter}:1" for letter in letters]
    assert gated.reasons == {f"{letter * 2}:1": "same_meaning" for letter in letters}
