"""Corpus text stays text in every form of output, and SQL gets what it asks for."""

import csv
import json
import subprocess
from datetime import timedelta

import polars as pl
import pytest
from running import TERMCHURN, cli

from termchurn import UsageError

WORDS = {"=cmd|x", "[/red]", "\x1b[31m", "@sum", "'quoted\"", "a", "b"}
IN_CSV = {"'=cmd|x", "[/red]", "\\x1b[31m", "'@sum", "'quoted\"", "a", "b"}


@pytest.mark.parametrize("command", [["top"], ["refine", "=cmd|x \x1b[31m"]])
@pytest.mark.parametrize("output", ["table", "csv", "jsonl"])
def test_no_control_character_reaches_the_terminal(bare_store, command, output):
    printed = cli(*command, "--store", bare_store.path, "--output", output).stdout
    assert "\x1b" not in printed
    assert ("\\u001b[31m" if output == "jsonl" else "\\x1b[31m") in printed.lower()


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


def test_sql_takes_parameters_and_cannot_change_the_store(bare_store):
    assert bare_store.sql("SELECT tf FROM words WHERE word = ?; -- one", ["'quoted\""]).item() == 1
    assert bare_store.sql("SELECT INTERVAL 90 SECONDS AS took")["took"].item() == timedelta(seconds=90)
    assert bare_store.sql("CREATE TEMP VIEW words AS SELECT 1 AS tf; SELECT sum(tf) FROM words").item() == 1
    assert len(bare_store.sql("FROM words")) == len(WORDS)
    assert "read-only" in cli("sql", "DROP TABLE words", "--store", bare_store.path, status=2).stderr


def test_a_reader_that_stops_early_is_no_failure(demo_store):
    command = [*TERMCHURN, "top", "--limit", "0", "--store", demo_store.path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline().startswith(b"ngram")
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_the_console_limits_rows_and_time(bare_store):
    answer = bare_store.console("SELECT range AS a, 'x' AS a FROM range(9);", max_rows=2)
    assert (answer.rows, answer.truncated) == ([{"a": 0, "a_1": "x"}, {"a": 1, "a_1": "x"}], True)
    with pytest.raises(UsageError, match="stopped"):
        bare_store.console("SELECT levenshtein(repeat('a', 900000), repeat('b', 900000))", seconds=1)


@pytest.mark.parametrize(
    "query",
    ["FROM read_text('{file}')", "COPY words TO '{file}'", "SELECT 1; SELECT 2", "SELECT repeat('x', 3e9::BIGINT)"],
)
def test_the_console_refuses(bare_store, tmp_path, query):
    (file := tmp_path / "own.txt").write_text("private")
    with pytest.raises(UsageError):
        bare_store.console(query.format(file=file))
    assert file.read_text() == "private"
