"""A slice's database, and a store published with --where, against the naive reference for those documents alone."""

import json
import random
import tarfile

import numpy as np
import pytest
from counting_check import TINY_BOUNDS, assert_store_is_right, random_documents, write_documents
from running import ROOT, query

import termchurn
from termchurn.folder import StoreFolder
from termchurn.pipeline import jobs, slices
from termchurn.runner import execute
from termchurn.settings import Settings
from termchurn.snapshot.run import OpenRun

DOCUMENTS = random_documents(random.Random(1), 150, 500)
GROUPS = ["early" if number < 20 else "xyz"[number % 3] for number in range(150)]
CHOSEN = [number for number in range(20, 150) if number % 4 == 1 or number > 120]


@pytest.fixture
def corpus(tmp_path, set_bounds):
    set_bounds(**TINY_BOUNDS)
    return write_documents(tmp_path / "in.jsonl", DOCUMENTS, GROUPS)


def count_slice(store, doc_ids, folder):
    folder.mkdir()
    slices.count_slice(OpenRun(StoreFolder(store)), np.array(doc_ids), folder / "current.duckdb", print)
    assert [path.name for path in folder.iterdir()] == ["current.duckdb"]
    return folder


def contents(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*")}


def test_a_slice_equals_a_store_of_its_documents_alone(corpus, tmp_path, monkeypatch):
    stop = set(DOCUMENTS[0][0][:3])
    (stoplist := tmp_path / "stop.txt").write_text("\n".join(stop), encoding="utf-8")
    settings = {"stoplist": [str(stoplist), "auto"], "min_count": "auto", "top": 3, "group_by": "group", "repeats": 4}
    store = termchurn.run(corpus, store=tmp_path / "store", **settings).path
    stoplist.unlink()
    corpus.unlink()
    before = contents(store)
    monkeypatch.setattr(jobs, "LEAST_BYTES_FOR_A_WORKER", 1)
    counted = count_slice(store, CHOSEN, tmp_path / "slice")

    assert contents(store) == before
    documents, groups = ([values[number] for number in CHOSEN] for values in (DOCUMENTS, GROUPS))
    assert_store_is_right(counted, documents, settings, stop, groups, ids=CHOSEN)
    assert query(counted, "SELECT list(doc_id ORDER BY doc_id) FROM fields") == [(CHOSEN,)]
    assert query(counted, "SELECT documents FROM sources") == [(len(CHOSEN),)]
    for same in ("FROM shards", "SELECT run_id, started_at FROM run"):
        assert query(counted, same) == query(store, same)

    (store / "shards" / query(store, "SELECT last(name) FROM shards")[0][0]).write_bytes(b"damaged")
    with pytest.raises(termchurn.UsageError, match="missing or damaged"):
        count_slice(store, CHOSEN, tmp_path / "again")


@pytest.mark.slow
def test_run_where_publishes_a_slice_and_notices_when_the_condition_chooses_others(corpus, tmp_path):
    (choice := tmp_path / "ids.json").write_text(json.dumps([{"id": number} for number in CHOSEN]))
    settings = {"stoplist": ["none"], "workers": 1, "where": f"id::INT IN (FROM '{choice}') AND \"group\" <> 'early'"}

    def run():
        return execute(corpus, Settings.from_keywords(store=tmp_path / "store", **settings))

    assert run().documents == len(CHOSEN)
    assert_store_is_right(tmp_path / "store", [DOCUMENTS[number] for number in CHOSEN], settings)
    assert run().is_unchanged
    choice.write_text(json.dumps([{"id": number} for number in (1, 30, 31, 140)]))
    assert run().documents == 3
    inner = count_slice(tmp_path / "store", [31, 140], tmp_path / "slice")
    assert_store_is_right(inner, [DOCUMENTS[31], DOCUMENTS[140]], settings)


def test_a_slice_of_all_of_a_format_1_store_equals_it(tmp_path):
    with tarfile.open(ROOT / "tests" / "compatibility" / "format-1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    store = next(tmp_path.rglob("current.duckdb")).parent
    counted = count_slice(store, query(store, "SELECT list(doc_id) FROM documents")[0][0], tmp_path / "slice")
    for table in ("ngrams", "top_ngrams", "stoplist", "documents", "sources", "group_ngrams", "repeats"):
        assert query(counted, f"FROM {table} ORDER BY ALL") == query(store, f"FROM {table} ORDER BY ALL")
