"""`keyness`."""

import math

import polars as pl
import pytest
from contrasting import by_ngram, log_likelihood
from polars.testing import assert_frame_equal
from rivers import NORTH

import termchurn
from termchurn import UsageError
from termchurn.questions.compare import contrasts


def test_the_known_value_by_documents_and_by_occurrences(tmp_path):
    texts = ["zebra"] * 100 + ["only"] * 8 + ["x"] * 9892 + ["zebra"] * 50 + ["x"] * 19950 + ["zebra zebra"] * 9
    corpus = pl.DataFrame({"text": texts, "side": ["a"] * 10_000 + ["b"] * 20_000 + ["c"] * 9})
    store = termchurn.run(corpus, store=tmp_path, group_by="side")
    for by in ("df", "tf"):
        rows = by_ngram(store.keyness("a", "b", by=by))
        assert list(rows) == ["zebra", "only"]
        assert (rows["zebra"]["log_likelihood"], rows["zebra"]["log_ratio"]) == pytest.approx((69.314718, 2))
        assert rows["only"]["log_ratio"] == pytest.approx(math.log2(8 / 10_000 / (0.5 / 20_000)))
    assert by_ngram(store.keyness("a"))["zebra"]["log_likelihood"] == pytest.approx(
        log_likelihood(100, 1e4, 59, 20_009)
    )
    assert by_ngram(store.keyness("a", by="tf"))["zebra"]["other_count"] == 68
    with pytest.raises(UsageError, match=r"no group 'd'.*'a'"):
        store.keyness("d")
    with pytest.raises(UsageError, match="no other group"):
        store.keyness("a", "a")


def test_a_planted_phrase_leads_dates_and_a_pasted_log(ticket_store):
    rows = ticket_store.keyness("2024-03", limit=10)
    assert rows["ngram"][:2].to_list() == ["mar", "payment gateway timeout"]
    assert not {"payment gateway", "timeout"} & set(rows["ngram"])
    assert "kernel panic at address zero" in ticket_store.keyness("2024-03", by="tf", limit=3)["ngram"]
    assert "payment gateway" in ticket_store.keyness("2024-03", fragments=True)["ngram"]
    assert ticket_store.keyness("2024-03", numbers=True)["ngram"].str.contains("2024-03").any()


def test_a_passage_longer_than_the_ngrams_is_one_row(ticket_store, tickets):
    footer = tickets[3300]["text"].rpartition(". ")[2]
    rows = ticket_store.keyness("2024-02", limit=5)
    assert rows.select("ngram", "n", "count").row(1) == (footer, 14, 30)
    assert rows["count"].to_list().count(30) == 1


def test_a_page_does_not_depend_on_how_many_candidates_were_thinned(demo_store, monkeypatch):
    whole = demo_store.keyness("Federalist", limit=0)
    monkeypatch.setattr(contrasts, "FIRST_CANDIDATES", 1)
    assert demo_store.keyness("Federalist", limit=3, offset=2).equals(whole[2:5])


@pytest.mark.parametrize("by", ["df", "tf"])
def test_keyness_of_slices_has_exact_counts_below_the_cut_off(river_store, north_store, by):
    options = {"by": by, "limit": 0, "fragments": True}
    south = "user.side = 'south'"
    for against, rows in [
        (south, river_store.keyness(where=NORTH, against_where=south, **options)),
        (south, north_store.keyness(against_store=river_store.path, against_where=south, **options)),
        (f"NOT ({NORTH})", river_store.keyness(where=NORTH, **options)),
    ]:
        assert rows["count"].equals(north_store.count(rows["ngram"])[by], check_names=False)
        assert rows["other_count"].equals(river_store.count(rows["ngram"], where=against)[by], check_names=False)
        assert 1 in rows["other_count"]
        assert rows["log_likelihood"].round(6).is_sorted(descending=True)
    assert_frame_equal(river_store.keyness(where=NORTH, **options | {"limit": 7, "offset": 2}), rows[2:9])
    assert set(river_store.keyness(where=NORTH, length=2)["n"]) == {2}
    with pytest.raises(UsageError, match="none to compare"):
        river_store.keyness()


def test_g2_is_that_of_the_whole_table(tmp_path):
    texts = ["zebra"] * 522 + ["x"] * 56 + ["zebra"] * 45 + ["x"] * 455
    store = termchurn.run(pl.DataFrame({"text": texts, "side": [1] * 578 + [2] * 500}), store=tmp_path, workers=1)
    [row] = store.keyness(where="side = 1").to_dicts()
    cells = [(522, 578, 567), (56, 578, 511), (45, 500, 567), (455, 500, 511)]
    assert row["g2"] == pytest.approx(2 * sum(seen * math.log(seen * 1078 / (a * b)) for seen, a, b in cells))
    assert (round(row["g2"]), row["other_percent"]) == (821, 9) and "per_million" not in row
    assert store.keyness(where="side = 1", by="tf")["other_per_million"].to_list() == [90_000]


def test_sides_that_share_documents_are_refused(river_store):
    shared = river_store.where(f"{NORTH} AND tokens > 20").snapshot().documents
    with pytest.raises(UsageError, match=f"share {shared} document"):
        river_store.keyness(where=NORTH, against_where="tokens > 20")
    with pytest.raises(UsageError, match="share"):
        river_store.keyness(where=NORTH, against_store=river_store.path)


def test_keyness_within_a_slice_knows_only_its_documents(river_store, north_store):
    options = {"where": "tokens > 20", "limit": 0, "fragments": True}
    assert_frame_equal(river_store.where(NORTH).keyness(**options), north_store.keyness(**options))
