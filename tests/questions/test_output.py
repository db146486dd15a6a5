"""Corpus text stays text in every form of output, and SQL gets what it asks for."""

import os
import re
import shutil
import subprocess

import pytest
from click.testing import CliRunner
from running import TERMCHURN, cli

import termchurn
from termchurn import UsageError
from termchurn.cli import termchurn as command_line


@pytest.mark.parametrize("command", [["top"], ["refine", "=cmd|x \x1b[31m"]])
@pytest.mark.parametrize("output", ["table", "csv", "jsonl"])
def test_no_control_character_reaches_the_terminal(bare_store, command, output):
    printed = cli(*command, "--store", bare_store.path, "--output", output).stdout
    assert "\x1b" not in printed
    assert ("\\u001b[31m" if output == "jsonl" else "\\x1b[31m") in printed.lower()


def test_a_reader_that_stops_early_is_no_failure(demo_store):
    command = [*TERMCHURN, "top", "--limit", "0", "--store", demo_store.path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline().startswith(b"ngram")
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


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
        ("search --limit 1 -- --limit 2", []),
    ],
)
def test_a_flag_that_would_lose_a_value_is_refused(tmp_path, arguments, dropped):
    name, *rest = arguments.split()
    message = str(printed(name, "--store", tmp_path / "store", *rest).exception)
    assert re.findall(r"^(\S+) .*more than once", message) == dropped


@pytest.mark.parametrize(
    "arguments",
    ["top --exact", "entropy a --min-tf 2", "rewrite a --field body", "rewrite a --syntax lucene --output csv"],
)
def test_a_flag_that_cannot_apply_is_refused(bare_store, arguments):
    words = arguments.split()
    with pytest.raises(UsageError, match=[word for word in words if word.startswith("--")][-1]):
        raise printed(*words, "--store", bare_store.path).exception


def test_a_damaged_database_names_the_remedy(demo_store, tmp_path):
    shutil.copy2(demo_store.path / "current.duckdb", path := tmp_path / "current.duckdb")
    store = termchurn.Store(tmp_path)
    blocks = store.sql("SELECT DISTINCT block_id FROM pragma_storage_info('ngram_rows') WHERE block_id >= 0")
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
