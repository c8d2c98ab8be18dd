from pathlib import Path

import pytest

from agentsynth.errors import BadInput
from agentsynth.records import Drop
from agentsynth.review import listing
from agentsynth.review.desk import Desk
from agentsynth.review.entries import read_entries
from agentsynth.review.search import Search
from agentsynth.store.gatings import Verdicts
from agentsynth.store.ledger import Decision, Ledger


def desk(run):
    return Desk(run, Path(), Path())


def found(run, query, order="run order"):
    instalments = listing.find(run, Search(desk(run)).compile(query), order)
    return " ".join(listing.read_row(run, row, None).id for rows in instalments for row in rows)


@pytest.mark.parametrize("common", [0, 100])
def test_filters(gated, common, monkeypatch):
    monkeypatch.setattr("agentsynth.review.search._COMMON", common)
    Ledger(gated.folder).add(
        Decision("right", None, "accept"),
        Decision("hours", 1, "reject"),
        Decision("leak", None, "tag", "see me"),
        Decision("wrong", 3, "note", "why?"),
    )
    expected = {
        "outcome:failed,errored": "wrong broken",
        "mode:transient_error -outcome:failed": "right",
        "mode:transient": "",
        "language:zh": "chinese",
        "task:shop/refund check:end_state": "wrong",
        "stage:dedup": "copy",
        "reason:ngram_overlap": "leak",
        "stage:judge": "",
        "is:kept": "right hours chinese hostile",
        "is:accepted": "right",
        "is:rejected": "hours",
        "is:unreviewed outcome:passed": "copy leak chinese hostile",
        "is:noted": "wrong",
        'tag:"see me"': "leak",
        '"MY KETTLE" -"all set"': "wrong",
        "退款": "chinese",
        "role": "",  # a key of the stored JSON
        "%": "",
        "');--": "",
    }
    assert {query: found(gated, query) for query in expected} == expected
    with pytest.raises(BadInput, match="quotes"):
        found(gated, "http://example")


def test_disputed_is_where_the_judges_votes_did_not_decide(gated):
    verdicts = Verdicts.begin(gated, {})
    reasons = {"right:1": "disputed", "hours:1": "low_score", "copy:1": "no_verdict"}
    verdicts.add_drops(Drop(sample, "judge", reason, "") for sample, reason in reasons.items())
    verdicts.finish(["judge"], {}, [], None)
    assert found(gated, "is:disputed") == "right copy"


def test_instalments_add_up_in_every_order(gated, monkeypatch):
    cases = [(query, order) for query in ("", "e") for order in listing.ORDERS]
    at_once = [found(gated, *case) for case in cases]
    monkeypatch.setattr(listing, "FIRST", 3)
    assert [found(gated, *case) for case in cases] == at_once
    assert found(gated, "", "outcome").startswith("broken wrong right")


def test_the_overview_agrees_with_its_lists(gated):
    episodes, _ = read_entries(gated, desk(gated))
    counted = [entry for entry in episodes if entry.query is not None]
    assert len(counted) == 7
    assert [len(found(gated, e.query).split()) for e in counted] == [int(e.count) for e in counted]
