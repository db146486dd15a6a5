"""`trend`."""

from datetime import date

import pytest

from termchurn import UsageError


@pytest.mark.parametrize(
    ("by", "options", "buckets_of", "empty"),
    [
        ("created:month", {}, lambda record: [record["created"][:7]], ["2024-02"]),
        (
            "created:week",
            {},
            lambda record: [date.fromisoformat(record["created"]).strftime("%G-W%V")],
            ["2024-W06", "2024-W07", "2024-W08"],
        ),
        ("due:month", {"date_format": "%d/%m/%Y"}, lambda record: [f"2024-{record['due'][3:5]}"], []),
        ("Labels", {}, lambda record: set(record["labels"]) or ["(none)"], []),
    ],
)
def test_a_trend_has_the_counts_of_each_bucket(river_store, river_records, by, options, buckets_of, empty):
    expected = {name: [0, 0, 0, 0] for name in empty}
    for record in river_records:
        tf = record["text"].count("red") + record["text"].count("reed")
        for name in buckets_of(record):
            own = 1, len(record["text"].split()), tf, tf > 0
            expected[name] = [a + b for a, b in zip(expected.get(name, [0] * 4), own, strict=True)]
    rows = river_store.trend(["re*d", "absent"], by, **options).filter(pattern="re*d")
    assert {row[1]: list(row[2:6]) for row in rows.rows()} == expected
    assert rows["bucket"].to_list() == sorted(expected, key=lambda name: (name == "(none)", name))
    assert rows["per_million"].to_list() == [
        1e6 * tf / size if size else None for size, tf in rows["tokens", "tf"].rows()
    ]


@pytest.mark.parametrize(
    ("by", "message"),
    [("due:month", "--date-format"), ("created:quarter", "year, month"), ("made:day", "no field 'made'")],
)
def test_a_bad_field_to_go_by_is_explained(river_store, by, message):
    with pytest.raises(UsageError, match=message):
        river_store.trend("kite", by)
