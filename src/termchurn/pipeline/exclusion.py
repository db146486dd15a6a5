"""`run --where`: takes the documents that are left out from the shards and from the listings."""

import duckdb
import numpy as np
import pyarrow as pa

from termchurn.compute.job import Job
from termchurn.corpus.shards.excerpt import write_excerpt
from termchurn.native import I64
from termchurn.sql.builder import FOLDER
from termchurn.sql.names import quoted


def exclude_others(listings: duckdb.DuckDBPyConnection, doc_ids: I64, job: Job) -> None:
    """Afterwards the listings name only these documents, and shards that hold no others."""
    listings.register("chosen", pa.table({"doc_id": doc_ids}))
    listings.execute((FOLDER / "exclusion.sql").read_text(encoding="utf-8"))
    for name, first, size in listings.sql("SELECT name, first_doc_id, documents FROM shards").fetchall():
        start, stop = doc_ids.searchsorted([first, first + size])
        kept = np.zeros(size, bool)
        kept[doc_ids[start:stop] - first] = True
        place = "WHERE name = $name AND first_doc_id = $first"
        if kept.any():
            path, unfinished = job.shard_folder / name, job.work_folder / "excerpt"
            excerpt = write_excerpt(path, kept, job.settings.lean, job.bounds, unfinished)
            listings.execute(f"UPDATE shards SET name = $new {place}", {"name": name, "first": first, "new": excerpt})
        else:
            listings.execute(f"DELETE FROM shards {place}", {"name": name, "first": first})
    if not job.settings.lean:
        _drop_empty_fields(listings)


def _drop_empty_fields(listings: duckdb.DuckDBPyConnection) -> None:
    """A field's name may come from a document too."""
    counts = listings.sql("SELECT count(COLUMNS(*)) FROM fields SEMI JOIN chosen USING (doc_id)").fetchall()[0]
    for name, count in zip(listings.table("fields").columns, counts, strict=True):
        if not count:
            listings.execute(f"ALTER TABLE fields DROP COLUMN {quoted(name)}")
