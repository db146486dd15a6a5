"""The keyphrases of any documents, weighed by what the store knows of their words."""

import logging
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import duckdb
import numpy as np
import pyarrow as pa

from termchurn.bounds import Bounds
from termchurn.corpus.maker import ShardMaker
from termchurn.corpus.shards import Shard
from termchurn.corpus.splits import Split, read_batches, split_files
from termchurn.queries.arguments import page
from termchurn.queries.candidates import candidates
from termchurn.queries.declaring import Job, question
from termchurn.queries.parameters import Inputs, Offset, Option
from termchurn.queries.rows import Rows, statement
from termchurn.queries.snapshot import Snapshot
from termchurn.settings import TAG_SETTINGS, TOKENS, Settings
from termchurn.text.inputs import gather, warn_if_no_ids

# Scoring takes about a hundred bytes for each byte of a document.
DOCUMENT_LIMIT_BYTES = 32_000_000

_NO_TAGS = "SELECT '' AS id, '' AS tag, 0::DOUBLE AS score LIMIT 0"

log = logging.getLogger("termchurn")


@question(
    Job.APPLY,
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
    inherited = snapshot.tokenization.as_dict(TOKENS) | {name: snapshot.recorded[name] for name in ("markup", "ignore")}
    given = {name: value for name, value in reading.items() if value is not None}
    settings = Settings(**inherited | given, store=str(snapshot.folder.path))
    cursor = snapshot.cursor()

    def parts() -> Iterator[duckdb.DuckDBPyRelation]:
        identified = 0
        for shard, split in _shards(inputs, settings):
            identified += shard.identified
            for file, line, reason in zip(shard.reject_files, shard.reject_lines, shard.reject_reasons, strict=True):
                log.warning("Skipped %s, line %d: %s", split[file].name, line, reason)
            if len(shard.ends):
                yield _tags(cursor, shard, split, snapshot.recorded["window"], page(limit, offset))
        warn_if_no_ids(identified, settings)
        yield cursor.sql(_NO_TAGS)

    return Rows(cursor, parts(), snapshot)


def _shards(inputs: Any, settings: Settings) -> Iterator[tuple[Shard, Split]]:
    bounds = Bounds.from_environment()
    maker = ShardMaker(settings, bounds, DOCUMENT_LIMIT_BYTES)
    with tempfile.TemporaryDirectory(prefix="termchurn-") as spool:
        for split in split_files(gather(inputs, settings, Path(spool)), bounds):
            for batch in read_batches(split, settings, bounds, DOCUMENT_LIMIT_BYTES):
                yield maker.make(batch), split


def _tags(
    cursor: duckdb.DuckDBPyConnection, shard: Shard, split: Split, window: int, paging: dict[str, Any]
) -> duckdb.DuckDBPyRelation:
    cursor.register(
        "vocabulary", pa.table({"token": np.arange(len(shard.words), dtype=np.uint32), "word": shard.words})
    )
    words = cursor.sql(statement("tag_words"), params={"window": window}).to_arrow_table()
    places = (f"{split[file].name}:{line}" for file, line in zip(shard.files, shard.lines, strict=True))
    ids = [place if own is None else own for own, place in zip(shard.ids.to_pylist(), places, strict=True)]
    cursor.register("tag_words", words)
    cursor.register("tagged", pa.table({"document": np.arange(len(ids)), "id": ids, "length": shard.lengths}))
    cursor.register("candidates", candidates(shard, words["is_content"].to_numpy()))
    return cursor.sql(statement("tag"), params=paging)
