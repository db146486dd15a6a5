"""Corpus text stays text in every form of output, and SQL gets what it asks for."""

import csv
import json
import os
import shutil
import subprocess
import sys
from datetime import timedelta

import polars as pl
import pytest
from click.testing import CliRunner
from running import TERMCHURN, cli

import termchurn
from termchurn import UsageError
from termchurn.cli import termchurn as command_line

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


def test_the_console_runs_pivot_and_explain(bare_store):
    answer = bare_store.console(
        "PIVOT (SELECT word, tf FROM words WHERE tf > 1 AND word IN ('a', 'b')) ON word USING sum(tf)"
    )
    assert answer.rows == [{"a": 5, "b": 2}]
    assert "words" in bare_store.console("EXPLAIN FROM words").csv


def test_a_mistake_in_sql_is_shown_on_its_own_line(bare_store):
    query = "SELECT word FROM words WHERE tf > 'abc'"
    for ask in (bare_store.console, bare_store.sql):
        with pytest.raises(UsageError, match="LINE 1: SELECT word"):
            ask(query)
    with pytest.raises(UsageError, match="To use a file of your own, run `termchurn sql`"):
        bare_store.console("FROM 'mine.csv'")


def test_the_console_works_and_is_limited_where_the_system_refuses_its_limit(bare_store, tmp_path, monkeypatch):
    """As macOS does."""
    refusal = "import resource\ndef refuse(*_): raise ValueError('not allowed')\nresource.setrlimit = refuse\n"
    (tmp_path / "sitecustomize.py").write_text(refusal)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with termchurn.Store(bare_store.path) as store:
        assert store.console("SELECT 1 AS one").rows == [{"one": 1}]
    hog = "from termchurn.questions import console; console._limit_memory(300 << 20); x = b'x' * (400 << 20); input()"
    with subprocess.Popen([sys.executable, "-c", hog], stdin=subprocess.PIPE) as process:
        assert process.wait(240) == 1


def printed(*arguments):
    return CliRunner().invoke(command_line, list(map(str, arguments)))


def test_csv_leaves_plain_numbers_and_can_be_exact(bare_store):
    query = "SELECT unnest(['-1001', '-1.5', '@bob', '-1+1', chr(27)]) AS id"
    safe, exact = (
        printed("sql", query, "--output", "csv", "--store", bare_store.path, *flags).stdout
        for flags in ([], ["--exact"])
    )
    assert safe.split() == ["id", "-1001", "-1.5", "'@bob", "'-1+1", "\\x1b"]
    assert exact.split() == ["id", "-1001", "-1.5", "@bob", "-1+1", "\x1b"]


@pytest.mark.parametrize(
    ("arguments", "dropped"),
    [
        ("run x --group-by a --group-by=b --text-field c --text-field d --ngrams 0", ["--group-by"]),
        ("run x --phrases --no-phrases --ngrams 0", ["--phrases"]),
        ("keyness a --against b --limit 3 --against c --limit 3 --numbers --numbers", ["--against"]),
        ("kwic --limit 1 -- --limit 2", []),
    ],
)
def test_a_flag_whose_earlier_value_is_dropped_is_named(tmp_path, arguments, dropped):
    name, *rest = arguments.split()
    lines = printed(name, "--store", tmp_path / "store", *rest).stderr.splitlines()
    assert [line.split()[1] for line in lines if "more than once" in line] == dropped


def test_a_damaged_database_names_the_remedy(demo_store, tmp_path):
    shutil.copy2(demo_store.path / "current.duckdb", path := tmp_path / "current.duckdb")
    store = termchurn.Store(tmp_path)
    blocks = store.sql("SELECT DISTINCT block_id FROM pragma_storage_info('ngram_counts') WHERE block_id >= 0")
    store.close()
    status = path.stat()
    with path.open("r+b") as file:
        for block in blocks["block_id"].sort()[2:-2]:
            file.seek(3 * 4096 + block * 262_144 + 1000)
            file.write(b"damage")
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    asks = [lambda: store.top(by="df", limit=0), lambda: store.console("SELECT max(ngram) FROM ngrams")]
    asks += [lambda kind=kind: store.export("ngrams", tmp_path / f"out.{kind}") for kind in ("csv", "parquet")]
    for ask in asks:
        with pytest.raises(UsageError, match=r"damaged.*`termchurn run --force`"):
            ask()
    path.write_bytes(b"no database")
    with pytest.raises(UsageError, match=r"damaged.*`termchurn run --force`"):
        store.top()
