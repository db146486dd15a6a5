"""A slice answers as a store of its documents alone would."""

import math
import pickle
import random
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta

import polars as pl
import pytest
from fastapi.testclient import TestClient
from polars.testing import assert_frame_equal
from running import cli, wait_until, write_jsonl

import termchurn
from termchurn import TransientError, UsageError
from termchurn.dashboard.app import create_app
from termchurn.pipeline import slices as counting
from termchurn.snapshot import slice_cache, slices

WORDS = ["red", "kite", "grey", "heron", "otter", "river", "pond", "bank", "fish", "reed", "mill", "weir", "the", "of"]
SETTINGS = {"group_by": "team", "repeats": 4, "workers": 1}
NORTH = "user.side = 'north' AND created < '2024-04-01'"


def is_north(record):
    return record["user"]["side"] == "north" and record["created"] < "2024-04-01"


@pytest.fixture(scope="module")
def records():
    chance = random.Random(1)

    def record(number):
        side = chance.choice(["north", "south"])
        words = chance.choices(WORDS, range(1, 15) if side == "north" else range(14, 0, -1), k=chance.randint(3, 30))
        day = date(2024, 1, 1) + timedelta(chance.choice([*range(31), *range(60, 120)]))
        return {
            "id": f"r{number}",
            "text": " ".join(word + "." * (chance.random() < 0.1) for word in words),
            "created": str(day),
            "team": chance.choice("abc"),
            "user": {"side": side},
            "labels": chance.choices(["x", "y", "z"], k=chance.randint(0, 3)),
            "due": f"0{chance.randint(1, 9)}/0{chance.randint(1, 9)}/2024",
        }

    return list(map(record, range(400)))


@pytest.fixture(scope="module")
def store(records, tmp_path_factory):
    """Two runs, of several shards. The second added a file."""
    folder = tmp_path_factory.mktemp("slices")
    files = write_jsonl(folder / "a.jsonl", records[:300]), write_jsonl(folder / "b.jsonl", records[300:])
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TERMCHURN_BOUNDS", '{"piece_bytes": 20000, "small_file_bytes": 1}')
        termchurn.run(files[0], store=folder / "store", **SETTINGS)
        return termchurn.run(files, store=folder / "store", **SETTINGS)


@pytest.fixture(scope="module")
def alone(records, tmp_path_factory):
    folder = tmp_path_factory.mktemp("alone")
    return termchurn.run(write_jsonl(folder / "a.jsonl", filter(is_north, records)), store=folder / "s", **SETTINGS)


@pytest.fixture
def copy(store, tmp_path):
    """With no slice counted."""
    return termchurn.Store(shutil.copytree(store.path, tmp_path / "copy", ignore=shutil.ignore_patterns("slices")))


@pytest.fixture
def counted(store, monkeypatch):
    """The sizes of the slices that are counted. To save time, each gets the database of `NORTH`."""
    ready, sizes = store.where(NORTH).snapshot().path.read_bytes(), []

    def count_slice(folder, parent, doc_ids, target, progress):
        sizes.append(len(doc_ids))
        target.write_bytes(ready)

    monkeypatch.setattr(counting, "count_slice", count_slice)
    return sizes


CALLS = [
    "top(limit=0, stop=True)",
    "top(by='ridf', whole=True)",
    "phrases(limit=0)",
    "entropy(generic=True, min_tf=1)",
    "neighbors('kite')",
    "ngram('mill weir')",
    "extensions('weir')",
    "entropy_histogram()",
    "word_map()",
    "repeats(limit=0)",
    "groups()",
    "by_group('mill. weir')",
    "keyness('a', limit=0)",
    "kwic('mill weir', limit=0)",
    "search('mill * weir', limit=0)",
    "count(['re*', 'otter'])",
    "collocates('mill')",
    "trend('re*', by='created:week')",
    "fields('team')",
    "refine('the mill weir')",
    "tag(termchurn.documents(['The mill weir of the reed bank.'])).drop('id')",
    "sql('SELECT count(*), max(created) FROM documents JOIN fields USING (doc_id)')",
    "info().select('documents', 'tokens')",
]


@pytest.mark.parametrize("call", CALLS)
def test_a_slice_answers_as_a_store_of_its_documents(store, alone, call):
    found, expected = (
        eval(f"asked.{call}", {"asked": asked, "termchurn": termchurn}).drop("path", "line", "doc_id", strict=False)
        for asked in (store.where(NORTH), alone)
    )
    assert len(expected)
    assert_frame_equal(found, expected)


