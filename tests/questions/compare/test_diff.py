"""`diff`."""

import random

import duckdb
import pytest
from contrasting import by_ngram, log_likelihood

import termchurn
from termchurn import UsageError
from termchurn.questions.compare import contrasts, folding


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
    assert len(termchurn.Store(store.path, old).search("Steady")) == 9
