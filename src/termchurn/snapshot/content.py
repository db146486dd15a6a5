"""What a run's documents say, for `has()`, `tf()`, `text` and `language` in expressions."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa

from termchurn.corpus.search.query import Query
from termchurn.corpus.shards.original_text import readable
from termchurn.native import I64
from termchurn.snapshot.hits import corpus_of, require_text
from termchurn.snapshot.patterns import one_pattern
from termchurn.snapshot.run import Snapshot, remembered
from termchurn.sql.expressions import Pattern

TEXT_BATCH_BYTES = 4 << 20
TEXT_BATCH_ROWS = 1 << 16


@dataclass(frozen=True)
class SnapshotContent:
    """The `Content` of a whole run. With `caches`, languages are detected once for all its documents, and kept."""

    run: Snapshot
    caches: bool = True

    def tf(self, pattern: Pattern, doc_ids: I64) -> I64:
        return tf_by_document(self.run, one_pattern(self.run, *pattern), doc_ids)

    def texts(self, doc_ids: I64) -> Iterator[pa.Array]:
        require_text(self.run, "An expression that names `text`")
        return (pa.array(batch, pa.large_string()) for batch in _batches(self.run, doc_ids))

    def languages(self, doc_ids: I64) -> pa.Array:
        if not self.caches:
            return detected_languages(self.run, doc_ids)
        table = _languages_of_run(self.run)
        return table["language"].take(table["doc_id"].to_numpy().searchsorted(doc_ids))


def tf_by_document(snapshot: Snapshot, query: Query, doc_ids: I64) -> I64:
    """The hits of a query of one pattern in each of these documents, which are distinct and in order."""
    counts, corpus = np.zeros(len(doc_ids), np.int64), corpus_of(snapshot.whole)
    chosen = corpus if len(doc_ids) == snapshot.whole.documents else corpus.only(doc_ids)
    for part, own_counts in chosen.document_counts(query):
        low, high = doc_ids.searchsorted([part.first_document, part.first_document + part.documents])
        counts[low:high] = own_counts[doc_ids[low:high] - part.first_document]
    return counts


def detected_languages(snapshot: Snapshot, doc_ids: I64) -> pa.Array:
    from termchurn.tokens.identification import language_of

    require_text(snapshot, "An expression that names `language`")
    found = (pa.array(map(language_of, batch), pa.string()) for batch in _batches(snapshot, doc_ids))
    return pa.chunked_array(found, pa.string()).combine_chunks()


@remembered
def _languages_of_run(run: Snapshot) -> pa.Table:
    from termchurn.snapshot.tasks import cached_table

    def detect(work: Path) -> pa.RecordBatchReader:
        doc_ids = run.cursor().sql("SELECT doc_id FROM document_rows ORDER BY doc_id").fetchnumpy()["doc_id"]
        return pa.table({"doc_id": doc_ids, "language": detected_languages(run, doc_ids)}).to_reader()

    return cached_table(run, ("language",), detect)


def _batches(snapshot: Snapshot, doc_ids: I64) -> Iterator[list[str]]:
    batch: list[str] = []
    size = 0
    for text in corpus_of(snapshot.whole).texts(map(int, doc_ids)):
        batch.append(readable(text))
        size += len(text)
        if size >= TEXT_BATCH_BYTES or len(batch) >= TEXT_BATCH_ROWS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