def test_every_way_in_takes_a_condition(store, alone):
    expected = alone.top()
    assert store.top(where=NORTH).equals(expected)
    narrowed = store.where("user.side = 'north'").where("month(created) < 4")
    assert pickle.loads(pickle.dumps(narrowed)).top().equals(expected)
    printed = cli("top", "--where", NORTH, "--store", store.path, "--output", "csv")
    assert (pl.read_csv(printed.stdout.encode())["ngram"].to_list(), printed.stderr) == (list(expected["ngram"]), "")
    with TestClient(create_app(str(store.path)), base_url="http://localhost") as client:
        assert client.get("/api/top", params={"where": NORTH}).json()["rows"] == expected.to_dicts()
        total = client.post("/api/sql", params={"where": NORTH}, json={"query": "SELECT documents FROM run"})
        assert total.json()["rows"] == alone.info().select("documents").to_dicts()


@pytest.mark.parametrize("confined", [False, True])
@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ("tema = 'a'", r"no field 'tema'.*created, team, user.side, labels.*tokens"),
        ("team = 'z'", "slice is empty"),
        (" ", "condition is empty"),
        ("tokens", "not true or false"),
        ("true) OR (true", "syntax error"),
        ("due > '2024-03-01'", "--date-format"),
    ],
)
def test_a_bad_condition_is_explained(store, condition, confined, message):
    with pytest.raises(UsageError, match=message):
        store.where(condition, confined).fields()


def test_only_a_trusted_condition_reads_files(store, tmp_path):
    (ids := tmp_path / "ids.csv").write_text("id\nr1\nr2\n")
    condition = f"id IN (FROM '{ids}')"
    assert store.fields("id", where=condition)["value"].to_list() == ["r1", "r2"]
    with TestClient(create_app(str(store.path)), base_url="http://localhost") as client:
        for route, parameter in [("fields", "where"), ("keyness", "against_where")]:
            refusal = client.get(f"/api/{route}", params={parameter: condition})
            assert (refusal.status_code, "Only the store's tables" in refusal.text) == (400, True)


def test_searches_count_nothing_and_readers_at_once_count_once(copy, counted):
    part = copy.where("team = 'a'")
    assert len(part.search("kite")) and len(part.trend("kite", "team")) and len(part.fields()) and len(part.groups())
    assert counted == []
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda number: termchurn.Store(copy.path).top(where=f"team = 'a' OR {number} < 0"), range(4)))
    assert len(counted) == 1


def test_the_cache_is_bounded_and_verified(copy, counted, monkeypatch):
    monkeypatch.setattr(slice_cache, "MOST_FILES", 2)
    for size in (1, 2, 3, 3, 1):
        copy.top(where=f"doc_id < {size}")
    files = list(copy.path.glob("slices/*-*.duckdb"))
    assert (counted, len(files)) == ([1, 2, 3, 1], 2)
    copy.close()
    for file in files:
        file.write_bytes(file.read_bytes()[:-1] + b"!")
    assert len(copy.top(where="doc_id < 3"))
    assert counted[4:] == [3]


def test_a_store_that_cannot_be_written_uses_the_users_cache(copy, counted, tmp_path, monkeypatch):
    # Permissions would not stop root.
    (copy.path / "slices").touch()
    monkeypatch.setenv("TERMCHURN_CACHE", str(tmp_path / "cache"))
    for _ in range(2):
        assert len(termchurn.Store(copy.path).top(where="team = 'a'"))
    assert len(counted) == len(list(tmp_path.glob("cache/slices/*-*.duckdb"))) == 1


def test_a_count_runs_in_the_background_and_confined_ones_take_turns(copy, counted, monkeypatch):
    count_slice, may_finish = counting.count_slice, threading.Event()

    def slowly(*arguments):
        arguments[-1]("Counting", 1, 2)
        may_finish.wait()
        count_slice(*arguments)

    monkeypatch.setattr(counting, "count_slice", slowly)
    monkeypatch.setattr(slices, "_COUNTING", slices._Admission(at_once=1, waiting=0))
    snapshot = copy.where("team = 'a'", confined=True).snapshot()
    try:
        wait_until(lambda: snapshot.preparing() == ("Counting", 1, 2))
        with pytest.raises(TransientError, match="busy"):
            copy.where("team = 'b'", confined=True).top()
    finally:
        may_finish.set()
    wait_until(lambda: snapshot.preparing() is None)
    assert len(counted) == 1


def test_fields_are_listed_with_their_types_and_commonest_values(store, records):
    rows = {row["field"]: row for row in store.fields().to_dicts()}
    assert (rows["created"]["type"], rows["created"]["least"]) == ("DATE", min(each["created"] for each in records))
    holders = {label: sum(label in record["labels"] for record in records) for label in "xyz"}
    assert dict(zip(rows["labels"]["commonest"], rows["labels"]["counts"], strict=True)) == holders
    assert rows["labels"]["documents"] == sum(bool(record["labels"]) for record in records)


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
def test_a_trend_has_the_counts_of_each_bucket(store, records, by, options, buckets_of, empty):
    expected = {name: [0, 0, 0, 0] for name in empty}
    for record in records:
        tf = record["text"].count("red") + record["text"].count("reed")
        for name in buckets_of(record):
            own = 1, len(record["text"].split()), tf, tf > 0
            expected[name] = [a + b for a, b in zip(expected.get(name, [0] * 4), own, strict=True)]
    rows = store.trend(["re*d", "absent"], by, **options).filter(pattern="re*d")
    assert {row[1]: list(row[2:6]) for row in rows.rows()} == expected
    assert rows["bucket"].to_list() == sorted(expected, key=lambda name: (name == "(none)", name))
    assert rows["per_million"].to_list() == [
        1e6 * tf / size if size else None for size, tf in rows["tokens", "tf"].rows()
    ]


