"""`run --tags`: tags the stored documents by the counts that were just loaded, a shard at a time."""

from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termchurn.corpus.shards.original_text import OriginalText
from termchurn.corpus.shards.shard import Shard
from termchurn.keyphrases.lexicon import Lexicon
from termchurn.keyphrases.network import Network
from termchurn.keyphrases.tagger import TAGS, Tagger
from termchurn.pipeline.run import Run
from termchurn.settings.recorded import Recorded
from termchurn.sql.builder import Builder

_STORED_TAGS = TAGS.append(pa.field("doc_id", pa.int64()))


def add_tags(run: Run, builder: Builder, folder: Path, recognised: tuple[str, ...]) -> None:
    """Tagging queries the database, and so cannot feed it at the same time: the rows wait in a file in `folder`."""
    path = folder / "tags.arrows"
    with pa.OSFile(str(path), "wb") as file, pa.ipc.new_stream(file, _STORED_TAGS) as writer:
        for batch in _tags(run, builder.connection, recognised):
            writer.write_batch(batch)
    with pa.OSFile(str(path)) as file:
        builder.build(["tags"], {"tags": pa.ipc.open_stream(file)})


def _tags(run: Run, connection: duckdb.DuckDBPyConnection, recognised: tuple[str, ...]) -> Iterator[pa.RecordBatch]:
    settings = replace(Recorded(**asdict(run.settings)), recognised_languages=recognised)
    tagger = Tagger(Lexicon(connection, settings), Network.read())
    shards = connection.execute("SELECT name, first_doc_id, documents FROM shards WHERE documents > 0").fetchall()
    for done, (name, first, documents) in enumerate(shards):
        run.progress("tags", done, len(shards))
        # A slice has only some of a shard's documents.
        own = "SELECT doc_id FROM document_rows WHERE doc_id BETWEEN ? AND ?"
        doc_ids = connection.execute(own, [first, first + documents - 1]).fetchnumpy()["doc_id"]
        path = run.folder.shards / name
        shard, original_text = Shard.read(path), None if run.settings.lean else OriginalText.read(path)
        if len(doc_ids) < documents:
            shard = shard.only(np.isin(first + np.arange(documents), doc_ids))
        for batch in tagger.tags(connection, shard, original_text, run.settings.tags):
            yield batch.append_column("doc_id", pc.add(batch["document"], first))
    run.progress("tags", len(shards), len(shards))
