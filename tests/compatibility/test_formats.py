"""Stores that released versions wrote open whole, and those of later versions are refused."""

import json
import tarfile
from pathlib import Path

import duckdb
import pytest
from running import cli

import termchurn
from termchurn.folder import FORMAT_VERSION, MARKER


def unpacked(version, folder):
    with tarfile.open(Path(__file__).with_name(f"format-{version}.tar.xz")) as archive:
        archive.extractall(folder, filter="data")
    return termchurn.Store(folder / "store")


@pytest.fixture(params=range(1, FORMAT_VERSION + 1))
def old_store(request, tmp_path):
    return unpacked(request.param, tmp_path)


def test_every_query_reads_it(old_store):
    assert old_store.runs()["documents"].to_list() == [18, 11]
    assert old_store.ngram("red kite").select("tf", "df").row(0) == (6, 6)
    assert old_store.top(5, by="tf", limit=1)["ngram"].item() == "otters return to the river"
    assert old_store.entropy("kite")["entropy"].item() == pytest.approx(1)
    assert old_store.neighbors("heron")["neighbor"].to_list() == ["grey", "waits"]
    assert "grey heron waits by pond" in old_store.phrases()["ngram"]
    assert old_store.kwic("pond 3").select("id", "left").rows() == [("9", "a grey heron waits by")]
    assert old_store.keyness("south")["ngram"][0] == "otters return to the river"
    assert old_store.diff(direction="rising").select("ngram", "new_count").row(0) == ("otters return to the river", 7)
    assert old_store.repeats()["tf"].to_list() == [6, 6, 5]
    assert old_store.refine("the osprey")["keep"].to_list() == [False, True]
    assert "osprey" in old_store.tag(termchurn.documents(["It is an osprey."]))["tag"]


def test_it_has_the_tables_and_columns_that_it_had_and_so_has_a_new_store(old_store, demo_store):
    old, new = (set(store.tables().select("table", "column", "type").rows()) for store in (old_store, demo_store))
    assert old <= new
    for table in {table for table, _, _ in old} - {"rejects"}:
        assert not old_store.sql(f"FROM {table}").is_empty()


def test_a_new_run_joins_its_history(old_store):
    termchurn.run(termchurn.documents(["osprey"] * 9), store=old_store.path)
    assert old_store.runs()["documents"].to_list() == [9, 18, 11]
    assert old_store.diff()["ngram"][0] == "osprey"
    assert len(termchurn.Store(old_store.path, run=old_store.runs()["run_id"][2]).kwic("red kite")) == 6


def test_a_newer_format_is_refused_and_left_alone(tmp_path):
    store = unpacked(FORMAT_VERSION, tmp_path).path
    with duckdb.connect(store / "current.duckdb") as connection:
        connection.execute("UPDATE run SET format_version = format_version + 1")
    assert "Upgrade termchurn" in cli("top", "--store", store, status=2).stderr

    (store / MARKER).write_text(json.dumps({"format_version": FORMAT_VERSION + 1}))
    before = sorted(store.rglob("*"))
    assert "Upgrade termchurn" in cli("run", "-", "--store", store, input="new text", status=2).stderr
    assert sorted(store.rglob("*")) == before
