"""The keyphrases of any documents, weighed by what the store knows of their words."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, Any

import duckdb
import pyarrow as pa

from termchurn.keyphrases.lexicon import Lexicon
from termchurn.keyphrases.network import Network
from termchurn.keyphrases.tagger import Tagger
from termchurn.questions.declaration import question
from termchurn.questions.given_documents import read_given, reading_settings
from termchurn.questions.parameters import Inputs, Offset, Option
from termchurn.settings import TAG_SETTINGS
from termchurn.snapshot.rows import Rows
from termchurn.snapshot.run import Snapshot, remembered

_NO_TAGS = "SELECT '' AS id, '' AS tag, 0::DOUBLE AS score LIMIT 0"


@question(
    {"id": str, "tag": str, "score": float},
    [{"inputs": ["new-tickets.csv"], "text_field": "body", "limit": 5}],
    settings=TAG_SETTINGS,
)
def tag(
    snapshot: Snapshot,
    inputs: Inputs,
    limit: Annotated[int, Option("The most tags of each document; 0 for all.", "K", route_range=(1, 1000))] = 10,
    offset: Offset = 0,
    **reading: Any,
) -> Rows:
    """Find the best keyphrases of each document, whether or not the store has seen it.

    An INPUT is read as `run` reads it. The tokeniser is the store's, and by default so are --markup and --ignore.
    """
    settings, cursor = reading_settings(snapshot, reading), snapshot.cursor()

    def parts() -> Iterator[duckdb.DuckDBPyRelation]:
        for given in read_given(inputs, settings):
            for tags in _tagger(snapshot).tags(
                cursor, given.shard, given.original_text, offset + limit if limit else None
            ):
                named = pa.table(tags).append_column("id", given.ids.take(tags["document"]))
                yield cursor.from_arrow(named).filter(f"rank > {offset}").select("id", "tag", "score")
        yield cursor.sql(_NO_TAGS)

    return Rows(cursor, parts(), snapshot)


@remembered
def _tagger(snapshot: Snapshot) -> Tagger:
    settings = replace(snapshot.tokenization, window=snapshot.recorded.window)
    return Tagger(Lexicon(snapshot.cursor(), settings), Network.read())
