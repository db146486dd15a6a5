"""`export`."""

import csv
import json

import polars as pl
import pytest
from running import cli

import termchurn
from termchurn import UsageError

WORDS = {"=cmd|x", "[/red]", "\x1b[31m", "@sum", "'quoted\"", "a", "b"}
IN_CSV = {"'=cmd|x", "[/red]", "\\x1b[31m", "'@sum", "'quoted\"", "a", "b"}


def test_exports_are_exact_or_safe_in_a_spreadsheet(bare_store, tmp_path):
    for kind in ("parquet", "jsonl", "csv"):
        cli("export", "words", tmp_path / f"it's?.{kind}", "--store", bare_store.path)
    table = bare_store.sql("FROM words")
    assert set(table["word"]) == WORDS
    assert pl.read_parquet((tmp_path / "it's?.parquet").read_bytes()).equals(table)
    assert [json.loads(line) for line in (tmp_path / "it's?.jsonl").read_text().splitlines()] == table.to_dicts()
    with (tmp_path / "it's?.csv").open(newline="") as file:
        assert {row["word"] for row in csv.DictReader(file)} == IN_CSV


@pytest.mark.parametrize(
    ("table", "name", "message"),
    [
        ("words", "x.xlsx", ".parquet"),
        ("words; DROP TABLE words", "x.csv", "The tables are"),
        ("phrases", "x.csv", "--no-phrases"),
        ("words", "absent/x.csv", "No such file"),
    ],
)
def test_a_refused_export_leaves_no_file(bare_store, tmp_path, table, name, message):
    with pytest.raises(UsageError, match=message):
        bare_store.export(table, tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_lists_as_plain_lines(demo_store, tmp_path):
    stop_words = demo_store.export("stoplist", tmp_path / "stop.txt").read_text().splitlines()
    assert stop_words == sorted(demo_store.sql("FROM stoplist")["word"])
    cli("export", "phrases", tmp_path / "phrases.txt", "--limit", 50, "--store", demo_store.path)
    assert (tmp_path / "phrases.txt").read_text().splitlines() == demo_store.phrases(limit=50)["ngram"].to_list()
    with pytest.raises(termchurn.UsageError, match="stoplist, phrases"):
        demo_store.export("documents", tmp_path / "documents.txt")
