"""SQL from someone who may only read the store."""

import subprocess
import sys

import pytest

import termchurn
from termchurn import UsageError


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


def test_the_console_works_and_is_limited_where_the_system_refuses_its_limit(bare_store, tmp_path, monkeypatch):
    """As macOS does."""
    refusal = "import resource\ndef refuse(*_): raise ValueError('not allowed')\nresource.setrlimit = refuse\n"
    (tmp_path / "sitecustomize.py").write_text(refusal)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with termchurn.Store(bare_store.path) as store:
        assert store.console("SELECT 1 AS one").rows == [{"one": 1}]
    hog = "from termchurn.snapshot import console; console._limit_memory(300 << 20); x = b'x' * (400 << 20); input()"
    with subprocess.Popen([sys.executable, "-c", hog], stdin=subprocess.PIPE) as process:
        assert process.wait(240) == 1
