"""A slice answers as a store of its documents alone would."""

import pickle
import shutil
from concurrent.futures import ThreadPoolExecutor

import polars as pl
import pytest
from fastapi.testclient import TestClient
from polars.testing import assert_frame_equal
from rivers import NORTH
from running import cli, write_jsonl

import termchurn
from termchurn import UsageError
from termchurn.dashboard.app import create_app
from termchurn.pipeline import slices as counting
from termchurn.snapshot import slice_cache


@pytest.fixture
def copy(river_store, tmp_path):
    """With no slice counted."""
    return termchurn.Store(
        shutil.copytree(river_store.path, tmp_path / "copy", ignore=shutil.ignore_patterns("slices"))
    )


@pytest.fixture
def counted(river_store, monkeypatch):
    """The sizes of the slices that are counted. To save time, each gets the database of `NORTH`."""
    ready, sizes = river_store.where(NORTH).snapshot().path.read_bytes(), []

    def count_slice(parent, doc_ids, target, progress):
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
    "fields('group_name')",
    "trend('mill. weir', 'group_name')",
    "keyness('a', limit=0)",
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
def test_a_slice_answers_as_a_store_of_its_documents(river_store, north_store, call):
    found, expected = (
        eval(f"asked.{call}", {"asked": asked, "termchurn": termchurn}).drop("path", "line", "doc_id", strict=False)
        for asked in (river_store.where(NORTH), north_store)
    )
    assert len(expected)
    assert_frame_equal(found, expected)


def test_every_way_in_takes_a_condition(river_store, north_store):
    expected = north_store.top()
    assert river_store.top(where=NORTH).equals(expected)
    narrowed = river_store.where("user.side = 'north'").where("month(created) < 4")
    assert pickle.loads(pickle.dumps(narrowed)).top().equals(expected)
    printed = cli("top", "--where", NORTH, "--store", river_store.path, "--output", "csv")
    assert (pl.read_csv(printed.stdout.encode())["ngram"].to_list(), printed.stderr) == (list(expected["ngram"]), "")
    with TestClient(create_app(str(river_store.path)), base_url="http://localhost") as client:
        assert client.get("/api/top", params={"where": NORTH}).json()["rows"] == expected.to_dicts()
        total = client.post("/api/sql", params={"where": NORTH}, json={"query": "SELECT documents FROM run"})
        assert total.json()["rows"] == north_store.info().select("documents").to_dicts()


def test_conditions_that_are_given_together_all_hold(river_store, north_store, river_records, tmp_path):
    both = ["user.side = 'north' -- or south", "created < '2024-04-01' OR false"]
    flags, expected = ["--where", both[0], "--where", both[1]], north_store.top()
    assert river_store.top(where=both).equals(expected)
    assert river_store.where(both).top().equals(expected)
    assert river_store.keyness(where=both).equals(river_store.keyness(where=NORTH))
    printed = cli("top", *flags, "--store", river_store.path, "--output", "csv").stdout
    assert pl.read_csv(printed.encode())["ngram"].equals(expected["ngram"])
    cli("run", write_jsonl(tmp_path / "a.jsonl", river_records), *flags, "--store", tmp_path / "store")
    assert termchurn.Store(tmp_path / "store").top().equals(expected)


@pytest.mark.parametrize("confined", [False, True])
@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ("tema = 'a'", r"no field 'tema'.*created, team, user.side, labels.*tokens"),
        ("team = 'z'", "slice is empty"),
        (" ", "expression is empty"),
        ("tokens", "not true or false"),
        ("true) OR (true", "syntax error"),
        ("due > '2024-03-01'", "--date-format"),
    ],
)
def test_a_bad_condition_is_explained(river_store, condition, confined, message):
    with pytest.raises(UsageError, match=message):
        river_store.where(condition, confined).fields()


def test_only_a_trusted_condition_reads_files(river_store, tmp_path):
    (ids := tmp_path / "ids.csv").write_text("id\nr1\nr2\n")
    condition = f"id IN (FROM '{ids}')"
    assert river_store.fields("id", where=condition)["value"].to_list() == ["r1", "r2"]
    with TestClient(create_app(str(river_store.path)), base_url="http://localhost") as client:
        for route, parameter in [("fields", "where"), ("keyness", "against_where")]:
            refusal = client.get(f"/api/{route}", params={parameter: condition})
            assert (refusal.status_code, "Only the store's tables" in refusal.text) == (400, True)


def test_searches_count_nothing_and_readers_at_once_count_once(copy, counted):
    part = copy.where("team = 'a'")
    assert len(part.search("kite")) and len(part.trend("kite", "team")) and len(part.fields())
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
