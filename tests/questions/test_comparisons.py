"""`keyness` and `diff`."""

import math
import random

import duckdb
import polars as pl
import pytest

import termchurn
from termchurn import UsageError
from termchurn.questions.compare import contrasts, folding


def log_likelihood(count, size, other_count, other_size):
    rate = (count + other_count) / (size + other_size)
    return 2 * sum(c * math.log(c / (s * rate)) for c, s in [(count, size), (other_count, other_size)] if c)


def by_ngram(frame):
    return {row["ngram"]: row for row in frame.to_dicts()}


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


@pytest.fixture
def run_on(tmp_path):
    """Replace some files of a corpus, and run."""
    (tmp_path / "in").mkdir()

    def run(files, **settings):
        for name, counts in files.items():
            (tmp_path / "in" / f"{name}.txt").write_text("".join(f"{text}\n" * count for text, count in counts.items()))
        return termchurn.run(tmp_path / "in", store=tmp_path / "store", docs="line", **settings)

    return run


def test_added_files_are_compared_with_the_old_run(run_on):
    store = run_on({"a": {"steady": 60, "fading": 38, "rare": 2}}, min_count=3)
    first = store.info()["run_id"].item()
    run_on({"b": {"steady": 30, "rare": 9, "novel": 11}}, min_count=3)
    rows = by_ngram(store.diff())
    assert list(rows) == ["fading", "novel", "rare"]
    assert rows["fading"]["log_likelihood"] == pytest.approx(log_likelihood(0, 50, 38, 100))
    assert rows["fading"]["log_ratio"] < 0
    # Either may have occurred twice before.
    for word in ("novel", "rare"):
        assert (rows[word]["old_count"], rows[word]["new_count"]) == (None, 11)
        assert rows[word]["log_likelihood"] == pytest.approx(log_likelihood(9, 50, 2, 100))
    assert store.diff(direction="falling")["ngram"].to_list() == ["fading"]
    assert store.runs().select("documents", "current").rows() == [(150, True), (100, False)]
    assert termchurn.Store(store.path, run=first).entropy("novel")["tf"].item() == 0


def test_changed_files_compare_whole_runs(run_on):
    store = run_on({"a": {"steady": 60, "gone": 37, "slight": 3}}, min_count=3)
    run_on({"a": {"steady": 30, "novel": 20}}, min_count=3)
    rows = by_ngram(store.diff())
    # Under the cut-off, `slight` may be as common as it was.
    assert list(rows) == ["novel", "gone"]
    assert (rows["gone"]["old_count"], rows["gone"]["new_count"]) == (37, None)
    assert rows["gone"]["log_likelihood"] == pytest.approx(log_likelihood(2, 50, 37, 100))

    new, old = store.runs()["run_id"]
    assert by_ngram(store.diff(new, old))["gone"]["log_ratio"] == pytest.approx(-rows["gone"]["log_ratio"])
    run_on({}, breaks="sentence")
    with pytest.raises(UsageError, match="--breaks"):
        store.diff()


def test_at_a_cut_off_of_one_what_is_absent_is_zero(run_on):
    store = run_on({"a": {"steady": 9}}, min_count=1)
    run_on({"b": {"novel": 9}}, min_count=1)
    assert by_ngram(store.diff())["novel"]["old_count"] == 0


def test_diff_lists_the_documents_that_came_and_went(run_on):
    store = run_on({"a": {"kept": 1, "twice": 2, "edited text": 1, "moved": 1}})
    run_on({"a": {"first": 1, "kept": 1, "twice": 1, "edited words": 1}, "b": {"moved": 1}})
    rows = store.diff(documents=True)
    assert rows.select("change", "line").rows() == [("added", 1), ("added", 4), ("removed", 2), ("removed", 4)]
    assert store.diff(documents=True, direction="falling").equals(rows[2:])


def test_a_copied_book_is_folded_from_its_longest_passages(run_on, monkeypatch):
    chance = random.Random(0)
    book = " ".join(chance.choices([f"w{first}{second}" for first in "abcdefgh" for second in "abcdefgh"], k=20_000))
    run_on({"a": {book: 1, "other": 50}}, workers=1)
    store = run_on({"b": {book: 1}}, workers=1)
    folded, sizes = folding.folded, []
    monkeypatch.setattr(folding, "folded", lambda table, *rest: sizes.append(len(table)) or folded(table, *rest))
    rows = store.diff()
    assert max(sizes) <= contrasts.FIRST_CANDIDATES
    assert len(rows) == 20
    assert all(len(ngram.split()) > 100 and ngram in book for ngram in rows["ngram"])


def test_a_run_from_before_a_setting_existed_is_read_with_the_value_that_it_had(run_on):
    store = run_on({"a": {"steady": 9}}, workers=1)
    run_on({"b": {"novel": 9}}, workers=1)
    old = store.runs()["run_id"][1]
    with duckdb.connect(store.path / "runs" / f"{old}.duckdb") as connection:
        connection.execute(
            """UPDATE run SET settings = json_merge_patch(settings, '{"links": null, "markup": null}')"""
        )
    assert store.diff(direction="rising")["ngram"].to_list() == ["novel"]
    assert len(termchurn.Store(store.path, old).kwic("Steady")) == 9
