from collections import Counter

from tests.gate.talk import chat, gate


def balance(folder, trajectories=(), **settings):
    return gate(folder, trajectories, only=["balance"], balance=settings)


def rollouts(task, passed, total=4):
    outcomes = ["passed"] * passed + ["failed"] * (total - passed)
    return [chat(f"{task}.{n}", "Well?", task=task, outcome=o) for n, o in enumerate(outcomes)]


def test_the_cap_per_task_is_on_by_default(tmp_path):
    assert balance(tmp_path, rollouts("t", 10, 10)).reasons == dict.fromkeys(
        ["t.8:1", "t.9:1"], "task_cap"
    )


def test_difficulty_is_only_reported_until_a_mix_is_asked_for(tmp_path):
    tasks = [*rollouts("easy", 4), *rollouts("fair", 2), *rollouts("hard", 1), *rollouts("no", 0)]
    gated = balance(tmp_path, tasks)
    assert len(gated.kept) == 7
    assert "4 always passed, 1 rarely passed, 2 sometimes passed" in gated.notes
    assert "gave none: 1." in gated.notes
    thinned = balance(tmp_path, keep={"always_passed": 0, "rarely_passed": 0})
    assert thinned.kept == ["fair.0:1", "fair.1:1"]


def test_templates_are_named_when_thin_and_capped_when_large(tmp_path):
    sizes = {"refund": 30, "lookup": 9, "cancel": 1}
    chats = [
        chat(f"{t}.{n}", "Well?", scenario="shop", template=t)
        for t in sizes
        for n in range(sizes[t])
    ]
    gated = balance(tmp_path, chats)
    assert len(gated.kept) == 40
    assert "more of: shop/cancel (2.5%)" in gated.notes
    capped = balance(tmp_path, max_cluster_share=0.5)
    assert Counter(s["meta"]["template"] for s in capped.samples) == sizes | {"refund": 10}


def test_logs_are_clustered_by_meaning(tmp_path):
    towns = "Oslo Lima Rome Cairo Paris Delhi Quito Seoul Berlin Madrid".split()
    chats = [chat(f"weather.{t}", f"What is the weather forecast for today in {t}?") for t in towns]
    chats += [chat(f"bank.{k}", f"Show the balance of my {k} account") for k in ("savings", "bank")]
    gated = balance(tmp_path, chats, clusters=2, max_cluster_share=0.5)
    assert Counter(sample.partition(".")[0] for sample in gated.kept) == {"weather": 2, "bank": 2}
