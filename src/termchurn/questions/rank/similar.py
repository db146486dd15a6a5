"""`similar`: the words that have the same neighbours as a word."""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import duckdb

from termchurn.compute.tasks import WriteVectors
from termchurn.errors import UsageError
from termchurn.questions.arguments import page, plain_words
from termchurn.questions.declaration import TableLayout, question
from termchurn.questions.parameters import Argument, Limit, Offset
from termchurn.questions.rank.entropy import MinTf, least_tf
from termchurn.snapshot.rows import Rows, statement
from termchurn.snapshot.run import Once, Snapshot, remembered, scratch_connection
from termchurn.snapshot.tasks import RANK_SETTINGS, cached_file, given_tuning, on_ranks
from termchurn.snapshot.typed_text import typed_tokens

SHARED_CONTEXTS = 3
# Loading only copies, but DuckDB would keep all that it writes if it had the room.
LOADING_MEMORY = "200MB"

log = logging.getLogger("termchurn")


@question(
    {"word": str, "similarity": float, "tf": int, "shared": list[str]},
    [{"word": "tariff"}, {"word": "security", "where": "year >= 1950"}],
    layout=TableLayout(cells={"shared": "array_to_string(shared, ', ')"}),
    settings=RANK_SETTINGS,
)
def similar(
    snapshot: Snapshot,
    word: Annotated[str, Argument("One word, which is tokenised as the corpus was.", "WORD", route_name="q")],
    min_tf: MinTf = None,
    limit: Limit = 20,
    offset: Offset = 0,
    **tuning: Any,
) -> Rows:
    """Rank the words that have the same neighbours as a word.

    `shared` has the contexts that add most: `a _` is a word just before, `_ a` one just after, and `a` one nearby.
    The contexts of all words are counted and kept, so that only the first call takes time.
    """
    if len(tokens := typed_tokens(snapshot, plain_words(snapshot, word))) != 1:
        raise UsageError(f"`similar` takes one word, and {word!r} has {len(tokens)}.")
    given, least = given_tuning(tuning), least_tf(snapshot, min_tf)
    cursor = _database(snapshot).get(lambda: _opened(snapshot, given)).cursor().execute("USE contexts")
    [(word_id, last_word_id)] = cursor.execute(
        statement("rank/similar_words"), {"word": tokens[0], "least_tf": least}
    ).fetchall()
    notes = [f"{word!r} does not occur in these documents."] if word_id is None else []
    if not last_word_id:
        notes.append(f"No word occurs {least:,} times. Give a lower --min-tf.")
    parameters = {"word_id": word_id, "last_word_id": last_word_id, "shared": SHARED_CONTEXTS, **page(limit, offset)}
    return Rows(cursor, [cursor.sql(statement("rank/similar"), params=parameters)], snapshot, notes)


@remembered
def _database(snapshot: Snapshot) -> Once[duckdb.DuckDBPyConnection]:
    return Once()


def _opened(snapshot: Snapshot, tuning: Mapping[str, Any]) -> duckdb.DuckDBPyConnection:
    path = cached_file(snapshot, ("similar",), ".contexts", lambda target: _write(snapshot, target, tuning))
    return scratch_connection().execute("ATTACH ? AS contexts (READ_ONLY, TYPE duckdb)", [str(path)])


def _write(snapshot: Snapshot, target: Path, tuning: Mapping[str, Any]) -> None:
    from termchurn.compute.output import read_output

    log.info(f"Counting the neighbours of {snapshot.tokens:,} tokens, which later questions will reuse.")
    on_ranks(snapshot, WriteVectors(target.parent), target.parent, tuning)
    with scratch_connection(memory_limit=LOADING_MEMORY, threads=2) as connection:
        connection.execute("ATTACH ? AS contexts (TYPE duckdb)", [str(target)])
        for table, batches in read_output(target.parent).items():
            connection.from_arrow(batches).create(f"contexts.{table}")
