"""`runs`."""

import polars as pl
import pytest
from rivers import NORTH, is_north

import termchurn


def test_runs_and_diff_take_the_slice_of_each_run(river_store, river_records):
    added = [record["id"] for record in river_records[300:] if is_north(record)]
    new, old = river_store.runs(where=NORTH)["documents"]
    assert (new, new - old) == (sum(map(is_north, river_records)), len(added))
    assert river_store.diff(documents=True, limit=0, where=NORTH)["id"].to_list() == added
    row = river_store.diff(where=NORTH, fragments=True, direction="rising").drop_nulls().row(0, named=True)
    assert row["new_count"] == river_store.ngram(row["ngram"], where=NORTH)["df"].item()
    assert row["compared_new"] == row["new_count"] - row["old_count"]


@pytest.mark.parametrize("confined", [False, True])
def test_a_slice_that_only_the_new_run_has(river_store, river_records, confined):
    chosen = river_store.where(f"id = '{river_records[-1]['id']}'", confined=confined)
    assert chosen.runs().select("documents", pl.col("tokens") > 0).rows() == [(1, True), (0, False)]
    assert chosen.diff(documents=True).select("change", "id").rows() == [("added", river_records[-1]["id"])]
    with pytest.raises(termchurn.UsageError, match=r"In run .* slice is empty"):
        chosen.diff()
