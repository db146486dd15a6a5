"""The tables that list a corpus, and need no counting: its files, shards, documents, rejects and fields."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from termchurn.compute.encoded_corpus import Encoding, PlacedShard
from termchurn.corpus.shards.shard import Shard
from termchurn.settings import Settings
from termchurn.sql.builder import Builder

_LEFT_OUT = pa.schema({"path": pa.string(), "reason": pa.string()})


def list_corpus(builder: Builder, encoding: Encoding, shard_folder: Path, settings: Settings) -> None:
    shards = encoding.corpus.shards

    def stream(columns_of: Callable[[PlacedShard, Shard], dict[str, Any]]) -> pa.RecordBatchReader:
        def batch(placed: PlacedShard) -> pa.RecordBatch:
            return pa.record_batch(columns_of(placed, Shard.read(shard_folder / placed.name)))

        return pa.RecordBatchReader.from_batches(batch(shards[0]).schema, map(batch, shards))

    inputs = {
        "documents": stream(_documents),
        "rejects": stream(_rejects),
        "left_out": pa.table([list(encoding.left_out), list(encoding.left_out.values())], schema=_LEFT_OUT),
        "sources": pa.Table.from_pylist([{"source_id": i, **row._asdict()} for i, row in enumerate(encoding.sources)]),
        "shards": pa.Table.from_pylist(
            [{"name": each.name, "first_doc_id": each.first_document, "documents": each.documents} for each in shards]
        ),
    }
    builder.build(["listings"], inputs)
    if not settings.lean or settings.group_by:
        from termchurn.pipeline.fields import add_fields

        placed = [(shard_folder / each.name, each.first_document, each.first_source) for each in shards]
        add_fields(builder, placed, [source.path for source in encoding.sources], settings)
    if settings.group_by:
        from termchurn.pipeline.groups import assign_groups

        assign_groups(builder.connection, settings)


def _documents(placed: PlacedShard, shard: Shard) -> dict[str, Any]:
    return {
        "doc_id": placed.first_document + np.arange(placed.documents),
        "id": shard.ids.arrow,
        "source_id": (placed.first_source + shard.files).astype(np.int32),
        "line": shard.lines,
        "tokens": shard.lengths,
        # Filled in once the fields have their types.
        "group_name": pa.nulls(placed.documents, pa.string()),
    }


def _rejects(placed: PlacedShard, shard: Shard) -> dict[str, Any]:
    sources = (placed.first_source + shard.reject_files).astype(np.int32)
    return {"source_id": sources, "line": shard.reject_lines, "reason": shard.reject_reasons.arrow}
