"""Conditions, buckets, groups and the table `fields` all see the same values."""

import json
from datetime import date

import pytest
from running import cli

import termchurn
from termchurn import InputError, UsageError
from termchurn.snapshot.expressions import in_order, matching

TABLE = """text,created,due,stamp,votes,price,version,zip,month,seen,serial
red fox,02/Apr/24 9:30 AM,01/03/2024,1709251200000,9,"1,200",4.1,02134,March 2024,2024-03-01T23:30:00-08:00,20240301
red owl,15/Mar/24 1:05 PM,02/03/2024,1711929600000,NA,950,4.10,10001,April 2023,2024-03-02T01:00:00+01:00,20230301
red hen,28/Dec/23 11:00 AM,03/04/2024,,10,"3,750",4.9,90210,May 2024,,20240501
"""


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    (path := tmp_path_factory.mktemp("input") / "2024-03-01.csv").write_text(TABLE)
    return path


@pytest.fixture(scope="module")
def store(table, tmp_path_factory):
    return termchurn.run(table, store=tmp_path_factory.mktemp("store"), group_by="created:month")


def groups_of(store):
    return store.sql("SELECT group_name FROM documents ORDER BY doc_id")["group_name"].to_list()


@pytest.mark.parametrize(
    ("condition", "doc_ids"),
    [
        ("created >= '2024-01-01'", [0, 1]),
        ("votes > 9", [2]),
        ("votes IS NULL", [1]),
        ("seen > '2024-03-02 06:00'", [0]),
        ("version = '4.10'", [1]),
        ("version::VARCHAR > '4.2'", [2]),
        ("due LIKE '%/03/%' AND due <> '01/03/2024'", [1]),
        ("strptime(due, '%d/%m/%Y') > '2024-04-01'", [2]),
        ("zip < '20000'", [0, 1]),
        ("month >= '2024-01-01'", [0, 2]),
        ("serial >= '2024-04-01'", [2]),
        ("group_name BETWEEN '2024-01' AND '2024-03'", [1]),
        ("file < DATE '2024-03-02'", [0, 1, 2]),
    ],
)
def test_conditions_compare_values(store, condition, doc_ids):
    assert matching(store.snapshot(), condition).tolist() == doc_ids


@pytest.mark.parametrize(
    ("field", "flag", "conditions"),
    [
        (
            "due",
            "--date-format due=",
            [
                "due >= '2024-01-01'",
                "'2024' < trim(due)",
                "due = '2024-03-01'",
                "due IN ('2024-03-01', '2024-03-02')",
                "due > '01/02/2024'",
                "due BETWEEN created AND current_date",
                "due::DATE IS NULL",
                "year(due) = 2024",
                "due = max(due) OVER ()",
                "row_number() OVER (ORDER BY due) = 1",
                "len(list_filter([1], lambda x: due > '2024-01-01')) > 0",
            ],
        ),
        ("price", "--decimal-mark price=", ["price > 1000", "price > '1000'", "price * 2 > 1", "price > votes"]),
        ("version", "--decimal-mark version=", ["version = 4.1", "version >= '4.2'"]),
    ],
)
def test_an_ambiguous_field_is_never_compared_or_ordered(store, field, flag, conditions):
    asked = [lambda condition=condition: matching(store.snapshot(), condition) for condition in conditions]
    for ask in [*asked, lambda: in_order(store.snapshot(), f"tokens, {field} DESC"), lambda: store.spikes(field)]:
        with pytest.raises(UsageError, match=f"'{field}' is text.*'[0-9][^']+'.*{flag}"):
            ask()


def test_a_date_to_compare_with_must_be_unambiguous_too(store):
    with pytest.raises(UsageError, match="written as '2024-03-01'"):
        store.where("created > '01/02/24'").snapshot()


def test_groups_and_buckets_are_the_same(store):
    assert groups_of(store) == ["2024-04", "2024-03", "2023-12"]
    assert store.trend("red", "created:month").filter(tf=1).equals(store.trend("red", "group_name"))
    assert store.trend("red", "votes")["bucket"].to_list() == ["9", "10", "(none)"]
    assert store.trend("red", "month:year")["bucket", "tf"].rows() == [("2023", 1), ("2024", 2)]
    assert store.trend("red", "stamp:month", date_format="unix-ms")["bucket"].to_list() == [
        "2024-03",
        "2024-04",
        "(none)",
    ]
    with pytest.raises(UsageError, match="--date-format due="):
        store.trend("red", "due:month")


