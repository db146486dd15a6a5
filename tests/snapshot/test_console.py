"""SQL from someone who may only read the store."""

import pytest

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


def test_a_query_leaves_nothing_for_the_next(bare_store):
    bare_store.console("EXPLAIN ANALYZE CREATE TEMP VIEW words AS SELECT 'planted' AS word")
    assert "planted" not in bare_store.console("SELECT word FROM words").csv


def test_a_confined_condition_reads_no_file_but_its_slice_may_write_one(bare_store, tmp_path):
    (ids := tmp_path / "ids.csv").write_text("doc_id\n0\n")
    with pytest.raises(UsageError, match="Only the store's tables"):
        bare_store.where(f"doc_id IN (FROM '{ids}')", confined=True).fields()
    assert bare_store.where("doc_id >= 0", confined=True).export("words", tmp_path / "words.csv").exists()
