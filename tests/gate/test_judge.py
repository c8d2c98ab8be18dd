import pytest

from agentsynth.errors import BadInput, InfrastructureError
from agentsynth.gate import Gate, GateSettings
from tests.gate.talk import chat, gate, rows, write_rows


def target(body):
    return body["messages"][0]["content"].partition("<turn_to_grade>")[2].partition("</turn")[0]


def by_keyword(_, body):
    text = target(body)
    if "mute" in text:
        return "I would rather not say."
    if "huge" in text:
        return 400, {"error": {"message": "maximum context length exceeded"}}
    wavering = "iffy" in text and body["temperature"] > 0.5
    return f"It is so.\n**Score:** {2 if 'bad' in text or wavering else 5}"


@pytest.fixture
def judge(tmp_path, server):
    server.answer = by_keyword

    def run(trajectories=(), **settings):
        settings = {"model": "org/judge", "base_url": server.url, "retries": 0} | settings
        return gate(tmp_path, trajectories, only=["judge"], judge=settings)

    return run


def answers(*words):
    return [chat(word, "Well?", word) for word in words]


def review(gated, verdicts):
    queue = gated.folder / "review.jsonl"
    write_rows(queue, [row | {"accept": verdicts.get(row["id"])} for row in rows(queue)])


def test_only_unanimous_votes_decide(judge, server):
    gated = judge(answers("good", "bad", "iffy", "mute", "huge"))
    assert gated.reasons == {
        "bad:1": "low_score",
        "iffy:1": "disputed",
        "mute:1": "no_verdict",
        "huge:1": "no_verdict",
    }
    assert {"iffy:1", "mute:1"} < {row["id"] for row in rows(gated.folder / "review.jsonl")}
    votes = [body for _, body in server.requests if "good" in target(body)]
    assert len({vote["temperature"] for vote in votes}) == 3
    assert len({vote["messages"][0]["content"] for vote in votes}) == 3


def test_people_settle_disputes_and_no_call_is_repeated(judge, server):
    review(
        judge(answers("good", "fine", "iffy")), {"iffy:1": True, "fine:1": False, "good:1": True}
    )
    for _ in range(2):  # the second time, the answers have left the queue for the store
        gated = judge()
        assert gated.kept == ["good:1", "iffy:1"]
        assert gated.gating.dropped["review"] == 1
        assert "agrees with 67% of 3 reviewed samples (kappa 0.00)" in gated.notes
    assert judge(min_score=2).gating.dropped["judge"] == 0
    assert len(server.requests) == 9


def test_a_dead_judge_decides_nothing_and_its_votes_are_kept(judge, server):
    server.answer = lambda path, body: (
        (503, {}) if "late" in target(body) else by_keyword(path, body)
    )
    with pytest.raises(InfrastructureError):
        judge(answers("good", "late"), concurrency=1)
    server.answer = by_keyword
    assert judge().kept == ["good:1", "late:1"]
    assert sum("good" in target(body) for _, body in server.requests) == 3


def test_the_author_may_not_judge_itself(judge, server):
    with pytest.raises(BadInput, match="allow_self"):
        judge([chat("a", "Well?", model="Judge")])
    assert not server.requests
    assert judge(allow_self=True).kept == ["a:1"]
    with pytest.raises(BadInput, match="allow_self"):
        Gate(GateSettings(judge={"model": "m", "base_url": server.url})).expect_data_by("m")


def test_bias_towards_length_is_reported(judge, server):
    server.answer = lambda _, body: f"Score: {target(body).count('word')}"
    gated = judge([chat(f"t{n}", "Well?", "word " * (n % 5 + 1)) for n in range(10)])
    assert "rank correlation: +1.00" in gated.notes


def test_a_reward_model(judge, server):
    server.answer = lambda _, body: {
        "data": [{"data": [[9], [len(body["messages"][-1]["content"])]]}]
    }
    assert judge(answers("no", "lengthy"), kind="reward", min_score=3).kept == ["lengthy:1"]
    assert {path for path, _ in server.requests} == {"/pooling"}


def test_a_failed_spot_check_voids_the_batch(judge):
    good = [chat(f"g{n}", "Well?", f"good {n}", template="lookup") for n in range(70)]
    bad = [chat(f"b{n}", "Well?", f"bad {n}", template="refund") for n in range(30)]
    gated = judge(good + bad, share=0.5, votes=1)
    assert "low_score (mostly with template refund)" in gated.gating.void
    assert all(sample["meta"]["void"] for sample in gated.samples)
    # Judging every sample leaves no unseen defect behind.
    assert judge(votes=1).gating.void is None


def test_a_score_in_an_answer_that_was_cut_off_is_none(judge, server):
    choice = {"message": {"content": "Score: 5, unless"}, "finish_reason": "repetition"}
    server.answer = lambda *_: {"choices": [choice]}
    assert judge(answers("good")).reasons == {"good:1": "no_verdict"}