@pytest.mark.parametrize(
    ("by", "message"),
    [("due:month", "--date-format"), ("created:quarter", "year, month"), ("made:day", "no field 'made'")],
)
def test_a_bad_field_to_go_by_is_explained(store, by, message):
    with pytest.raises(UsageError, match=message):
        store.trend("kite", by)


@pytest.mark.parametrize("by", ["df", "tf"])
def test_keyness_of_slices_has_exact_counts_below_the_cut_off(store, alone, by):
    options = {"by": by, "limit": 0, "fragments": True}
    south = "user.side = 'south'"
    for against, rows in [
        (south, store.keyness(where=NORTH, against_where=south, **options)),
        (south, alone.keyness(against_store=store.path, against_where=south, **options)),
        (f"NOT ({NORTH})", store.keyness(where=NORTH, **options)),
    ]:
        assert rows["count"].equals(alone.count(rows["ngram"])[by], check_names=False)
        assert rows["other_count"].equals(store.count(rows["ngram"], where=against)[by], check_names=False)
        assert 1 in rows["other_count"]
        assert rows["log_likelihood"].round(6).is_sorted(descending=True)
    assert_frame_equal(store.keyness(where=NORTH, **options | {"limit": 7, "offset": 2}), rows[2:9])
    assert set(store.keyness(where=NORTH, length=2)["n"]) == {2}
    with pytest.raises(UsageError, match="no rest"):
        store.keyness()


def test_g2_is_that_of_the_whole_table(tmp_path):
    texts = ["zebra"] * 522 + ["x"] * 56 + ["zebra"] * 45 + ["x"] * 455
    store = termchurn.run(pl.DataFrame({"text": texts, "side": [1] * 578 + [2] * 500}), store=tmp_path, workers=1)
    [row] = store.keyness(where="side = 1").to_dicts()
    cells = [(522, 578, 567), (56, 578, 511), (45, 500, 567), (455, 500, 511)]
    assert row["g2"] == pytest.approx(2 * sum(seen * math.log(seen * 1078 / (a * b)) for seen, a, b in cells))
    assert (round(row["g2"]), row["other_per_million"]) == (821, 90_000)


def test_runs_and_diff_take_the_slice_of_each_run(store, records):
    added = [record["id"] for record in records[300:] if is_north(record)]
    new, old = store.runs(where=NORTH)["documents"]
    assert (new, new - old) == (sum(map(is_north, records)), len(added))
    assert store.diff(documents=True, limit=0, where=NORTH)["id"].to_list() == added
    row = store.diff(where=NORTH, fragments=True, direction="rising").drop_nulls().row(0, named=True)
    assert row["new_count"] == store.ngram(row["ngram"], where=NORTH)["df"].item()
    assert row["compared_new"] == row["new_count"] - row["old_count"]


@pytest.mark.parametrize("confined", [False, True])
def test_a_slice_that_only_the_new_run_has(store, records, confined):
    chosen = store.where(f"id = '{records[-1]['id']}'", confined=confined)
    assert chosen.runs().select("documents", pl.col("tokens") > 0).rows() == [(1, True), (0, False)]
    assert chosen.diff(documents=True).select("change", "id").rows() == [("added", records[-1]["id"])]
    with pytest.raises(termchurn.UsageError, match=r"In run .* slice is empty"):
        chosen.diff()


def test_keyness_within_a_slice_knows_only_its_documents(store, alone):
    options = {"where": "tokens > 20", "limit": 0, "fragments": True}
    assert_frame_equal(store.where(NORTH).keyness(**options), alone.keyness(**options))


def test_fields_do_not_pass_for_groups_or_for_dates(tmp_path):
    fields = {"party": ["A", "B"], "group_name": ["x", "y"], "version": ["1.2.10", "1.5.10"], "year": [1999, 2001]}
    fields["seen"] = [["01/03/2024"], ["02/03/2024"]]
    store = termchurn.run(pl.DataFrame({"text": ["red fox", "fox"], **fields}), store=tmp_path, group_by="party")
    assert store.by_group("red").select("group_name", "tf").rows() == [("A", 1), ("B", 0)]
    for condition in ("version = '1.5.10' AND year > 2000", "version <> '1.2.10'"):
        assert store.count(["red", "fox"], where=condition)["tf"].to_list() == [0, 1]
    for condition in ("year > 0 AND version >= '2010-01-01'", "seen[1] < '2024-01-01'"):
        with pytest.raises(UsageError, match="--date-format"):
            store.count("fox", where=condition)
