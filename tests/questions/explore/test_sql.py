"""`sql`."""

from datetime import timedelta

import pytest
from running import cli

from termchurn import UsageError


def test_sql_takes_parameters_and_cannot_change_the_store(bare_store):
    assert bare_store.sql("SELECT tf FROM words WHERE word = ?; -- one", ["'quoted\""]).item() == 1
    assert bare_store.sql("SELECT INTERVAL 90 SECONDS AS took")["took"].item() == timedelta(seconds=90)
    assert bare_store.sql("CREATE TEMP VIEW words AS SELECT 1 AS tf; SELECT sum(tf) FROM words").item() == 1
    assert len(bare_store.sql("FROM words")) == 7
    assert "read-only" in cli("sql", "DROP TABLE words", "--store", bare_store.path, status=2).stderr


def test_a_mistake_in_sql_is_shown_on_its_own_line(bare_store):
    query = "SELECT word FROM words WHERE tf > 'abc'"
    for ask in (bare_store.console, bare_store.sql):
        with pytest.raises(UsageError, match="LINE 1: SELECT word"):
            ask(query)
    with pytest.raises(UsageError, match="can read your own files"):
        bare_store.console("FROM 'mine.csv'")