def test_flags_settle_fields_and_reuse_the_shards(table, tmp_path):
    termchurn.run(table, store=tmp_path)
    flags = ["--date-format", "Due=%d/%m/%Y", "--date-format", "stamp=unix-ms", "--decimal-mark", "price=point"]
    summary = cli("run", table, "--store", tmp_path, "--no-prefect", "--group-by", "stamp:week", *flags).stderr
    assert "created (TIMESTAMP), due (DATE), stamp (DATE), votes (BIGINT), price (BIGINT), version (VARCHAR)" in summary
    store = termchurn.Store(tmp_path)
    assert store.sql("SELECT cached FROM sources").item()
    assert store.sql("SELECT due, stamp, price FROM fields LIMIT 1").rows() == [
        (date(2024, 3, 1), date(2024, 3, 1), 1200)
    ]
    assert groups_of(store) == ["2024-W09", "2024-W14", "(none)"]


@pytest.mark.parametrize(
    ("settings", "groups", "fields"),
    [
        ({"group_by": "due:month", "date_format": "%m/%d/%Y", "lean": True}, ["2024-01", "2024-02", "2024-03"], None),
        (
            {"group_by": "stamp:day", "date_format": "unix-ms", "fields": "zip"},
            ["2024-03-01", "2024-04-01", "(none)"],
            ["zip"],
        ),
        ({"group_by": "ZIP", "text_field": ["text", "zip"], "fields": "none"}, ["02134", "10001", "90210"], []),
        ({"group_by": "file:month", "lean": True}, ["2024-03"] * 3, None),
    ],
)
def test_a_field_that_is_not_kept_still_groups(table, tmp_path, settings, groups, fields):
    store = termchurn.run(table, store=tmp_path, **settings)
    assert groups_of(store) == groups
    assert (store.sql("FROM fields").columns[1:] if "fields" in store.snapshot().tables else None) == fields
    assert store.trend("red", settings["group_by"])["tf"].sum() == 3
    assert store.sql("SELECT sum(tf) FROM group_ngrams WHERE ngram = 'red'").item() == 3


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"group_by": "author"}, "no.* field 'author'.*created"),
        ({"group_by": "due:month"}, "'01/03/2024'.*--date-format due="),
        ({"date_format": {"made": "unix"}}, "field 'made' for --date-format"),
    ],
)
def test_a_flag_that_cannot_hold_stops_the_run(table, tmp_path, settings, message):
    with pytest.raises(InputError, match=f"(?i){message}"):
        termchurn.run(table, store=tmp_path, **settings)


def test_json_keeps_its_own_numbers_and_lists(tmp_path):
    records = [
        {
            "ratio": 1.125,
            "score": 1,
            "written": "1",
            "year": 2024.0,
            "to": [f"person{n}@example.org" * 3 for n in range(35)],
        },
        {"ratio": 2, "score": 1.0, "written": "1.0", "days": ["15/03/2024", "NA"], "note": "[1]", "at": "soon"},
        {"ratio": "NA", "days": "01/03/2024", "at": "2024-03-01"},
    ]
    (path := tmp_path / "a.jsonl").write_text("\n".join(json.dumps(each | {"text": "red"}) for each in records))
    store = termchurn.run(path, store=tmp_path / "store", group_by="at:month", on_error="skip")
    assert store.sql('SELECT ratio, score, written, len("to"), days, note FROM fields').rows() == [
        (1.125, 1.0, "1", 35, None, None),
        (2.0, 1.0, "1.0", None, [date(2024, 3, 15), None], "[1]"),
        (None, None, None, None, [date(2024, 3, 1)], None),
    ]
    assert groups_of(store) == ["(none)", "(none)", "2024-03"]
    assert (
        store.trend("red", "year")["bucket"].to_list()
        == [*store.fields("year")["value"], "(none)"]
        == ["2024", "(none)"]
    )
    with pytest.raises(InputError, match="'soon' does not fit --date-format"):
        termchurn.run(path, store=tmp_path / "store", date_format="at=%Y-%m-%d")
    with pytest.raises(InputError, match="is a list"):
        termchurn.run(path, store=tmp_path / "store", group_by="to")
