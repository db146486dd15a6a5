"""`run --where`: takes the documents that are left out from the shards and from the listings."""

from dataclasses import replace

import duckdb
import numpy as np
import pyarrow as pa

from termchurn.compute.encoded_corpus import EncodedCorpus
from termchurn.compute.job import Job
from termchurn.corpus.shards.excerpt import write_excerpt
from termchurn.corpus.shards.shard import Shard
from termchurn.native import I64
from termchurn.sql.builder import FOLDER
from termchurn.sql.names import quoted


def exclude_others(listings: duckdb.DuckDBPyConnection, corpus: EncodedCorpus, doc_ids: I64, job: Job) -> EncodedCorpus:
    """Afterwards the listings name only these documents. Return the corpus with shards that hold no others."""
    listings.register("chosen", pa.table({"doc_id": doc_ids}))
    listings.execute((FOLDER / "exclusion.sql").read_text(encoding="utf-8"))
    sources = listings.sql("SELECT source_id FROM source_files").fetchnumpy()["source_id"]
    shards = []
    for placed in corpus.shards:
        path, first = job.shard_folder / placed.name, placed.first_document
        start, stop = doc_ids.searchsorted([first, first + placed.documents])
        kept = np.zeros(placed.documents, bool)
        kept[doc_ids[start:stop] - first] = True
        is_listed = np.isin(placed.first_source + Shard.read(path).files, sources)
        if is_listed.any():
            name = write_excerpt(path, kept, is_listed, job.settings.lean, job.bounds, job.work_folder / "excerpt")
            shards.append(replace(placed, name=name))
    rows = [(placed.name, placed.first_document, placed.documents) for placed in shards]
    listings.execute("DELETE FROM shards").executemany("INSERT INTO shards VALUES (?, ?, ?)", rows)
    if not job.settings.lean:
        _drop_empty_fields(listings)
    return replace(corpus, shards=shards)


def _drop_empty_fields(listings: duckdb.DuckDBPyConnection) -> None:
    """A field's name may come from a document too."""
    counts = listings.sql("SELECT count(COLUMNS(*)) FROM fields SEMI JOIN chosen USING (doc_id)").fetchall()[0]
    for name, count in zip(listings.table("fields").columns, counts, strict=True):
        if not count:
            listings.execute(f"ALTER TABLE fields DROP COLUMN {quoted(name)}")
