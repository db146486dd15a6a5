"""A document, as the store keeps it."""

from typing import Annotated

import numpy as np
import pyarrow as pa

from termchurn.corpus.shards.original_text import readable
from termchurn.errors import UsageError
from termchurn.questions.declaration import question
from termchurn.questions.parameters import Argument, Limit, Offset, Option
from termchurn.snapshot.hits import corpus_of, require_text
from termchurn.snapshot.rows import Rows
from termchurn.snapshot.run import Snapshot
from termchurn.snapshot.typed_text import encodable
from termchurn.sql.names import unique_names


@question({"doc_id": int, "id": str, "path": str, "line": int, "text": str}, [{"doc_id": 0}])
def show(
    snapshot: Snapshot,
    id: Annotated[str | None, Argument("The document's id.", "ID")] = None,
    doc_id: Annotated[int | None, Option("Its number in this run instead, as search gives it.")] = None,
    limit: Limit = 20,
    offset: Offset = 0,
) -> Rows:
    """Show a document's text and fields. Documents that share the id get a row each."""
    require_text(snapshot, "show")
    if (id is None) == (doc_id is None):
        raise UsageError("Give a document's id, or else --doc-id.")
    cursor = snapshot.whole.cursor()
    column, value = ("doc_id", doc_id) if id is None else ("id", encodable(str(id)))
    matching = f"SELECT doc_id, id, path, line FROM documents WHERE {column} = ? ORDER BY doc_id"
    documents = cursor.sql(matching, params=[value]).to_arrow_table()
    if snapshot.doc_ids is not None:
        documents = documents.filter(np.isin(documents["doc_id"].to_numpy(), snapshot.doc_ids))
    if not len(documents):
        raise UsageError(
            f"No document {'here' if snapshot.doc_ids is None else 'of this slice'} has the {column} {value!r}."
        )

    documents = documents.slice(offset, limit or None)
    texts = [readable(text) for text in corpus_of(snapshot).texts(documents["doc_id"].to_pylist())]
    cursor.register("shown", documents.append_column("text", pa.array(texts, pa.large_string())))
    table = cursor.sql("FROM shown JOIN fields USING (doc_id) ORDER BY doc_id").to_arrow_table()
    # A field may have the name of one of the other columns.
    return snapshot.listing(table.rename_columns(unique_names(table.column_names)))
