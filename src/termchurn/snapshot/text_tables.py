"""The view `texts` and the table function `hits`, through which a user's SQL reads the shards."""

import duckdb
import numpy as np
import pyarrow as pa
from duckdb.func import ARROW

from termchurn.corpus.shards.original_text import readable
from termchurn.snapshot.hits import corpus_of, require_text
from termchurn.snapshot.patterns import one_pattern
from termchurn.snapshot.run import Snapshot

_HIT = pa.struct({"doc_id": pa.int64(), "position": pa.int64(), "form": pa.large_string()})

_DEFINITIONS = """
CREATE TEMPORARY VIEW texts AS SELECT doc_id, termchurn_text(doc_id) AS text FROM document_rows;
CREATE TEMPORARY MACRO hits(pattern, literal := false, across_breaks := false) AS TABLE
SELECT unnest(termchurn_hits(pattern, literal, across_breaks), recursive := true)
"""


def add_text_tables(connection: duckdb.DuckDBPyConnection, snapshot: Snapshot) -> None:
    """The connection must be one of its own, not a cursor: functions are known to a whole DuckDB."""

    def text(doc_ids: pa.ChunkedArray) -> pa.Array:
        require_text(snapshot, "The view texts")
        wanted = doc_ids.to_pylist()
        in_order = sorted(set(wanted))
        found = dict(zip(in_order, map(readable, corpus_of(snapshot).texts(in_order)), strict=True))
        return pa.array([found[doc_id] for doc_id in wanted], pa.large_string())

    def hits(patterns: pa.ChunkedArray, literal: pa.ChunkedArray, across_breaks: pa.ChunkedArray) -> pa.Array:
        asked = zip(patterns.to_pylist(), literal.to_pylist(), across_breaks.to_pylist(), strict=True)
        lists = [_hits(snapshot, *arguments) for arguments in asked]
        return pa.LargeListArray.from_arrays(np.cumsum([0, *map(len, lists)]), pa.concat_arrays(lists))

    hit_type = "STRUCT(doc_id BIGINT, position BIGINT, form VARCHAR)[]"
    connection.create_function("termchurn_text", text, ["BIGINT"], "VARCHAR", type=ARROW)
    connection.create_function("termchurn_hits", hits, ["VARCHAR", "BOOLEAN", "BOOLEAN"], hit_type, type=ARROW)
    connection.execute(_DEFINITIONS)


def _hits(snapshot: Snapshot, pattern: str, literal: bool, across_breaks: bool) -> pa.Array:
    arrays = [pa.array([], _HIT)]
    for hits in corpus_of(snapshot).hits(one_pattern(snapshot, pattern, literal, across_breaks)):
        positions = hits.part.word_numbers(hits.starts, hits.documents)
        forms = hits.part.token_text(hits.starts, hits.ends, breaks=not across_breaks)
        arrays.append(pa.StructArray.from_arrays([hits.doc_ids, positions, forms], fields=_HIT.fields))
    return pa.concat_arrays(arrays)
