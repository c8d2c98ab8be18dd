from pathlib import Path

import pytest

from agentsynth.errors import BadInput
from agentsynth.records import Drop
from agentsynth.review import listing
from agentsynth.review.desk import Desk
from agentsynth.review.entries import read_entries
from agentsynth.review.search import Search
from agentsynth.store import Run
from agentsynth.store.gatings import Verdicts
from agentsynth.store.ledger import Decision, Ledger
from agentsynth.store.vocabulary import BLOCK
from tests.export.runs import fill, say, trajectory, user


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


SAID = {3: 'A Zebra\'s "50%"\nÉté', BLOCK + 3: "我要退款", 2 * BLOCK + 3: "zebras"}


@pytest.fixture
def blocks(tmp_path):
    """Two full blocks, and the start of a third."""
    with Run.open(tmp_path / "blocks", create=True) as run:
        for n in range(2 * BLOCK + 9):
            run.add_trajectory(n, trajectory(f"t{n}", [user(SAID.get(n, "Hi")), say("So. " * 40)]))
        run.commit()
        yield run


def rows_read(run, query):
    """How many conversations a search has to look into."""
    conditions = " AND ".join(Search(desk(run)).compile(query).indexed)
    return run.db.execute(f"SELECT count(*) FROM trajectories WHERE {conditions}").fetchone()[0]


def test_a_search_skips_blocks_and_finds_the_same_as_without_their_words(blocks):
    expected = {"EBR": "t3 t515", "a's": "t3", '"a zeb"': "t3", "50%": "t3", "Été": "t3"}
    expected |= {"退": "t259", "要退款": "t259", "z -zebras -role t3": "t3", "yak": "", "%": "t3"}
    assert {query: found(blocks, query) for query in expected} == expected
    assert rows_read(blocks, "yak") == 10
    with blocks.db as db:  # as 0.1.0 stored it
        db.execute("DROP TABLE vocabularies")
        db.execute("DROP TRIGGER vocabulary_insert")
        db.execute("DROP TRIGGER vocabulary_update")
    assert {query: found(blocks, query) for query in expected} == expected
    assert rows_read(fill(blocks, []), "yak") == 10


def test_a_search_finds_rows_that_changed_or_took_the_place_of_others(blocks):
    blocks.db.execute(
        "UPDATE trajectories SET data = replace(data, 'Zebra', 'Yak') WHERE rowid = 4"
    )
    blocks.db.execute("DELETE FROM trajectories WHERE rowid > ?", (BLOCK + 9,))
    blocks.add_trajectory(999, trajectory("new", [user("A yak")]))
    assert found(blocks, "yak") == "t3 new"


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
