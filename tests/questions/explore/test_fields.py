"""`fields`."""

import polars as pl
import pytest

import termchurn
from termchurn import UsageError


def test_fields_are_listed_with_their_types_and_commonest_values(river_store, river_records):
    rows = {row["field"]: row for row in river_store.fields().to_dicts()}
    assert (rows["created"]["type"], rows["created"]["least"]) == (
        "DATE",
        min(each["created"] for each in river_records),
    )
    holders = {label: sum(label in record["labels"] for record in river_records) for label in "xyz"}
    assert dict(zip(rows["labels"]["commonest"], rows["labels"]["counts"], strict=True)) == holders
    assert rows["labels"]["documents"] == sum(bool(record["labels"]) for record in river_records)


def test_fields_do_not_pass_for_groups_or_for_dates(tmp_path):
    fields = {"party": ["A", "B"], "group_name": ["x", "y"], "version": ["1.2.10", "1.5.10"], "year": [1999, 2001]}
    fields["seen"] = [["01/03/2024"], ["02/03/2024"]]
    store = termchurn.run(pl.DataFrame({"text": ["red fox", "fox"], **fields}), store=tmp_path, group_by="party")
    assert store.trend("red", "party").select("bucket", "tf").rows() == [("A", 1), ("B", 0)]
    for condition in ("version = '1.5.10' AND year > 2000", "version <> '1.2.10'"):
        assert store.count(["red", "fox"], where=condition)["tf"].to_list() == [0, 1]
    for condition in ("year > 0 AND version >= '2010-01-01'", "seen[1] < '2024-01-01'"):
        with pytest.raises(UsageError, match="--date-format"):
            store.count("fox", where=condition)
