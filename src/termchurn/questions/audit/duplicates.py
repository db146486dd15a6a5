"""Clusters of documents that are the same, or nearly."""

import logging
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import numpy as np
import pyarrow as pa
import xxhash

from termchurn.compute.tasks import FindClusters
from termchurn.errors import InputError
from termchurn.native import I64
from termchurn.questions.audit.keepers import find_keepers
from termchurn.questions.audit.signs import word_settings
from termchurn.questions.audit.sources import LostSource, Sources
from termchurn.questions.declaration import TableLayout, question
from termchurn.questions.parameters import Limit, Offset, Option
from termchurn.settings import Settings
from termchurn.snapshot.expressions import in_order
from termchurn.snapshot.hits import corpus_of
from termchurn.snapshot.rows import Rows, statement
from termchurn.snapshot.run import Snapshot
from termchurn.snapshot.slices import Slice
from termchurn.snapshot.tasks import RANK_SETTINGS, cached_table, given_tuning, on_ranks

SIMILARITY = 0.8

Similarity = Annotated[
    float,
    Option("The least Jaccard index of two documents' sets of 5-grams.", "J", 0.01, 1, route_range=(0.5, 1)),
]
Preference = Annotated[
    str | None, Option("Which copy stays, as an ORDER BY list such as `created, tokens DESC`.", "EXPR")
]

log = logging.getLogger("termchurn")


class Clusters(NamedTuple):
    """All the rows of `duplicates`, and what the user should know about them."""

    members: pa.Table
    notes: list[str]


@question(
    {"cluster": int, "doc_id": int, "id": str, "path": str, "line": int, "tokens": int, "keep": bool, "size": int}
    | {"kept_id": str | None, "kept_doc_id": int | None, "similarity": float | None},
    [{}, {"similarity": 1, "limit": 0}, {"prefer": "tokens DESC"}],
    beside={"clusters": int, "documents": int, "removable": int},
    layout=TableLayout(cells={"path": "parse_filename(path)"}),
    settings=RANK_SETTINGS,
)
def duplicates(
    snapshot: Snapshot,
    similarity: Similarity = SIMILARITY,
    limit: Limit = 20,
    offset: Offset = 0,
    prefer: Preference = None,
    **tuning: Any,
) -> Rows:
    """Find the clusters of near-duplicate documents.

    They are exactly those that comparing all pairs would find, largest first. `keep` is false for a document that
    `clean` would drop. `kept_id` then names one that stays, and `similarity` says how alike the two are, counting
    symbols, emoji, signs and links as words. The result is kept, so that only the first call takes time.
    """
    members, notes = clustered(snapshot, Sources(snapshot.whole), similarity, prefer, given_tuning(tuning))
    clusters = members["cluster"][-1].as_py() if len(members) else 0
    removable, cursor = len(members) - members["kept_doc_id"].null_count, snapshot.whole.cursor()
    note = (
        f"{len(members):,} of {snapshot.documents:,} documents are in {clusters:,} cluster(s). "
        f"`clean --drop-duplicates` would remove {removable:,}."
    )
    shown = cursor.from_arrow(members.slice(min(offset, len(members)), limit or None))
    beside = {"clusters": clusters, "documents": len(members), "removable": removable}
    return Rows(cursor, [shown], snapshot, [note, *notes], beside)


def clustered(
    snapshot: Snapshot, sources: Sources, similarity: float, prefer: str | None, tuning: Mapping[str, Any]
) -> Clusters:
    doc_ids, firsts = _components(snapshot, similarity, tuning)
    ranks = np.arange(len(doc_ids))
    if prefer is not None:
        ranks = in_order(Slice(snapshot.whole, doc_ids), prefer).argsort()

    def judged(texts: Iterator[bytes], settings: Settings) -> pa.Table:
        def find(work: Path) -> pa.RecordBatchReader:
            kept, similarities = find_keepers(texts, firsts, ranks, settings, similarity, work / "words")
            members = {"doc_id": doc_ids, "first_doc_id": firsts, "kept_doc_id": doc_ids[kept]}
            cursor.register("members", pa.table(members | {"similarity": similarities}))
            return cursor.sql(statement("audit/duplicates")).to_arrow_reader()

        cursor, order = snapshot.whole.cursor(), xxhash.xxh3_128_hexdigest(ranks.data)
        return cached_table(snapshot, ("keepers", float(similarity), order, settings.tokenizer), find)

    notes = []
    # Tokens that were split at white space have all the signs, so they need no original text.
    if sources.settings.tokenizer != "whitespace":
        try:
            return Clusters(judged(sources.texts(doc_ids), word_settings(sources.settings)), [])
        except (LostSource, InputError) as problem:
            notes = [f"`keep` could not compare signs and links, since this run keeps no text. {problem}"]
    tokens = (tokens for _, _, tokens in corpus_of(snapshot.whole).only(doc_ids).tokenized_documents(breaks=False))
    return Clusters(judged(tokens, Settings(tokenizer="whitespace")), notes)


def _components(snapshot: Snapshot, similarity: float, tuning: Mapping[str, Any]) -> tuple[I64, I64]:
    """The documents that are in a cluster, in order, and the first of the cluster of each."""

    def find(work: Path) -> pa.RecordBatchReader:
        log.info(f"Comparing {snapshot.documents:,} documents.")
        later, firsts = on_ranks(snapshot, FindClusters(similarity), work, tuning)
        doc_ids, places = np.unique(np.append(later, firsts), return_index=True)
        return pa.table({"doc_id": doc_ids, "first_doc_id": np.append(firsts, firsts)[places]}).to_reader()

    table = cached_table(snapshot, ("clusters", float(similarity)), find)
    return table["doc_id"].to_numpy(), table["first_doc_id"].to_numpy()
